import type { LeftOut } from '../analysis/select.ts';
import { formatCount } from '../analysis/words.ts';
import { type Findings, sourceLines } from '../api/findings.ts';
import type { Build } from '../model/build.ts';
import { summaryLine } from '../output/findings/summary.ts';
import { findingDiagnostic } from '../output/findings/text.ts';
import { patchText } from '../output/fixes/patch-text.ts';
import { diagnosticText } from '../output/terminal/diagnostic.ts';
import { style } from '../output/terminal/style.ts';
import { paragraph, proseWidth } from '../output/terminal/wrap.ts';

/** Everything that was found and is not listed, with the reason. */
export function unlisted({ findings: listed, total, tally, leftOut, order }: Findings): LeftOut[] {
  const selected = Object.values(tally)
    .flatMap((counts) => Object.values(counts))
    .reduce((sum, count) => sum + count, 0);
  return [
    {
      count: total - listed.length,
      reason: `below the top ${formatCount(listed.length)} (findings --top 0 lists them)`,
    },
    {
      count: selected - total,
      reason: `optimized${order === 'samples' ? ', cold' : ''} or not worth acting on (findings --all lists them)`,
    },
    ...leftOut,
  ];
}

export function* findingsText(build: Build, result: Findings, inFull = false): Generator<string> {
  const linesOf = sourceLines(build);
  const width = proseWidth();
  for (const finding of result.findings) {
    yield diagnosticText(findingDiagnostic(finding, inFull), linesOf, width);
    for (const { patch } of finding.provenFixes) yield `${patchText(patch)}\n`;
  }
  if (inFull) return;
  for (const { text } of result.rollUps) yield paragraph(style.bold(style.cyan('one change: ')), text, width);
  yield `${style.bold(summaryLine(result.tally, result.ranking))}\n`;
  if (result.order === 'estimate' && result.ranking > 1)
    yield `${style.dim('This order is a guess. Run `optlens profile` to measure it.')}\n`;
}
