import type { StringId } from '../../model/ids.ts';
import type { BinaryFacts, CodeImage, Reference } from '../../model/machine-code.ts';
import { firstAtOrAfter } from '../../model/sorted.ts';
import { StringTable } from '../../model/string-table.ts';
import { ImageBuilder } from '../code/image-builder.ts';
import { FrameMaker, type ImageTarget } from '../dwarf/frames.ts';
import { ADDRESS_MARK, type Disassembly, dialectOf, REFERENCE } from './disassembly.ts';
import { damaged } from './object-file.ts';

const HEX_DIGITS = Buffer.from('0123456789abcdef');
const REFERENCE_KINDS = Object.keys(REFERENCE) as Reference['kind'][];

/** Makes a binary's code image, in the ids of `target`. */
export function binaryImage(
  disassembly: Disassembly,
  { name, ...origin }: Pick<CodeImage, 'path' | 'unit'> & { name: string },
  target: ImageTarget,
): CodeImage {
  const { about, tables } = disassembly;
  const { instructions, functions, references, aliases, scopes, subprograms } = tables;
  if (scopes.parent.some((parent, scope) => scope > 0 && parent >= scope)) throw damaged('its inlined calls');
  const strings = new StringTable(disassembly.strings);
  const maker = new FrameMaker(strings, { scopes, subprograms }, target);
  const { architecture, isMachO } = about;
  const builder = new ImageBuilder({ ...origin, dialect: dialectOf(architecture), isMachO }, target.pools.strings);

  addInstructions(builder, disassembly);
  functions.end.forEach(
    (end, i) => void builder.addFunction(maker.pooled(functions.name[i]), functions.end[i - 1] ?? 0, end),
  );
  addJumps(builder, tables);
  references.instruction.forEach((instruction, i) => {
    const [kind, isTransfer] = [references.kind[i], builder.flow(instruction) !== 'next'];
    if (kind === REFERENCE.data) return;
    if (isTransfer) builder.setCallee(instruction, maker.pooled(references.name[i]));
    else builder.setLoadedSymbol(instruction, maker.pooled(references.name[i]));
  });

  const image = builder.finish();
  image.frames = maker.frames(instructions, image.functions);
  aliases.name.forEach(
    (alias, i) => void image.aliases.set(maker.pooled(alias), maker.pooled(functions.name[aliases.function[i]])),
  );
  image.binary = factsOf(name, disassembly, strings, maker.pooled);
  return image;
}

/** A function of its own, so that its closures do not keep the builder in memory. */
function factsOf(
  name: string,
  { about, tables }: Disassembly,
  strings: StringTable,
  pooled: FrameMaker['pooled'],
): BinaryFacts {
  const { buildId, segments, textBytes } = about;
  const { references, scopes, subprograms } = tables;
  const { size: sizes, scope } = tables.instructions;
  return {
    name,
    isLinked: segments.length > 0,
    buildId,
    segments,
    textBytes,
    sizes,
    referenceOf(instruction) {
      const row = firstAtOrAfter(references.instruction, instruction);
      if (references.instruction[row] !== instruction) return null;
      return { symbol: pooled(references.name[row]), kind: REFERENCE_KINDS[references.kind[row]] };
    },
    sourceNameOf({ start }) {
      let root = scope[start];
      while (scopes.parent[root] > 0) root = scopes.parent[root];
      return strings.text(subprograms.sourceName[scopes.subprogram[root]] as StringId);
    },
  };
}

/** Each mark gets its address, and so becomes a label such as `.L11a0`. */
function addInstructions(builder: ImageBuilder, { about, texts, tables }: Disassembly): void {
  const { address, size, text, operand } = tables.instructions;
  const { offsets } = texts;
  const items = Buffer.from(texts.items.buffer, texts.items.byteOffset, texts.items.length);
  const markEnds = new Int32Array(offsets.length);
  for (let at = items.indexOf(ADDRESS_MARK), id = 0; at >= 0; at = items.indexOf(ADDRESS_MARK, at + 1)) {
    while (offsets[id + 1] <= at) id++;
    markEnds[id] = at + ADDRESS_MARK.length;
  }
  const firstWith = new Int32Array(offsets.length).fill(-1);
  const labelled = Buffer.alloc(1024);
  for (let at = 0; at < text.length; at++) {
    const id = text[at];
    const place = about.base + address[at];
    if (firstWith[id] >= 0) builder.repeat(firstWith[id], place);
    else if (markEnds[id] === 0) firstWith[id] = builder.add(items, offsets[id], offsets[id + 1], place);
    else {
      let length = 0;
      for (let from = offsets[id]; from < offsets[id + 1]; from++) {
        labelled[length++] = items[from];
        if (from + 1 === markEnds[id]) length = writeHex(labelled, length, Math.abs(place + operand[at]));
      }
      builder.add(labelled, 0, length, place);
    }
    if (builder.length !== at + 1) throw damaged('its instructions');
    if (address[at + 1] !== address[at] + size[at]) builder.endPart();
  }
}

function writeHex(bytes: Buffer, at: number, value: number): number {
  let end = at + 1;
  for (let limit = 16; limit <= value; limit *= 16) end++;
  for (let place = end - 1, rest = value; place >= at; place--, rest = Math.floor(rest / 16))
    bytes[place] = HEX_DIGITS[rest & 15];
  return end;
}

function addJumps(builder: ImageBuilder, { jumps, switches }: Disassembly['tables']): void {
  for (let row = 0; row < jumps.instruction.length; ) {
    const from = jumps.instruction[row];
    const targets = [from + jumps.distance[row++]];
    while (jumps.instruction[row] === from) targets.push(from + jumps.distance[row++]);
    builder.setTargets(from, targets);
  }
  for (const instruction of switches.instruction) builder.setTargets(instruction, []);
}
