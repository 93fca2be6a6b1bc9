import { pathToFileURL } from 'node:url';
import { type CodeAction, CodeActionKind, type Position, TextEdit } from 'vscode-languageserver';
import { MENTION } from '../analysis/check/expectations.ts';
import { timesAsFast } from '../analysis/samples/speedup.ts';
import type { Guard } from '../model/contents.ts';
import type { Finding } from '../model/finding.ts';
import type { ProvenFix } from '../model/fix.ts';
import { pathOfSource } from './compiled-file.ts';
import type { OpenFile, ShownMark } from './open-file.ts';

export const PROVE_COMMAND = 'optlens.proveFixes';

/** Such as "Swap the two loops: 3.2 times as fast (assumes that `a` never overlaps `b`)". */
function titleOf({ title, speedup, before, after, assumption }: ProvenFix): string {
  const gain = speedup && speedup.low > 1 ? timesAsFast(speedup) : `${before} → ${after}`;
  return `${title}: ${gain} (${assumption === null ? 'safe' : `assumes: ${assumption.replace(/\.$/, '')}`})`;
}

/** `opened` gives another file's state in the editor: null if it is closed, and thus as it was saved. */
function rewriteAction(file: OpenFile, fix: ProvenFix, opened: (path: string) => OpenFile | null): CodeAction | [] {
  const path = pathOfSource(file.compiled.build, fix.editedFile);
  const target = fix.editedFile === file.compiled.source.name ? file : opened(path);
  const edits: TextEdit[] = [];
  for (const { line, removed, text } of fix.edits) {
    const shift = target ? target.edits.shiftOf(line - 1, line - 2 + Math.max(removed, 1)) : 0;
    if (shift === null) return [];
    const first = line - 1 + shift;
    edits.push(
      TextEdit.replace({ start: { line: first, character: 0 }, end: { line: first + removed, character: 0 } }, text),
    );
  }
  const uri = target?.uri ?? pathToFileURL(path).href;
  return {
    title: titleOf(fix),
    kind: CodeActionKind.QuickFix,
    isPreferred: fix.safety === 'safe',
    edit: { changes: { [uri]: edits } },
  };
}

/** What holds for a finding now, and an expectation can keep so. */
function guardsFor(
  { topic, verdict, basis, contains }: Finding,
  isRust: boolean,
): (Guard | 'vectorized' | 'inlined')[] {
  if (verdict === 'vectorized' || verdict === 'inlined') return [verdict];
  if (topic !== 'loop' || verdict !== 'not-vectorized' || basis !== 'machine-code') return [];
  const lacks = (...kinds: string[]): boolean => !contains.some(({ kind }) => kinds.includes(kind));
  if (isRust && lacks('bounds-check')) return ['no-bounds-check'];
  return lacks('call', 'indirect-call', 'library-call', 'allocation') ? ['no-call'] : [];
}

function guardActions(file: OpenFile, { mark, range }: ShownMark, lineEnd: string): CodeAction[] {
  const { line } = range.start;
  // The comment goes above a loop's pragmas, which must stay beside the loop.
  const pragmas = mark.record.site?.kind === 'loop' ? mark.record.site.source?.pragmas : undefined;
  const first = pragmas?.length ? line - (mark.lines[0] + 1 - pragmas[0].line) : line;
  if ([first - 1, line].some((at) => MENTION.test(file.lines[at] ?? ''))) return [];
  const indent = /^\s*/.exec(file.lines[line])?.[0];
  return guardsFor(file.compiled.findingOf(mark), file.compiled.source.language === 'rust').map((word) => ({
    title: `Guard this: expect ${word}`,
    kind: CodeActionKind.Refactor,
    edit: {
      changes: {
        [file.uri]: [TextEdit.insert({ line: first, character: 0 }, `${indent}// optlens: expect ${word}${lineEnd}`)],
      },
    },
  }));
}

/** For the loop or call at a position: its proven rewrites, a command that looks for some, and a guard. */
export function codeActionsAt(
  file: OpenFile,
  position: Position,
  lineEnd: string,
  opened: (path: string) => OpenFile | null,
): CodeAction[] {
  const [shown] = file.marksAt(position);
  if (!shown) return [];
  const { id, verdict, line, topic } = file.compiled.findingOf(shown.mark);
  const tried = file.compiled.build.triedFixes;
  const fixes = (tried?.fixes ?? []).filter(({ finding }) => finding === id);
  const wasTried = fixes.length > 0 || tried?.rejected.some(({ finding }) => finding === id);
  const isMiss = /^(not|partly)-|^outer/.test(verdict) && line !== null;
  const title = `Look for a proven fix for this ${topic}`;
  const command = { title, command: PROVE_COMMAND, arguments: [file.uri, shown.range.start.line] };
  return [
    ...fixes.flatMap((fix) => rewriteAction(file, fix, opened)),
    ...(isMiss && !wasTried ? [{ title, kind: CodeActionKind.QuickFix, command }] : []),
    ...guardActions(file, shown, lineEnd),
  ];
}
