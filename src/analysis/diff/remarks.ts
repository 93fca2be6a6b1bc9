import type { RemarkSet } from '../../model/build.ts';
import type { ArgumentId, ArgumentListId, Ids, Row, StringId, TypeId } from '../../model/ids.ts';
import { grown } from '../../model/int-list.ts';
import { ListTable } from '../../model/list-table.ts';
import { memoById } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { PoolCopier } from '../../model/pool-copier.ts';
import type { Change } from '../../model/remark.ts';
import { RemarkTable } from '../../model/remark-table.ts';
import { StringTable } from '../../model/string-table.ts';
import { isMangled } from '../demangle.ts';
import { align } from './align.ts';
import { symbolKey } from './names.ts';
import { Pairing } from './pairing.ts';

/** Arguments that repeat a position, and so change with every shifted line. */
const POSITION_KEYS = /^(Line|Column|Disc|DebugLoc|Location|DataLoc)$/;
/** A position in a message, as GCC and LLVM's stack layout write them. */
const POSITION_IN_TEXT = /\S+\.\w+:\d+(:\d+)?/g;

export interface RemarkRows {
  set: RemarkSet;
  rows: Ids<Row>;
}

interface Keyed {
  row: Row;
  /** Equal on both sides for the same function, and for remarks that say the same. */
  symbol: number;
  saying: number;
  line: number;
  column: number;
}

/** Numbers functions, and what remarks say, alike for every build that it is given. */
function keyMaker(): (side: RemarkRows) => Keyed[] {
  const texts = new StringTable();
  const sayings = new ListTable<number, Int32Array>({ items: new Int32Array(0), offsets: new Int32Array(2) });
  let scratch: Int32Array = new Int32Array(64);
  return ({ set: { remarks, demangle }, rows }) => {
    const { pools } = remarks;
    const text = memoById((id: StringId) => {
      const value = pools.text(id);
      if (isMangled(value)) return texts.intern(symbolKey(value, demangle));
      return texts.intern(value.includes(':') && value.length < 1000 ? value.replace(POSITION_IN_TEXT, '') : value);
    });
    const type = memoById((id: TypeId) =>
      texts.intern(`${pools.kindOf(id)} ${pools.text(pools.passOf(id))} ${pools.text(pools.nameOf(id))}`),
    );
    const isPosition = memoById((key: StringId) => POSITION_KEYS.test(pools.text(key)));
    const message = memoById((list: ArgumentListId) => {
      const { items, offsets } = pools.argumentLists;
      if (offsets[list + 1] - offsets[list] > scratch.length)
        scratch = grown(scratch, offsets[list + 1] - offsets[list]);
      let length = 0;
      for (let at = offsets[list]; at < offsets[list + 1]; at++) {
        const argument = items[at] as ArgumentId;
        if (!isPosition(pools.argumentKey(argument))) scratch[length++] = text(pools.argumentValue(argument));
      }
      return sayings.internRange(scratch, 0, length);
    });
    return Array.from(rows, (row) => ({
      row,
      symbol: text(remarks.function(row)),
      saying: message(remarks.arguments(row)) * 2 ** 26 + type(remarks.type(row)),
      line: pools.lineAt(remarks.location(row)),
      column: pools.columnAt(remarks.location(row)),
    }));
  };
}

/** Where a function has more or fewer remarks that say the same, their places tell which ones came or went. */
function matchInFunction(before: Keyed[], after: Keyed[]): Pairing<Keyed> {
  const saying = (remark: Keyed): number => remark.saying;
  const byCount = new Pairing(before, after).byKey(saying);
  if (byCount.before.length + byCount.after.length === 0) return byCount;
  for (const remarks of [before, after])
    remarks.sort((a, b) => a.line - b.line || a.column - b.column || a.saying - b.saying);
  const likeness = (a: Keyed, b: Keyed): number => Number(a.column === b.column) + Number(a.line === b.line) / 10;
  return new Pairing(before, after)
    .add(align(before, after, { kindOf: saying, lineOf: (remark) => remark.line, likeness }))
    .byKey((remark) => `${remark.saying} ${remark.column}`)
    .byKey(saying);
}

/**
 * The remarks that only one build has, each marked as added or removed, function by function.
 * Two remarks are the same if one function says the same in both, wherever the lines have moved.
 */
export function diffRemarks(before: RemarkRows, after: RemarkRows): RemarkSet {
  const keysOf = keyMaker();
  const [old, now] = [before, after].map((side) => groupBy(keysOf(side), (remark) => remark.symbol));
  const remarks = new RemarkTable();
  const result: RemarkSet = { remarks, sources: new Map(), demangle: after.set.demangle };
  const [addRemoved, addAdded] = [marker(before.set, result, 'removed'), marker(after.set, result, 'added')];
  for (const symbol of new Set([...now.keys(), ...old.keys()])) {
    const single = matchInFunction(old.get(symbol) ?? [], now.get(symbol) ?? []);
    for (const { row } of single.before) addRemoved(row);
    for (const { row } of single.after) addAdded(row);
  }
  return result;
}

function marker({ remarks: from, sources }: RemarkSet, to: RemarkSet, change: Change): (row: Row) => void {
  const { pools } = to.remarks;
  const copier = new PoolCopier(from.pools, pools);
  for (const [path, source] of sources) to.sources.set(copier.string(path), source);
  return (row) => {
    const type = copier.type(from.type(row));
    to.remarks.add(
      pools.internType(pools.kindOf(type), pools.passOf(type), pools.nameOf(type), change),
      copier.string(from.function(row)),
      copier.location(from.location(row)),
      copier.argumentList(from.arguments(row)),
      copier.hotness(from.hotness(row)),
      copier.argumentList(from.inlining(row)),
      from.count(row),
      from.stages(row),
    );
  };
}
