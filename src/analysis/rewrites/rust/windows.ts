import { operand, summand, swap } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import { inLockstep, isChanged, lastWord, longEnough, type Walk } from '../rust-semantics/lockstep.ts';
import {
  type Indexed,
  indexedIn,
  overRange,
  type RangeLoop,
  type RustLoop,
  subscriptOf,
} from '../rust-semantics/rust-loop.ts';
import { integerValue } from '../syntax.ts';

/** `a[i - 1]`, `a[i]` and `a[i + 1]` are the elements of one window, whose length the compiler knows. */
export const windows: Rewrite<RustLoop> = {
  id: 'windows',
  title: 'Take the neighbours from `windows`',
  propose(site) {
    const range = overRange(site);
    const walks = range ? indexedIn(range).flatMap((sequence) => windowWalk(range, sequence) ?? []) : [];
    return range && walks.length > 0 ? inLockstep(range, walks) : null;
  },
};

function windowWalk(range: RangeLoop, sequence: Indexed): Walk | null {
  const { index, first, bound } = range;
  const { base, accesses, isOnlyIndexed } = sequence;
  const offsets = accesses.map((node) => {
    const match = new RegExp(`^${index}([+-]\\d+)?$`).exec(subscriptOf(node).key);
    return match ? Number(match[1] ?? 0) : Number.NaN;
  });
  const [low, high] = [Math.min(...offsets), Math.max(...offsets)];
  if (!isOnlyIndexed || !(low < high) || high < 0 || integerValue(first) !== -low) return null;
  precondition(!isChanged(range, sequence), `the loop writes to ${quote(base)}, and windows cannot`);
  const length = `${base.key}.len()`;
  const isAllOfIt = bound.key === (high === 0 ? length : `${length}.saturating_sub(${high})`);
  const isShort = bound.key === `${length}-${high}`;
  const count = high === 0 ? bound.text : `${summand(bound)} + ${high}`;
  const end = range.naming.length > 0 ? `${range.count}${high === 0 ? '' : ` + ${high}`}` : count;
  return {
    base,
    iterator: `${operand(base)}${isAllOfIt || isShort ? '' : `[..${end}]`}.windows(${high - low + 1})`,
    names: ['window', `${lastWord(base)}_window`],
    byValue: false,
    swaps: (name) => accesses.map((node, i) => swap(node, `${name}[${offsets[i] - low}]`)),
    assumes: isAllOfIt ? [] : [longEnough(base, isShort ? String(high) : count)],
  };
}
