import { causesNamed } from '../../analysis/advice/causes.ts';
import { contentPhrases, FREQUENCY_WORDS } from '../../analysis/findings/content-words.ts';
import { gainOf } from '../../analysis/findings/fix-words.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { NOTES } from '../../analysis/topics/finding-record.ts';
import { formatCount, formatShare } from '../../analysis/words.ts';
import type { Finding, Verdict } from '../../model/finding.ts';
import { type Diagnostic, type Note, withPlace } from '../terminal/diagnostic.ts';

const NAME_WIDTH = 72;
export const FULL_NAME_WIDTH = 200;
const COPIES_SHOWN = 3;
const CONTENTS_SHOWN = 5;

type Level = Pick<Diagnostic, 'level' | 'tone'>;
const OPTIMIZED: Level = { level: 'optimized', tone: 'success' };
const MISSED: Level = { level: 'missed', tone: 'warning' };

export const LEVELS: Record<Verdict, Level> = {
  vectorized: OPTIMIZED,
  replaced: OPTIMIZED,
  unrolled: OPTIMIZED,
  inlined: OPTIMIZED,
  'partly-vectorized': MISSED,
  'partly-inlined': MISSED,
  'not-vectorized': MISSED,
  'not-inlined': MISSED,
  missed: MISSED,
  outer: { level: 'note', tone: 'neutral' },
  deferred: { level: 'deferred', tone: 'neutral' },
  unknown: { level: 'unknown', tone: 'neutral' },
};

/** What to give `optlens explain` for a finding's main cause. */
export function codeOf({ reasons: [main] }: Finding): string | undefined {
  const isOwnName = NOTES.some((note) => note === main?.name);
  return main?.cause ?? (isOwnName ? main.name.replace(/\B[A-Z]/g, '-$&').toLowerCase() : main?.name);
}

export const headlineWithShare = ({ headline, share }: Finding): string =>
  share === null ? headline : `${headline}, ${formatShare(share, 1)} of the time`;

function copyNotes({ copies, topic }: Finding, limit: number): Note[] {
  const done = topic === 'loop' ? 'vectorized' : 'inlined';
  const [yes, no] = [true, false].map((wanted) =>
    copies.filter(({ optimized }) => optimized === wanted).map((copy) => copy.function),
  );
  const groups: [string, string[]][] = [
    [`${done} in`, yes.filter((name) => !no.includes(name))],
    [`${done} in only some of its copies in`, yes.filter((name) => no.includes(name))],
    [`not ${done} in`, no.filter((name) => !yes.includes(name))],
  ];
  return groups.flatMap(([words, names]) => {
    const shown = names
      .slice(0, limit)
      .map((name) => `\`${fitName(name, limit === Infinity ? FULL_NAME_WIDTH : NAME_WIDTH)}\``);
    const more = names.length > limit ? ` and ${formatCount(names.length - limit)} more` : '';
    return names.length > 0 ? { label: 'note', text: `${words} ${shown.join(', ')}${more}` } : [];
  });
}

/** A note for each frequency, such as "on each iteration: a bounds check (line 7)". */
export function contentNotes({ contains, hoisted, file }: Finding, limit = Infinity): Note[] {
  return Array.from(contentPhrases([...contains, ...hoisted], file), ([when, phrases]) => {
    const more = phrases.length > limit ? `, and ${formatCount(phrases.length - limit)} more` : '';
    return { label: FREQUENCY_WORDS[when], text: phrases.slice(0, limit).join(', ') + more };
  });
}

/** A finding as a diagnostic. `inFull` cuts no list and only huge names, and adds what the main cause means. */
export function findingDiagnostic(finding: Finding, inFull = false): Diagnostic {
  const { reasons, advice, hotness, share, timeNote } = finding;
  const [main, ...others] = reasons.map(({ message, at }) => ({ text: message, at }));
  const code = codeOf(finding);
  const meaning = inFull && code ? causesNamed(code)[0]?.meaning : undefined;
  const name = fitName(finding.function, inFull ? FULL_NAME_WIDTH : NAME_WIDTH);
  return {
    ...LEVELS[finding.verdict],
    code,
    title: headlineWithShare(finding),
    at: finding,
    context: `in ${name}${share === null && hotness !== null ? `, hotness ${formatCount(hotness)}` : ''}`,
    reason: main,
    notes: [
      ...(timeNote ? [{ label: 'time', text: timeNote }] : []),
      ...(meaning ? [{ label: 'note', text: meaning }] : []),
      ...others.map((reason) => ({ label: 'also', text: withPlace(reason) })),
      ...contentNotes(finding, inFull ? Infinity : CONTENTS_SHOWN),
      ...copyNotes(finding, inFull ? Infinity : COPIES_SHOWN),
      ...finding.provenFixes.flatMap((fix) => [
        { label: 'proven', text: `${fix.title}: ${gainOf(fix)}.` },
        ...(fix.assumption ? [{ label: 'assumes', text: fix.assumption }] : []),
      ]),
      ...advice.flatMap(({ fix, risk }) => [
        { label: 'help', text: fix },
        ...(risk ? [{ label: 'risk', text: risk }] : []),
      ]),
    ],
  };
}
