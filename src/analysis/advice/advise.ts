import type { Advice, Verdict } from '../../model/finding.ts';
import type { Unit } from '../../model/manifest.ts';
import { memo } from '../../model/memo.ts';
import type { Language, Position } from '../../model/source-file.ts';
import { isFromGcc, type RemarkWords } from '../remarks/arguments.ts';
import type { Compiler, Evidence } from './catalogue.ts';
import { causeOf } from './causes.ts';
import { functionAt, headAt, statementAt } from './excerpts.ts';
import { adviceOfFix, fixesOf } from './fixes.ts';

/** What is known about a finding, from which the fixes that fit it are chosen. */
export interface Situation {
  verdict: Verdict;
  /** Main cause first. `at` is where the remark points, and for memory the store or call that is in the way. */
  reasons: readonly (RemarkWords & { at: Position | null })[];
  language: Language;
  /** The loop or call in the user's code. */
  at: Position | null;
  /** The function called: by the call itself, or by the call that blocks a loop or a load. */
  callee: { name: string; at: Position | null; size?: number } | null;
  /** Null outside a capture. */
  unit: Pick<Unit, 'compiler' | 'flags' | 'cpu' | 'target' | 'shipped'> | null;
  /** A file's lines, or null if its text is not at hand. Return the same array each time. */
  linesOf(file: string): readonly string[] | null;
}

const MAX_FIXES = 3;
const MISSES: readonly Verdict[] = ['not-vectorized', 'partly-vectorized', 'not-inlined', 'partly-inlined', 'missed'];

export const isMiss = (verdict: Verdict): boolean => MISSES.includes(verdict);

function compilerOf({ unit, language, reasons }: Situation): Compiler {
  return unit?.compiler.family ?? (language === 'rust' ? 'rustc' : reasons.some(isFromGcc) ? 'gcc' : 'clang');
}

function evidenceOf(situation: Situation, causeIds: readonly string[]): (where: keyof Evidence) => string {
  const { at, callee, unit, language } = situation;
  const subject = situation.reasons[0]?.at ?? null;
  const excerpt = (position: Position | null, cut: (lines: readonly string[], line: number) => string): string => {
    const lines = position && situation.linesOf(position.file);
    return lines && position.line >= 1 && position.line <= lines.length ? cut(lines, position.line) : '';
  };
  const gather: Record<keyof Evidence, () => string> = {
    site: () => excerpt(at, statementAt),
    subject: () => excerpt(subject, (lines, line) => lines[line - 1].slice((subject?.column || 1) - 1)),
    function: () => excerpt(at, (lines, line) => functionAt(lines, line, language === 'rust')),
    headAndSite: () => `${evidence('function').split('{', 1)[0]}{${evidence('site')}`,
    callee: () => excerpt(callee?.at ?? null, headAt),
    calleeName: () => callee?.name ?? '',
    // A capture has code for each of the user's functions that another crate can call.
    calleeFile: () => callee?.at?.file ?? (unit && language === 'rust' && callee?.size === 0 ? '/' : ''),
    flags: () => (unit ? `${unit.flags.join(' ')} lto=${unit.shipped.lto} target=${unit.target} ` : ''),
    causes: () => causeIds.join(' '),
    messages: () => `${situation.reasons.map(({ text }) => text).join('\n')}\nsize=${callee?.size ?? 0}`,
  };
  const evidence: (where: keyof Evidence) => string = memo((where) => gather[where]());
  return evidence;
}

/** The fixes that fit a miss and that its source and flags do not have yet, for the main cause first. */
export function adviceFor(situation: Situation): Advice[] {
  if (!isMiss(situation.verdict)) return [];
  const causes = situation.reasons.flatMap((reason) => causeOf(reason) ?? []);
  const evidence = evidenceOf(
    situation,
    causes.map(({ id }) => id),
  );
  const isFound = ([where, sign]: [string, RegExp]): boolean => sign.test(evidence(where as keyof Evidence));
  const compiler = compilerOf(situation);
  // While a pragma forbids vectorizing, no other fix can help.
  const first = situation.verdict === 'not-vectorized' ? fixesOf({ fixes: ['drop-disable'] }) : [];
  return [...new Set([...first, ...causes.flatMap(fixesOf)])]
    .filter(
      ({ languages, compilers }) => languages.includes(situation.language) && (compilers?.includes(compiler) ?? true),
    )
    .filter(
      ({ needs = {}, unless = {} }) => Object.entries(needs).every(isFound) && !Object.entries(unless).some(isFound),
    )
    .slice(0, MAX_FIXES)
    .map(({ id }) => adviceOfFix(id));
}
