import { createHash } from 'node:crypto';
import type { ArtifactLocation, Fix, Location, Log, Region, Result } from 'sarif';
import { version } from '../../package.json';
import { indexOfColumn } from '../analysis/columns.ts';
import { describeDamage } from '../analysis/damage.ts';
import { formatCount } from '../analysis/words.ts';
import type { LineEdit } from '../model/fix.ts';
import { memo } from '../model/memo.ts';
import type { Damage, RecordedPosition } from '../model/remark.ts';
import { jsonDocument } from './json.ts';
import { lineHashes } from './line-hash.ts';
import { withoutHome } from './private-paths.ts';
import type { LinesOf } from './terminal/diagnostic.ts';

export interface SarifRule {
  id: string;
  summary: string;
  help?: string;
}

export interface SarifEntry {
  rule: SarifRule;
  /** `none` reports something that went well. */
  level: 'error' | 'warning' | 'note' | 'none';
  message: string;
  at: RecordedPosition;
  function?: string;
  /** Lets a viewer follow the result from one commit to the next. */
  id?: string;
  related?: readonly { message: string; at: RecordedPosition }[];
  fix?: { description: string; file: string; edits: readonly LineEdit[] };
  properties?: Record<string, unknown>;
}

export interface SarifContext {
  linesOf: LinesOf;
  /** A file's path from the repository's root; null if it lies outside. */
  pathOf(file: string): string | null;
  /** Where a result without a place of its own is shown. */
  mainFile: string;
  skipped: readonly Damage[];
}

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** GitHub refuses a log with more results, and a rule with a longer description. */
export const MAX_RESULTS = 25_000;
const MAX_DESCRIPTION = 1024;
const LEVELS: readonly SarifEntry['level'][] = ['error', 'warning', 'note', 'none'];

/** In a message, square brackets would make a link. */
const messageOf = (text: string): { text: string } => ({ text: withoutHome(text).replace(/\](?=\(\w)/g, '\\]') });

const encoded = (path: string): string => path.split(/[\\/]/).map(encodeURIComponent).join('/');

function artifactOf(file: string, { pathOf }: SarifContext): ArtifactLocation {
  const path = pathOf(file);
  if (path !== null) return { uri: encoded(path), uriBaseId: '%SRCROOT%' };
  // A relative URI would be taken for a file of the repository.
  const outside = withoutHome(file).replace(/^(\.\.\/|\/)+/, '');
  return { uri: `file:///${encoded(outside).replace(/^([a-z])%3A/i, '$1:')}` };
}

/** From a position to the end of its line. */
function regionOf(line: number, column: number | null, source: string | undefined): Region {
  const firstWord = Math.max(source?.search(/\S/) ?? 0, 0) + 1;
  const startColumn = !column ? firstWord : source === undefined ? column : indexOfColumn(source, column) + 1;
  return {
    startLine: line,
    startColumn,
    endLine: line,
    endColumn: Math.max(source?.trimEnd().length ?? 0, startColumn) + 1,
  };
}

function locationOf({ file, line, column }: RecordedPosition, context: SarifContext): Location {
  const name = file ?? context.mainFile;
  const shownLine = (file !== null && line) || 1;
  const region = regionOf(shownLine, shownLine === line ? column : null, context.linesOf(name)?.[shownLine - 1]);
  return { physicalLocation: { artifactLocation: artifactOf(name, context), region } };
}

function lineHasher({ linesOf }: SarifContext): (entry: SarifEntry) => string {
  const hashesIn = memo((file: string) => lineHashes(linesOf(file) ?? []));
  return ({ at: { file, line }, id, message }) =>
    file !== null && line && linesOf(file)?.[line - 1] !== undefined
      ? hashesIn(file)(line)
      : `${id ?? createHash('sha256').update(withoutHome(message)).digest('hex').slice(0, 16)}:1`;
}

function fixOf({ description, file, edits }: NonNullable<SarifEntry['fix']>, context: SarifContext): Fix {
  const replacements = edits.map(({ line, removed, text }) => ({
    deletedRegion: { startLine: line, startColumn: 1, endLine: line + removed, endColumn: 1 },
    insertedContent: { text },
  }));
  return {
    description: messageOf(description),
    artifactChanges: [{ artifactLocation: artifactOf(file, context), replacements }],
  };
}

function resultOf(entry: SarifEntry, ruleIndex: number, lineHash: string, context: SarifContext): Result {
  const { rule, level, id, related = [] } = entry;
  const logicalLocations = entry.function
    ? [{ fullyQualifiedName: withoutHome(entry.function), kind: 'function' }]
    : undefined;
  return {
    ruleId: rule.id,
    ruleIndex,
    kind: level === 'none' ? 'pass' : 'fail',
    level,
    message: messageOf(entry.message),
    locations: [{ ...locationOf(entry.at, context), logicalLocations }],
    relatedLocations: related.map(({ message, at }, index) => ({
      id: index,
      ...locationOf(at, context),
      message: messageOf(message),
    })),
    partialFingerprints: { primaryLocationLineHash: lineHash, ...(id && { 'optlens/v1': id }) },
    fixes: entry.fix && [fixOf(entry.fix, context)],
    properties: entry.properties,
  };
}

const mostSevere = (entries: readonly SarifEntry[]): SarifEntry[] =>
  entries.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level)).slice(0, MAX_RESULTS);

/** A SARIF 2.1.0 log that GitHub's code scanning takes. Its columns count UTF-16 units. */
export function sarifLog(all: readonly SarifEntry[], context: SarifContext): string {
  const entries = all.length > MAX_RESULTS ? mostSevere(all) : all;
  const rules = [...new Map(entries.map(({ rule }) => [rule.id, rule])).values()];
  const ruleIndexes = new Map(rules.map(({ id }, index) => [id, index]));
  const descriptors = rules.map(({ id, summary, help = summary }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: help.slice(0, MAX_DESCRIPTION) },
    help: { text: help },
    properties: { tags: ['performance'] },
  }));
  const notices = context.skipped.map((damage) => `skipped ${describeDamage(damage)}`);
  if (entries !== all) {
    notices.push(`only the ${formatCount(MAX_RESULTS)} most severe of ${formatCount(all.length)} results are listed`);
  }
  const toolExecutionNotifications = notices.map((text) => ({ level: 'warning' as const, message: messageOf(text) }));
  const lineHashOf = lineHasher(context);
  const log: Log = {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'optlens', version, rules: descriptors } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        columnKind: 'utf16CodeUnits',
        results: entries.map((entry) =>
          resultOf(entry, ruleIndexes.get(entry.rule.id) ?? -1, lineHashOf(entry), context),
        ),
      },
    ],
  };
  return jsonDocument(log);
}
