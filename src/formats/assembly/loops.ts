import type { MachineFunction, MachineLoop } from '../../model/machine-code.ts';
import type { Block } from './control-flow.ts';
import { lanesOf } from './instruction-set.ts';
import type { ListedFunction, Listing } from './listing.ts';

/** Deeper loops count as part of the loop at this depth, so that the work stays linear. */
const MAX_DEPTH = 64;
const VECTOR_REGISTER = /[xyz]mm\d|\b[vqz]\d/;

/** The loops of a function whose blocks know their headers. */
export function describeLoops(
  listing: Listing,
  listed: ListedFunction,
  code: MachineFunction,
  blocks: Block[],
): MachineLoop[] {
  if (!blocks.some((block) => block.isHeader)) return [];
  const byHeader = nestLoops(code, blocks);
  const innermost = new Array<MachineLoop | null>(code.end - code.start).fill(null);
  blocks.forEach((block, i) => {
    const header = block.isHeader ? block : block.within;
    const own = header && byHeader.get(header);
    const [start, end] = [block.start, blocks[i + 1]?.start ?? code.end];
    if (!own || start === end) return;
    innermost.fill(own, start - code.start, end - code.start);
    if (block.name) own.blockNames.push(block.name);
    noteLanes(listing, own, start, end);
    for (let loop: MachineLoop | null = own; loop; loop = loop.parent) {
      const last = loop.blocks.at(-1);
      if (last?.end === start) last.end = end;
      else loop.blocks.push({ start, end });
      loop.instructionCount += end - start;
    }
  });
  const loops = [...new Set(byHeader.values())].filter((loop) => loop.instructionCount > 0);
  noteEdges(listing, listed, loops, (instruction) => innermost[instruction - code.start] ?? null);
  return loops;
}

function nestLoops(code: MachineFunction, blocks: Block[]): Map<Block, MachineLoop> {
  const byHeader = new Map<Block, MachineLoop>();
  for (const block of blocks) {
    const unseen = new Set<Block>();
    for (let at = block.isHeader ? block : null; at && !byHeader.has(at) && !unseen.has(at); at = at.within)
      unseen.add(at);
    for (const header of [...unseen].reverse()) {
      const parent = (header.within && byHeader.get(header.within)) ?? null;
      byHeader.set(header, parent?.depth === MAX_DEPTH ? parent : newLoop(code, header, parent));
    }
  }
  return byHeader;
}

function newLoop(code: MachineFunction, { label, start }: Block, parent: MachineLoop | null): MachineLoop {
  if (parent) parent.isInner = false;
  return {
    function: code,
    label,
    header: start,
    parent,
    depth: (parent?.depth ?? 0) + 1,
    isInner: true,
    blocks: [],
    instructionCount: 0,
    latches: [],
    exits: [],
    forks: 0,
    blockNames: [],
    vectorUse: 'none',
    vectorBits: 0,
  };
}

function noteLanes(listing: Listing, loop: MachineLoop, start: number, end: number): void {
  const { bytes, offsets } = listing;
  const last = offsets.at(end - 1);
  if (!VECTOR_REGISTER.test(bytes.toString('latin1', offsets.at(start), last) + listing.line(end - 1))) return;
  for (let instruction = start; instruction < end; instruction++) {
    const { use, bits } = lanesOf(listing.line(instruction), loop.function.file.dialect);
    if (use === 'arithmetic' || loop.vectorUse === 'none') loop.vectorUse = use;
    loop.vectorBits = Math.max(loop.vectorBits, bits);
  }
}

function noteEdges(
  { labels }: Listing,
  { transfers }: ListedFunction,
  loops: MachineLoop[],
  innermostAt: (instruction: number) => MachineLoop | null,
): void {
  function holds(loop: MachineLoop, instruction: number): boolean {
    let around = innermostAt(instruction);
    while (around && around.depth > loop.depth) around = around.parent;
    return around === loop;
  }
  const goesElsewhere = new Set<number>();
  for (const { instruction, flow, label } of transfers) {
    const own = innermostAt(instruction);
    if (!own || flow === 'call') continue;
    const target = label ? labels.instruction(label) : -1;
    if (flow !== 'branch') goesElsewhere.add(instruction);
    else if (!holds(own, target) || !holds(own, instruction + 1)) own.exits.push(instruction);
    else own.forks++;
    for (let loop: MachineLoop | null = own; loop; loop = loop.parent) {
      if (loop.header === target) loop.latches.push(instruction);
    }
  }
  for (const loop of loops) {
    const before = loop.header - 1;
    if (holds(loop, before) && !goesElsewhere.has(before) && !loop.latches.includes(before)) loop.latches.push(before);
  }
}
