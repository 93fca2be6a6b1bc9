import type { BlockGraph } from '../../model/block-graph.ts';
import type { CodeImage, InstructionRange, MachineFunction, MachineLoop } from '../../model/machine-code.ts';

/** Deeper loops count as part of the loop at this depth, so that the work stays linear. */
const MAX_DEPTH = 64;
const NONE = -1;
const MAX_PROBE_INSTRUCTIONS = 6;
const TAKES_STACK_PAGE = /^(subq? \$(4096|0x1000), %rsp|sub sp, sp, #\w+, lsl #12|sub sp, sp, 65536)/;

/** The loops of a function, each outer one before those in it. */
export function findLoops(code: MachineFunction, labelAt: (instruction: number) => string): MachineLoop[] {
  const { blocks, instructions } = code.file;
  const first = blocks.at(code.start);
  const count = blocks.at(code.end - 1) + 1 - first;
  const { isHeader, within } = findHeaders(blocks, first, count);
  if (!isHeader.includes(1)) return [];
  dropStackProbes(code.file, first, isHeader, within);

  const loops: MachineLoop[] = [];
  const innermost = new Array<MachineLoop | null>(count).fill(null);
  for (let block = 0; block < count; block++) {
    const unseen: number[] = [];
    for (let at = isHeader[block] ? block : within[block]; at !== NONE && !innermost[at]; at = within[at])
      unseen.push(at);
    for (const header of unseen.reverse()) {
      const parent = innermost[within[header]] ?? null;
      const start = blocks.start(first + header);
      if (parent?.depth !== MAX_DEPTH) loops.push(newLoop(code, start, labelAt(start), parent));
      innermost[header] = parent?.depth === MAX_DEPTH ? parent : loops[loops.length - 1];
    }
    innermost[block] ??= innermost[within[block]] ?? null;
  }

  function holds(loop: MachineLoop, block: number): boolean {
    let around = innermost[block - first];
    while (around && around.depth > loop.depth) around = around.parent;
    return around === loop;
  }
  innermost.forEach((own, i) => {
    if (!own) return;
    const [start, end] = [blocks.start(first + i), blocks.end(first + i)];
    const successors = blocks.successors(first + i);
    extend(own.ownBlocks, start, end);
    for (let loop: MachineLoop | null = own; loop; loop = loop.parent) {
      extend(loop.blocks, start, end);
      loop.instructionCount += end - start;
      const { header } = loop;
      if (successors.some((next) => blocks.start(next) === header)) loop.latches.push(end - 1);
    }
    if (instructions.flow(end - 1) !== 'branch') return;
    if (successors.length === 2 && successors.every((next) => holds(own, next))) own.forks++;
    else own.exits.push(end - 1);
  });
  return loops;
}

/** Compilers touch each page of a large stack frame in a loop, which belongs to no loop of the source. */
function dropStackProbes(file: CodeImage, first: number, isHeader: Uint8Array, within: Int32Array): void {
  const { blocks, instructions } = file;
  const headerOf = (block: number): number => (isHeader[block] ? block : within[block]);
  const sizes = new Int32Array(within.length);
  for (let block = 0; block < within.length; block++) {
    if (headerOf(block) !== NONE) sizes[headerOf(block)] += blocks.end(first + block) - blocks.start(first + block);
  }
  for (let block = 0; block < within.length; block++) {
    const header = headerOf(block);
    if (header === NONE || sizes[header] > MAX_PROBE_INSTRUCTIONS) continue;
    for (let at = blocks.start(first + block); at < blocks.end(first + block) && isHeader[header]; at++) {
      if (!TAKES_STACK_PAGE.test(instructions.text(at))) continue;
      isHeader[header] = 0;
      for (let i = 0; i < within.length; i++) if (within[i] === header) within[i] = within[header];
    }
  }
}

function extend(ranges: InstructionRange[], start: number, end: number): void {
  const last = ranges.at(-1);
  if (last?.end === start) last.end = end;
  else ranges.push({ start, end });
}

function newLoop(code: MachineFunction, header: number, label: string, parent: MachineLoop | null): MachineLoop {
  if (parent) parent.isInner = false;
  return {
    function: code,
    label,
    header,
    parent,
    depth: (parent?.depth ?? 0) + 1,
    isInner: true,
    blocks: [],
    ownBlocks: [],
    instructionCount: 0,
    latches: [],
    exits: [],
    forks: 0,
  };
}

/**
 * Gives each block the header of the innermost loop that holds it, and each header that of the loop around its own.
 * One depth-first search that also copes with loops of several entries:
 * Wei, Mao, Zou and Chen, "A New Algorithm for Identifying Loops in Decompilation" (2007).
 */
function findHeaders(blocks: BlockGraph, first: number, count: number): { isHeader: Uint8Array; within: Int32Array } {
  const [isHeader, isVisited] = [new Uint8Array(count), new Uint8Array(count)];
  const within = new Int32Array(count).fill(NONE);
  /** By block: its depth on the path of the search, from 1; 0 when it is not on it. */
  const pathDepth = new Int32Array(count);
  const path: { block: number; successors: number[]; next: number }[] = [];

  function enter(block: number): void {
    isVisited[block] = 1;
    pathDepth[block] = path.push({ block, successors: blocks.successors(first + block), next: 0 });
  }

  /** Weaves `header` into the block's list of headers, which is ordered by depth on the path. */
  function placeInLoop(block: number, header: number): void {
    for (let inner = block, outer = header; outer !== NONE && inner !== outer && within[inner] !== outer; ) {
      const known = within[inner];
      if (known !== NONE && pathDepth[known] >= pathDepth[outer]) inner = known;
      else {
        within[inner] = outer;
        [inner, outer] = [outer, known];
      }
    }
  }

  // Exception handlers have no edge that leads to them, so each is a root of its own.
  for (let root = 0; root < count; root++) {
    if (!isVisited[root]) enter(root);
    while (path.length > 0) {
      const step = path[path.length - 1];
      if (step.next === step.successors.length) {
        path.pop();
        pathDepth[step.block] = 0;
        if (path.length > 0) placeInLoop(path[path.length - 1].block, within[step.block]);
        continue;
      }
      let header = step.successors[step.next++] - first;
      if (!isVisited[header]) enter(header);
      else {
        if (pathDepth[header] > 0) isHeader[header] = 1;
        while (header !== NONE && pathDepth[header] === 0) header = within[header];
        placeInLoop(step.block, header);
      }
    }
  }
  return { isHeader, within };
}
