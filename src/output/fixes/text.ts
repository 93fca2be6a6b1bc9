import { describeMeasurement, timingOf } from '../../analysis/samples/speedup.ts';
import { formatShare, plural } from '../../analysis/words.ts';
import type { Build } from '../../model/build.ts';
import type { FixReport, ProvenFix, RejectedFix } from '../../model/fix.ts';
import { groupBy } from '../../model/multimap.ts';
import { buildCommandOf } from '../../system/build-command.ts';
import { printable, style } from '../terminal/style.ts';
import { paragraph, proseWidth } from '../terminal/wrap.ts';
import { patchText } from './patch-text.ts';

function fixText(fix: ProvenFix): string {
  const { id, title, file, line, share, editedFile, assumption, assumes, before, after, speedup, applied } = fix;
  const level = style.bold((assumption ? style.yellow : style.green)(`${applied ? 'applied' : fix.safety}[${id}]`));
  const context = [
    share !== null && `${formatShare(share, 1)} of the time`,
    editedFile !== file && `changes ${editedFile}`,
  ].filter(Boolean);
  const notes = [
    ['before', before],
    ['after', after],
    ['measured', speedup && timingOf(speedup)],
    ['assumes', assumption && `${assumption}${applied ? '' : ` (--allow ${assumes.join(',')})`}`],
  ];
  return [
    `${level}${style.bold(`: ${printable(title)}`)}\n`,
    ` ${style.bold(style.blue('-->'))} ${printable(`${file}:${line}`)}${style.dim(printable(context.map((part) => `, ${part}`).join('')))}\n`,
    patchText(fix.patch),
    ...notes.map(([label, text]) =>
      text ? paragraph(`  ${style.bold(style.blue('='))} ${style.bold(label)}: `, text, proseWidth()) : '',
    ),
    '\n',
  ].join('');
}

function* rejectedText(rejected: readonly RejectedFix[]): Generator<string> {
  if (rejected.length === 0) return;
  yield style.bold('Rejected:\n');
  for (const [place, fixes] of groupBy(rejected, ({ file, line }) => `${file}:${line}`)) {
    yield `  ${printable(place)}\n`;
    for (const { id, reason } of fixes) yield paragraph(`    ${style.bold(id)}: `, reason, proseWidth());
  }
  yield '\n';
}

function nextStep({ fixes, chosen }: FixReport, { captures }: Build): string {
  if (fixes.some(({ applied }) => applied))
    return `Run \`${printable(buildCommandOf(captures[0]?.manifest))}\` to see the result, or \`optlens fix --undo\` to take it back.`;
  if (chosen > 0)
    return `\`optlens fix --apply\` writes ${chosen === fixes.length ? (chosen === 1 ? 'it' : 'them') : `${chosen} of them`}.`;
  return fixes.length > 0 ? 'Where an assumption holds, name it with --allow, and add --apply.' : '';
}

export function* fixesText(report: FixReport, build: Build): Generator<string> {
  const { fixes, rejected, chosen, together, compiles } = report;
  yield* fixes.map(fixText);
  yield* rejectedText(rejected);
  const [safe, applied] = [fixes.filter(({ safety }) => safety === 'safe'), fixes.filter((fix) => fix.applied)];
  const counts = `${plural(fixes.length, 'fix', 'fixes')} proven (${safe.length} safe${applied.length > 0 ? `, ${applied.length} applied` : ''}) and ${rejected.length} rejected, in ${plural(compiles, 'private build')}.`;
  yield `${style.bold(fixes.length + rejected.length > 0 ? counts : 'No rewrite fits the loops and calls that were missed.')}\n`;
  if (together && chosen > 1)
    yield `Together, the ${chosen} that are safe or allowed: ${describeMeasurement(together)}.\n`;
  const next = nextStep(report, build);
  if (next) yield `${next}\n`;
}
