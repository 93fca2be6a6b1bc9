import { BlockGraph } from '../../model/block-graph.ts';
import { IntList } from '../../model/int-list.ts';
import type { CodeImage, MachineFunction } from '../../model/machine-code.ts';

/** What a reader knows of control flow, beyond the mnemonics. */
export interface Links {
  /** By jump or branch, where it leads within its function. */
  targets: Map<number, readonly number[]>;
  /** Instructions from which control does not run on, such as calls that never return. */
  deadEnds: Set<number>;
}

export function blockGraphOf({ instructions, functions }: CodeImage, { targets, deadEnds }: Links): BlockGraph {
  const isLeader = new Uint8Array(instructions.length + 1);
  isLeader[0] = isLeader[instructions.length] = 1;
  for (const { start, end } of functions) isLeader[start] = isLeader[end] = 1;
  for (const list of targets.values()) for (const target of list) isLeader[target] = 1;
  for (const instruction of deadEnds) isLeader[instruction + 1] = 1;
  const starts = new IntList();
  const blockAt = new Int32Array(isLeader.length);
  for (let at = 0; at < isLeader.length; at++) {
    const before = at > 0 ? instructions.flow(at - 1) : 'next';
    if (isLeader[at] || (before !== 'next' && before !== 'call')) starts.push(at);
    blockAt[at] = starts.length - 1;
  }

  const runsOn = (last: number): boolean => {
    const flow = instructions.flow(last);
    return (flow === 'next' || flow === 'call' || flow === 'branch') && !deadEnds.has(last);
  };

  /** The starts of the blocks that nothing is known to reach. Padding may lie before each. */
  function orphansOf({ start, end }: MachineFunction): number[] {
    const reached = new Set<number>();
    for (let at = start; at < end; at++) for (const target of targets.get(at) ?? []) reached.add(target);
    const orphans: number[] = [];
    for (let block = blockAt[start] + 1; block < blockAt[end]; block++) {
      let first = starts.at(block);
      if (runsOn(first - 1)) continue;
      while (first < end && !reached.has(first) && instructions.opcode(first).operation === 'nop') first++;
      if (first < end && !reached.has(first)) orphans.push(starts.at(block));
    }
    return orphans;
  }

  const [edgeStarts, edges] = [new IntList(), new IntList()];
  for (const code of functions) {
    let orphans: number[] | undefined;
    for (let block = blockAt[code.start]; block < blockAt[code.end]; block++) {
      while (edgeStarts.length <= block) edgeStarts.push(edges.length);
      const last = starts.at(block + 1) - 1;
      const next = last + 1 < code.end && runsOn(last) ? last + 1 : -1;
      if (next >= 0) edges.push(block + 1);
      let taken = targets.get(last);
      if (taken?.length === 0) taken = orphans ??= orphansOf(code);
      for (const target of (taken?.length ?? 0) > 1 ? new Set(taken) : (taken ?? [])) {
        if (target !== next && target >= code.start && target < code.end) edges.push(blockAt[target]);
      }
    }
  }
  while (edgeStarts.length < starts.length) edgeStarts.push(edges.length);
  const trimmed = ({ values, length }: IntList): Int32Array => values.slice(0, length);
  return new BlockGraph(trimmed(starts), trimmed(edgeStarts), trimmed(edges));
}
