import { operand, swap } from '../layout.ts';
import type { Rewrite } from '../rewrite.ts';
import { inLockstep, isChanged, lastWord, longEnough, type Walk } from '../rust-semantics/lockstep.ts';
import {
  type Indexed,
  indexedIn,
  overRange,
  type RangeLoop,
  type RustLoop,
  subscriptOf,
} from '../rust-semantics/rust-loop.ts';

/** `a[3 * i]`, `a[3 * i + 1]` and `a[3 * i + 2]` are the elements of one chunk, whose length the compiler knows. */
export const chunksExact: Rewrite<RustLoop> = {
  id: 'chunks-exact',
  title: 'Take the groups from `chunks_exact`',
  propose(site) {
    const range = overRange(site);
    const walks = range?.startsAtZero ? indexedIn(range).flatMap((sequence) => chunkWalk(range, sequence) ?? []) : [];
    return range && walks.length > 0 ? inLockstep(range, walks) : null;
  },
};

function chunkWalk(range: RangeLoop, sequence: Indexed): Walk | null {
  const { index, bound } = range;
  const { base, accesses, isOnlyIndexed } = sequence;
  const form = new RegExp(`^(?:(\\d+)\\*${index}|${index}\\*(\\d+))(?:\\+(\\d+))?$`);
  const parts = accesses.map((node) => form.exec(subscriptOf(node).key) ?? []);
  const [sizes, offsets] = [parts.map((part) => Number(part[1] ?? part[2])), parts.map((part) => Number(part[3] ?? 0))];
  const [size] = sizes;
  if (!isOnlyIndexed || !sizes.every((other, i) => other === size && offsets[i] < size)) return null;
  const isAllOfIt = bound.key === `${base.key}.len()/${size}`;
  const count = `${size} * ${operand(bound)}`;
  const end = range.naming.length > 0 ? `${size} * ${range.count}` : count;
  return {
    base,
    iterator: `${operand(base)}${isAllOfIt ? '' : `[..${end}]`}.chunks_exact${isChanged(range, sequence) ? '_mut' : ''}(${size})`,
    names: ['chunk', `${lastWord(base)}_chunk`],
    byValue: false,
    swaps: (name) => accesses.map((node, i) => swap(node, `${name}[${offsets[i]}]`)),
    assumes: isAllOfIt ? [] : [longEnough(base, count)],
  };
}
