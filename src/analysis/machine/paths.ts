import type { BlockGraph } from '../../model/block-graph.ts';
import type { MachineFunction, MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';

/** The blocks that `entry` leads to, each before its successors but for the edges that close a loop. */
export function reversePostorder(graph: BlockGraph, entry: number, mayEnter: (block: number) => boolean): number[] {
  const order: number[] = [];
  const seen = new Set([entry]);
  const path = [{ block: entry, left: graph.successors(entry) }];
  while (path.length > 0) {
    const { block, left } = path[path.length - 1];
    const next = left.pop();
    if (next === undefined) {
      order.push(block);
      path.pop();
    } else if (!seen.has(next) && mayEnter(next)) {
      seen.add(next);
      path.push({ block: next, left: graph.successors(next) });
    }
  }
  return order.reverse();
}

/** The ways through a loop's body or a function. */
export interface Paths {
  /** In the order in which they can run. Those that only an exception reaches are left out. */
  order: number[];
  /** The blocks that every way from the start to an end passes. */
  unavoidable: Set<number>;
  isEnd(block: number): boolean;
}

/** In a topological order, a block is on every path unless an edge leaps over it. */
function pathsOf(graph: BlockGraph, order: number[], isEnd: (block: number) => boolean): Paths {
  const predecessors = graph.predecessorsAmong(order);
  const leadsToEnd = new Set(order.filter(isEnd));
  for (const block of leadsToEnd) for (const before of predecessors.get(block) ?? []) leadsToEnd.add(before);
  const live = order.filter((block) => leadsToEnd.has(block));
  const positions = new Map(live.map((block, position) => [block, position]));
  const unavoidable = new Set<number>();
  let reach = 0;
  live.forEach((block, position) => {
    if (reach <= position) unavoidable.add(block);
    if (isEnd(block)) reach = live.length;
    for (const next of graph.successors(block)) reach = Math.max(reach, positions.get(next) ?? 0);
  });
  return { order, unavoidable, isEnd };
}

/** Whether every path passes at least one of some blocks. */
export function isUnavoidable(graph: BlockGraph, { order, isEnd }: Paths, blocks: ReadonlySet<number>): boolean {
  const members = new Set(order);
  const around = reversePostorder(graph, order[0], (block) => members.has(block) && !blocks.has(block));
  return blocks.has(order[0]) || !around.some(isEnd);
}

/** From the header to a latch, through nested loops too. */
export const iterationPaths = memoPerObject((loop: MachineLoop): Paths => {
  const graph = loop.function.file.blocks;
  const members = new Set(loop.blocks.flatMap((range) => graph.within(range)));
  const latches = new Set(loop.latches.map((instruction) => graph.at(instruction)));
  const order = reversePostorder(graph, graph.at(loop.header), (block) => members.has(block));
  return pathsOf(graph, order, (block) => latches.has(block));
});

/** A function's blocks in the order in which they can run. */
export const blockOrder = memoPerObject(({ file: { blocks }, start }: MachineFunction): number[] =>
  reversePostorder(blocks, blocks.at(start), () => true),
);

/** From the entry to a return or a tail call. */
export const functionPaths = memoPerObject((code: MachineFunction): Paths => {
  const { blocks: graph, instructions } = code.file;
  const tailCalls = new Set(code.calls.filter((call) => call.isTail && call.returns).map((call) => call.instruction));
  const isEnd = (block: number): boolean =>
    instructions.flow(graph.end(block) - 1) === 'return' || tailCalls.has(graph.end(block) - 1);
  return pathsOf(graph, blockOrder(code), isEnd);
});
