import { formatPosition } from '../../analysis/describe.ts';
import { formatCount, plural } from '../../analysis/words.ts';
import type { Checked, Failure } from '../../model/check.ts';
import { markdownProse } from '../findings/formats.ts';
import { findingDiagnostic } from '../findings/text.ts';
import { jsonDocument } from '../json.ts';
import { type SarifContext, type SarifEntry, sarifLog } from '../sarif.ts';
import { markdownText } from '../table.ts';
import { type Diagnostic, diagnosticText, type LinesOf, withPlace } from '../terminal/diagnostic.ts';
import { printable, style } from '../terminal/style.ts';
import { paragraph, proseWidth } from '../terminal/wrap.ts';

export const FAILURE_TITLES: Record<Failure['kind'], string> = {
  unmet: 'Expectation not met',
  misspelt: 'Misspelt expectation',
  unmatched: 'Expectation matches nothing',
  regressed: 'Regression from the baseline',
  unseen: 'Baseline not covered by the build',
};

/** A failure's reasons and advice, a labelled sentence each. */
export function explanation({ finding, help }: Failure): string[] {
  return [
    ...(finding?.reasons ?? []).map(({ message, at }) => `Reason: ${withPlace({ text: message, at })}`),
    ...(finding?.advice ?? []).map(({ fix, risk }) => `Help: ${fix}${risk ? ` Risk: ${risk}` : ''}`),
    ...(help ? [`Help: ${help}`] : []),
  ];
}

function summary({ passed, expectations: { total, met }, baseline }: Checked): string {
  const parts = total > 0 ? [`${formatCount(met)} of ${plural(total, 'expectation')} met`] : [];
  if (baseline) {
    const regressions = baseline.regressed > 0 ? plural(baseline.regressed, 'regression') : 'no regression';
    const news = (['improved', 'removed'] as const).filter((kind) => baseline[kind] > 0);
    const aside = news.map((kind) => `${formatCount(baseline[kind])} ${kind}`).join(', ');
    parts.push(
      `${regressions} in the baseline's ${plural(baseline.total, 'verdict')}${aside && ` (${aside}: --update records that)`}`,
    );
    // They are new, or were not selected for it.
    if (baseline.added > 0) parts.push(`${formatCount(baseline.added)} more not in it`);
  }
  return `Check ${passed ? 'passed' : 'failed'}: ${parts.join('; ')}.`;
}

function failureText(failure: Failure, linesOf: LinesOf): string {
  const { finding, help, message: title, file } = failure;
  if (file === null) return `${paragraph(style.bold(style.red('error: ')), `${title}. ${help}`, proseWidth())}\n`;
  const about: Pick<Diagnostic, 'at' | 'notes'> = finding ? findingDiagnostic(finding) : { at: failure, notes: [] };
  const notes = help ? [...about.notes, { label: finding ? 'note' : 'help', text: help }] : about.notes;
  return diagnosticText({ ...about, level: 'error', tone: 'error', title, notes }, linesOf, proseWidth());
}

const sarifEntry = (failure: Failure): SarifEntry => ({
  rule: { id: `check/${failure.kind}`, summary: FAILURE_TITLES[failure.kind] },
  level: 'error',
  message: [failure.message, ...explanation(failure)].join('\n'),
  at: failure,
  function: failure.finding?.function,
  id: failure.finding?.id,
});

function markdownItem(failure: Failure): string {
  const place = failure.file === null ? '' : ` at ${markdownText(formatPosition(failure))}`;
  return `- **${markdownProse(failure.message)}**${place}\n${explanation(failure)
    .map((line) => `  - ${markdownProse(line)}\n`)
    .join('')}`;
}

const gnuLine = (failure: Failure): string =>
  `${printable(`${failure.file === null ? 'optlens' : formatPosition(failure)}: error: ${[failure.message, ...explanation(failure)].join('. ')}`)}\n`;

export const CHECK_WRITERS = {
  text: (checked, { linesOf }) => [
    ...checked.failures.map((failure) => failureText(failure, linesOf)),
    `${style.bold((checked.passed ? style.green : style.red)(summary(checked)))}\n`,
  ],
  json: (checked) => [jsonDocument(checked)],
  markdown: (checked) => [`### optlens\n\n${summary(checked)}\n\n`, ...checked.failures.map(markdownItem)],
  sarif: ({ failures }, context) => [sarifLog(failures.map(sarifEntry), context)],
  gnu: ({ failures }) => failures.map(gnuLine),
} satisfies Record<string, (checked: Checked, context: SarifContext) => string[]>;
