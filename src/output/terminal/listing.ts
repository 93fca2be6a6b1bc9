import { formatPosition } from '../../analysis/describe.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { formatShare, plural } from '../../analysis/words.ts';
import type { ListedInstruction, ListedLoop, Listing } from '../../model/listing.ts';
import { type LinesOf, visible } from './diagnostic.ts';
import { briefPath, printable, style } from './style.ts';

const NAME_WIDTH = 110;
const SOURCE_WIDTH = 110;
const PLACE_WIDTH = 50;
const MNEMONIC_WIDTH = 10;
const INSTRUCTION_WIDTH = 40;
const SHARE_WIDTH = 6;
/** From this share of all samples on, an instruction is marked as hot. */
const HOT_SHARE = 0.02;

export const place = (file: string | null, line: number | null): string =>
  printable(briefPath(formatPosition({ file, line, column: null }), PLACE_WIDTH));

function heading({
  function: name,
  inlined,
  file,
  line,
  binary,
  bytes,
  share,
  isWhole,
  instructions,
}: Listing): string {
  const own = style.bold(printable(fitName(name, NAME_WIDTH)));
  const facts = [
    file && place(file, line),
    binary && `in ${printable(binary)}`,
    `${plural(instructions.length, 'instruction')}${isWhole ? '' : ' of it'}`,
    bytes !== null && plural(bytes, 'byte'),
    share !== null && `${formatShare(share, 1)} of the samples`,
  ];
  const title = inlined ? `${style.bold(printable(inlined))}, inlined into ${own}` : own;
  return `${title}\n${style.dim(facts.filter(Boolean).join(' · '))}\n`;
}

function paintOf({ summary }: ListedLoop): (text: string) => string {
  return summary.startsWith('vector') ? style.green : summary === 'not vectorized' ? style.yellow : style.cyan;
}

function instructionText({ text, comment }: ListedInstruction, commentMark: string): string {
  const [, mnemonic, operands] = /^((?:lock |rep\w* )?\S*) ?(.*)/s.exec(printable(text)) as RegExpExecArray;
  const paint = /^(call|bl$|blr)/.test(mnemonic)
    ? style.magenta
    : /^(j|b$|b\.|br$|[ct]bn?z|ret)/.test(mnemonic)
      ? style.blue
      : String;
  const padded = operands ? `${mnemonic.padEnd(MNEMONIC_WIDTH)} ` : mnemonic;
  const room = ' '.repeat(Math.max(1, INSTRUCTION_WIDTH - padded.length - operands.length));
  return paint(padded) + operands + (comment ? room + style.dim(`${commentMark} ${printable(comment)}`) : '');
}

/** A function's instructions under their source lines. Each loop has a bracket, which is dotted beside other code. */
export function* listingText(listing: Listing, linesOf: LinesOf): Generator<string> {
  const { instructions, loops } = listing;
  // Loops that overlap get columns of their own. Those of one parent can, since blocks are not laid out in order.
  const columns: number[] = [];
  loops.forEach(({ first, last, parent }, i) => {
    const overlaps = (other: ListedLoop, j: number): boolean =>
      j < i && columns[j] === columns[i] && other.first <= last && other.last >= first;
    for (columns[i] = parent === null ? 0 : columns[parent] + 1; loops.some(overlaps); ) columns[i]++;
  });
  const open = new Array<number | undefined>(columns.reduce((most, column) => Math.max(most, column + 1), 0)).fill(
    undefined,
  );
  const holds = (loop: number, inner: number | null): boolean =>
    inner !== null && (inner === loop || holds(loop, loops[inner].parent));
  const addressWidth = instructions.reduce(
    (widest, { address }) => Math.max(widest, address?.toString(16).length ?? 0),
    0,
  );
  const commentMark = instructions.some(({ text }) => /\b[wx]\d\d?\b/.test(text)) ? '//' : '#';

  function row(
    inner: number | null,
    body: string,
    instruction?: ListedInstruction,
    corner?: [loop: number, mark: string],
  ): string {
    const share = instruction?.share ? formatShare(instruction.share, 1) : '';
    const heat = (instruction?.share ?? 0) >= HOT_SHARE ? style.red : String;
    const bars = open.map((loop) =>
      loop === undefined
        ? ' '
        : paintOf(loops[loop])(loop === corner?.[0] ? corner[1] : holds(loop, inner) ? '│' : '┆'),
    );
    const cells = [
      listing.share !== null && heat(share.padStart(SHARE_WIDTH)),
      addressWidth > 0 && style.dim((instruction?.address?.toString(16) ?? '').padStart(addressWidth)),
      bars.length > 0 && bars.join(''),
      body,
    ];
    return ` ${cells.filter((cell) => cell !== false).join(' ')}\n`;
  }

  yield heading(listing);
  let shown = '';
  for (const [i, instruction] of instructions.entries()) {
    const { file, line, inlined, label, loop, follows } = instruction;
    if (follows) yield row(null, style.dim(follows === 'gap' ? '…' : '(cold part)'));
    for (const [index, starting] of loops.entries()) {
      if (starting.first !== i) continue;
      open[columns[index]] = index;
      const facts = [starting.summary, starting.share && formatShare(starting.share, 1)].filter(Boolean).join(' · ');
      const title = starting.file ? `loop at ${place(starting.file, starting.line)}` : 'loop';
      yield row(index, paintOf(starting)(`${style.bold(title)}${facts && `: ${printable(facts)}`}`), undefined, [
        index,
        '╭',
      ]);
      shown = '';
    }
    if (label) yield row(loop, `${printable(label)}:`);
    const origin = `${file}:${line}`;
    if (file && line && (origin !== shown || follows)) {
      const source = visible((linesOf(file)?.[line - 1] ?? '').trim().slice(0, SOURCE_WIDTH));
      yield row(
        loop,
        `${style.dim(file === listing.file ? `${line}:` : `${place(file, line)}:`)} ${style.cyan(source)}`.trimEnd(),
      );
      shown = origin;
    }
    const isNewlyInlined = inlined && inlined !== instructions[i - 1]?.inlined;
    const comment = instruction.comment ?? (isNewlyInlined ? `from ${fitName(inlined, INSTRUCTION_WIDTH)}` : null);
    yield row(loop, `    ${instructionText({ ...instruction, comment }, commentMark)}`, instruction);
    for (let index = loops.length - 1; index >= 0; index--) {
      if (loops[index].last !== i) continue;
      yield `${row(index, '', undefined, [index, '╰']).trimEnd()}\n`;
      open[columns[index]] = undefined;
    }
  }
}
