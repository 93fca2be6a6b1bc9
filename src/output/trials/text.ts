import { formatPosition } from '../../analysis/describe.ts';
import { changeTitle, figureText, growthOf } from '../../analysis/diff/words.ts';
import { describeMeasurement, TOO_UNSURE } from '../../analysis/samples/speedup.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { isWinner } from '../../analysis/trials/order.ts';
import { formatCount, formatShare, plural } from '../../analysis/words.ts';
import type { FindingChange } from '../../model/comparison.ts';
import type { CyclesChange, Trial, Trials } from '../../model/trial.ts';
import { withoutHome } from '../private-paths.ts';
import { type Column, markdownTableOf, markdownText, terminalTable } from '../table.ts';
import { printable, style } from '../terminal/style.ts';

const NAME_WIDTH = 50;

function tally(changes: readonly FindingChange[]): string {
  const count = (topic: string): number => changes.filter((change) => change.topic === topic).length;
  const others = changes.length - count('loop') - count('call');
  const parts: [number, string][] = [
    [count('loop'), 'loop'],
    [count('call'), 'call'],
    [others, 'other'],
  ];
  return parts.flatMap(([number, noun]) => (number > 0 ? plural(number, noun) : [])).join(', ') || '-';
}

function sizeText(bytes: number | null, before: number | null): string {
  if (bytes === null || !before) return '-';
  return `${formatCount(bytes)} (${bytes < before ? '-' : '+'}${formatShare(Math.abs(bytes - before), before)})`;
}

function columnsOf({ trials, bytes: before }: Trials): Column<Trial>[] {
  const measured: Column<Trial> = {
    title: 'Measured',
    cell: ({ measurement }) =>
      measurement ? describeMeasurement({ ...measurement, sameOutput: measurement.sameOutput ?? true }) : '',
    paint: (text, trial) =>
      isWinner(trial)
        ? style.green(text)
        : trial.measurement?.change === 'none' && trial.sameOutput !== false
          ? text
          : style.red(text),
  };
  return [
    { title: 'Setting', cell: ({ name }) => name },
    ...(trials.some(({ measurement }) => measurement) ? [measured] : []),
    { title: 'Gained', cell: ({ improved }) => tally(improved) },
    { title: 'Lost', cell: ({ regressed }) => tally(regressed) },
    { title: 'Code bytes', right: true, cell: ({ bytes }) => sizeText(bytes, before) },
  ];
}

const shareText = ({ share }: { share: number | null }): string => (share ? `${formatShare(share, 1)} ` : '');

const changeText = (change: FindingChange): string =>
  `${shareText(change)}${formatPosition(change)} in ${fitName(change.function, NAME_WIDTH)}: ${changeTitle(change)}`;

const cyclesText = (change: CyclesChange): string =>
  `${shareText(change)}${change.file ? formatPosition({ ...change, column: null }) : change.name}: from ${figureText(change, 'before')} to ${figureText(change, 'after')}`;

/** Each kind of change with its first `top` lines. */
function detailsOf({ improved, regressed, cycles }: Trial, top: number): [label: string, lines: string[]][] {
  const cut = <Item>(items: Item[], text: (item: Item) => string): string[] => [
    ...items.slice(0, top).map(text),
    ...(items.length > top ? [`… and ${formatCount(items.length - top)} more`] : []),
  ];
  return [
    ['gained', cut(improved, changeText)],
    ['lost', cut(regressed, changeText)],
    [
      'predicted cycles',
      cut(
        cycles.filter((change) => growthOf(change) !== 0),
        cyclesText,
      ),
    ],
  ];
}

/** A setting that was measured and did not win is never offered. */
const isOffered = (trial: Trial): boolean => trial.measurement === null || isWinner(trial);

function conclusionOf({ trials, recommended }: Trials): string {
  const best = trials.find(({ name }) => name === recommended);
  if (best?.measurement) return `Best: ${best.name}, ${describeMeasurement(best.measurement)}.`;
  if (
    trials.some(({ speedup, measurement }) => measurement?.change === 'none' && speedup && speedup.high > TOO_UNSURE)
  ) {
    return 'The timings vary too much to name a winner. Give a larger --budget, or use a quieter machine.';
  }
  return trials.some(({ measurement }) => measurement)
    ? 'No setting was measurably faster with the same output.'
    : 'Nothing was timed. With --measure, the command of the last `optlens profile` is.';
}

const NOTHING_TO_TRY = 'The findings suggest no setting that this build lacks. Give your own with --flags.\n';

/** A setting that was measured and did not win has only its row in the table, unless `showsAll`. */
export function* trialsText(result: Trials, top: number, showsAll: boolean): Generator<string> {
  if (result.trials.length === 0) {
    if (result.failed.length === 0) yield NOTHING_TO_TRY;
    return;
  }
  const paints = { gained: style.green, lost: style.red } as Record<string, (text: string) => string>;
  // The best comes last, next to the table, where a terminal leaves it in view.
  for (const trial of result.trials.filter((trial) => showsAll || isOffered(trial)).toReversed()) {
    yield `${style.bold(printable(trial.name))}${trial.measurement ? `: ${printable(describeMeasurement(trial.measurement))}` : ''}\n`;
    const details = detailsOf(trial, top).filter(([, lines]) => lines.length > 0);
    if (details.length === 0) yield `  ${style.dim('No verdict or prediction changed.')}\n`;
    for (const [label, lines] of details) {
      yield `  ${(paints[label] ?? style.cyan)(`${label}:`)}\n${lines.map((line) => `    ${printable(line)}\n`).join('')}`;
    }
    if (isOffered(trial)) {
      for (const risk of trial.risks) yield `  ${style.yellow('risk:')} ${risk}\n`;
      for (const { file, lines } of trial.adoption) {
        yield `  ${style.cyan(file ? `in ${file}:` : 'to build it:')}\n${lines.map((line) => `    ${printable(line)}\n`).join('')}`;
      }
    }
    yield '\n';
  }
  yield `${terminalTable(columnsOf(result), result.trials)}\n${style.bold(printable(conclusionOf(result)))}\n`;
}

export function* trialsMarkdown(result: Trials, top: number): Generator<string> {
  if (result.trials.length === 0) {
    if (result.failed.length === 0) yield NOTHING_TO_TRY;
    return;
  }
  yield `${markdownTableOf(columnsOf(result), result.trials)}\n${markdownText(conclusionOf(result))}\n`;
  for (const trial of result.trials.filter(isOffered)) {
    const items = [
      ...detailsOf(trial, top).flatMap(([label, lines]) => lines.map((line) => `${label}: ${line}`)),
      ...trial.risks.map((risk) => `risk: ${risk}`),
    ];
    yield `\n### ${markdownText(trial.name)}\n\n${items.map((item) => `- ${markdownText(item)}\n`).join('')}`;
    for (const { file, lines } of trial.adoption) {
      yield `\n${file ? `In ${file}:` : 'To build it:'}\n\n${lines.map((line) => `    ${printable(withoutHome(line))}\n`).join('')}`;
    }
  }
}
