import { pathToFileURL } from 'node:url';
import {
  type Diagnostic,
  type DiagnosticRelatedInformation,
  DiagnosticSeverity,
  type Range,
} from 'vscode-languageserver';
import { causesNamed } from '../analysis/advice/causes.ts';
import { idOf } from '../analysis/topics/finding-record.ts';
import type { Failure } from '../model/check.ts';
import type { Finding } from '../model/finding.ts';
import type { Position } from '../model/source-file.ts';
import { codeOf } from '../output/findings/text.ts';
import { pathOfSource } from './compiled-file.ts';
import { percent } from './hints.ts';
import type { OpenFile, ShownMark } from './open-file.ts';

const SOURCE = 'optlens';
/** With a profile, a miss is shown from this share of the time. */
const MIN_SHARE = 0.01;
/** Without one, it is shown if it is among the project's first findings and has a likely fix, and only a few in a file are. */
const TOP_PLACES = 20;
const MAX_GUESSES = 3;
const MIN_FIXABILITY = 0.7;

function isMiss({ mark: { record } }: ShownMark): boolean {
  return record.score > 0 && /^(not-|partly-|missed)/.test(record.verdict);
}

const hasLikelyFix = ({ advice, reasons: [main] }: Finding): boolean =>
  advice.length > 0 && (causesNamed(main?.cause ?? '')[0]?.fixability ?? 0) >= MIN_FIXABILITY;

function worthShowing(file: OpenFile): ShownMark[] {
  const misses = file.marks.filter(isMiss);
  const hasProfile = [...file.standing.values()].some(({ share }) => share !== null);
  if (hasProfile) return misses.filter(({ share }) => (share ?? 0) >= MIN_SHARE);
  return misses
    .filter(({ mark }) => {
      // A finding that the last whole build did not have comes from the latest edit.
      const place = file.standing.get(idOf(mark.record))?.place ?? 0;
      return place < TOP_PLACES && mark.record.topic === 'loop' && hasLikelyFix(file.compiled.findingOf(mark));
    })
    .slice(0, MAX_GUESSES);
}

function related(file: OpenFile, { reasons }: Finding, range: Range): DiagnosticRelatedInformation[] {
  const { compiled, edits, uri } = file;
  const locationOf = (at: Position | null): DiagnosticRelatedInformation['location'] => {
    if (!at) return { uri, range };
    if (at.file === compiled.source.name)
      return { uri, range: edits.follow(compiled.wordAt(at.line, at.column)) ?? range };
    const start = { line: at.line - 1, character: 0 };
    return { uri: pathToFileURL(pathOfSource(compiled.build, at.file)).href, range: { start, end: start } };
  };
  return reasons.map(({ message, at }) => ({ message, location: locationOf(at) }));
}

function ofFailure(file: OpenFile, { message, line, column, finding, help, file: name }: Failure): Diagnostic | [] {
  const { compiled, edits } = file;
  // A guard can be broken in another file, by code that was inlined.
  const range = name === compiled.source.name && line ? edits.follow(compiled.wordAt(line, column ?? 0)) : null;
  if (!range) return [];
  return {
    range,
    severity: DiagnosticSeverity.Error,
    source: SOURCE,
    message: help ? `${message}. ${help}` : message,
    relatedInformation: finding ? related(file, finding, range) : [],
  };
}

/** Errors for unmet expectations, and notes for the few misses that matter. */
export function diagnosticsOf(file: OpenFile): Diagnostic[] {
  const { compiled, isOld } = file;
  const failed = new Set(compiled.failures.map(({ finding }) => finding?.id));
  const misses = worthShowing(file).flatMap(({ mark, range, share }): Diagnostic | [] => {
    const finding = compiled.findingOf(mark);
    if (failed.has(finding.id)) return [];
    const why = finding.reasons.length > 0 ? `: ${finding.reasons[0].message}` : '';
    return {
      range,
      severity: DiagnosticSeverity.Information,
      source: SOURCE,
      code: codeOf(finding),
      message: `${finding.headline}${share === null ? '' : ` (${percent(share)} of the time)`}${why}`,
      relatedInformation: related(file, finding, range),
    };
  });
  const all = [...compiled.failures.flatMap((failure) => ofFailure(file, failure)), ...misses];
  return isOld ? all.map((one) => ({ ...one, message: `${one.message} (from the last build that compiled)` })) : all;
}
