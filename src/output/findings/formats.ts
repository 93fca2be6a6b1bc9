import { causesNamed } from '../../analysis/advice/causes.ts';
import { formatPosition } from '../../analysis/describe.ts';
import { gainOf } from '../../analysis/findings/fix-words.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import type { Advice, Finding } from '../../model/finding.ts';
import { withoutHome } from '../private-paths.ts';
import type { SarifEntry } from '../sarif.ts';
import { markdownText } from '../table.ts';
import { withPlace } from '../terminal/diagnostic.ts';
import { printable } from '../terminal/style.ts';
import { codeOf, contentNotes, FULL_NAME_WIDTH, headlineWithShare, LEVELS } from './text.ts';

const isMiss = ({ verdict }: Finding): boolean => LEVELS[verdict].level === 'missed';

const adviceText = ({ fix, risk }: Advice): string => (risk ? `${fix} Risk: ${risk}` : fix);

/** One line a finding, as editors read a compiler's. */
export function gnuLine(finding: Finding): string {
  const { reasons, advice } = finding;
  const why = reasons.length > 0 ? `: ${reasons.map(({ message }) => message).join('; ')}` : '';
  const help = advice.length > 0 ? `. ${adviceText(advice[0])}` : '';
  const code = codeOf(finding);
  const place = formatPosition({ ...finding, column: finding.column ?? 1 });
  return `${printable(`${place}: ${isMiss(finding) ? 'warning' : 'note'}: ${headlineWithShare(finding)}${why}${help}${code ? ` [${code}]` : ''}`)}\n`;
}

/** Markdown in which what stands between backticks is code, and all else is plain text. */
export const markdownProse = (text: string): string =>
  printable(withoutHome(text))
    .split(/(`[^`]+`)/)
    .map((part, index) => (index % 2 === 1 ? part : markdownText(part)))
    .join('');

export function findingMarkdown(finding: Finding, index: number): string {
  const { reasons, advice, timeNote } = finding;
  const number = `${index + 1}. `;
  const details = [
    ...reasons.map(({ message, at }) => `Reason: ${markdownProse(withPlace({ text: message, at }))}`),
    ...(timeNote ? [`Time: ${markdownProse(timeNote)}`] : []),
    ...contentNotes(finding).map(({ label, text }) => `Contains, ${label}: ${markdownProse(text)}`),
    ...finding.provenFixes.map(
      (fix) =>
        `Proven: ${markdownProse(`${fix.title}: ${gainOf(fix)}.${fix.assumption ? ` It assumes that ${fix.assumption}.` : ''}`)}`,
    ),
    ...advice.map((each) => `Help: ${markdownProse(adviceText(each))}`),
  ];
  const place = `${markdownText(formatPosition(finding))}, in ${markdownText(fitName(finding.function, FULL_NAME_WIDTH))}`;
  const indent = ' '.repeat(number.length);
  return `${number}**${markdownProse(headlineWithShare(finding))}** at ${place}\n${details.map((line) => `${indent}- ${line}\n`).join('')}`;
}

export function sarifEntry(finding: Finding): SarifEntry {
  const { id, topic, verdict, headline, reasons, advice, hotness, share } = finding;
  const code = codeOf(finding);
  const cause = code ? causesNamed(code)[0] : undefined;
  const why = reasons.length > 0 ? `: ${reasons.map(({ message }) => message).join('; ')}` : '';
  return {
    rule: {
      id: `${topic}/${code ?? verdict}`,
      summary: cause?.summary ?? `${topic}: ${code ?? verdict}`,
      help: cause?.meaning,
    },
    level: LEVELS[verdict].level === 'optimized' ? 'none' : finding.ranks ? 'warning' : 'note',
    message: [`${headline}${why}.`, ...advice.map(adviceText)].join('\n'),
    at: finding,
    function: finding.function,
    id,
    related: reasons.flatMap(({ message, at }) => (at ? { message, at } : [])),
    properties: { topic, verdict, hotness, ...(share !== null && { share }) },
  };
}
