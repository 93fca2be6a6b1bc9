import type { Hover, Position } from 'vscode-languageserver';
import { contentPhrases, FREQUENCY_WORDS } from '../analysis/findings/content-words.ts';
import { listingOf } from '../analysis/listing/listing.ts';
import { formatCount } from '../analysis/words.ts';
import { markdownProse } from '../output/findings/formats.ts';
import { withPlace } from '../output/terminal/diagnostic.ts';
import type { CompiledFile, Mark } from './compiled-file.ts';
import { percent } from './hints.ts';
import type { OpenFile } from './open-file.ts';

const MAX_INSTRUCTIONS = 40;

/** The main machine loop of a loop's first copy. */
function assemblyOf({ build }: CompiledFile, { record: { site } }: Mark): string[] {
  const loop = site?.kind === 'loop' ? site.copies.find(({ loops }) => loops.length > 0)?.loops[0].loop : undefined;
  if (!loop?.isInner) return [];
  const { instructions } = listingOf(build, { code: loop.function, ranges: loop.blocks }, {});
  const lines = instructions
    .slice(0, MAX_INSTRUCTIONS)
    .flatMap(({ label, text, share }) => [
      ...(label ? [`${label}:`] : []),
      `  ${text}${share ? `  # ${percent(share)}` : ''}`,
    ]);
  const rest = instructions.length - MAX_INSTRUCTIONS;
  // A symbol can hold backticks, but never a line that is a fence.
  return [['```asm', ...lines, ...(rest > 0 ? [`  # and ${formatCount(rest)} more`] : []), '```'].join('\n')];
}

/** For the keyword of a loop, or the name in a call that is left. Elsewhere, the language's own server has the word. */
export function hoverAt(file: OpenFile, position: Position): Hover | null {
  const { compiled, isOld } = file;
  const shown = file.marksAt(position).find(({ range, mark: { record } }) => {
    const isOnWord = range.start.character <= position.character && position.character <= range.end.character;
    return isOnWord && (record.topic !== 'call' || record.verdict !== 'inlined');
  });
  if (!shown) return null;
  const { mark, range, share } = shown;
  const finding = compiled.findingOf(mark);
  const region = compiled.regionOf(finding);
  const cycles = region?.cyclesPerElement
    ? `${region.cyclesPerElement.toFixed(2)} cycles per element`
    : `${region?.cyclesPerIteration?.toFixed(1)} cycles per iteration`;
  const facts = [
    ...finding.reasons.map(({ message, at }) => ['Why', withPlace({ text: message, at })]),
    ...Array.from(contentPhrases(finding.contains, finding.file), ([when, phrases]) => [
      'Contains',
      `${phrases.join(', ')}, ${FREQUENCY_WORDS[when]}`,
    ]),
    ...(region?.bottleneck ? [['Predicted', `${cycles} on ${region.cpu}; ${region.bottleneck}`]] : []),
    ...finding.advice.map(({ fix, risk }) => ['Try', risk ? `${fix} ${risk}` : fix]),
  ];
  const asides = `${share === null ? '' : ` · ${percent(share)} of the time`}${isOld ? ' · from the last build that compiled' : ''}`;
  const parts = [
    `**${markdownProse(finding.headline)}**${asides}`,
    facts.map(([label, text]) => `- ${label}: ${markdownProse(text)}`).join('\n'),
    ...assemblyOf(compiled, mark),
  ];
  return { range, contents: { kind: 'markdown', value: parts.filter(Boolean).join('\n\n') } };
}
