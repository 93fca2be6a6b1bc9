import type { ArgumentId, Row, StringId } from '../../model/ids.ts';
import { memoPerObject } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import { messageOf } from '../describe.ts';

export const NO_ARGUMENT = 0 as ArgumentId;

const KEYS = [
  'Callee',
  'Caller',
  'ClobberedBy',
  'Cost',
  'InterleaveCount',
  'NumFoldedReloads',
  'NumFoldedSpills',
  'NumInstructions',
  'NumReloads',
  'NumSpills',
  'NumStackBytes',
  'Reason',
  'Symbol',
  'Threshold',
  'UnrollCount',
  'VectorizationFactor',
] as const;
type Keys = Record<(typeof KEYS)[number], StringId>;

/** Reads remarks' arguments by the ids of their keys, which are its properties. */
export type Arguments = ArgumentReader & Keys;

class ArgumentReader {
  private readonly pools: Pools;
  /** By row. Each is asked for several times, and finding it is three cache misses. */
  private readonly callees: Int32Array;

  constructor(
    private readonly remarks: RemarkTable,
    private readonly keys: Keys,
  ) {
    this.pools = remarks.pools;
    this.callees = new Int32Array(remarks.length);
  }

  /** The argument with this key, after `skip` others with it. NO_ARGUMENT, which is empty, if there is none. */
  find(row: Row, key: StringId, skip = 0): ArgumentId {
    const { pools } = this;
    const { items, offsets } = pools.argumentLists;
    const list = this.remarks.arguments(row);
    for (let at = offsets[list], end = offsets[list + 1], left = skip; at < end; at++) {
      if (pools.argumentKey(items[at] as ArgumentId) === key && left-- === 0) return items[at] as ArgumentId;
    }
    return NO_ARGUMENT;
  }

  text(row: Row, key: StringId): string {
    return this.pools.text(this.pools.argumentValue(this.find(row, key)));
  }

  /** The whole number that an argument starts with; NaN if there is none. */
  number(row: Row, key: StringId): number {
    const { items, offsets } = this.pools.strings;
    const value = this.pools.argumentValue(this.find(row, key));
    const end = offsets[value + 1];
    const start = items[offsets[value]] === 45 ? offsets[value] + 1 : offsets[value];
    let number = 0;
    let at = start;
    for (; at < end && items[at] >= 48 && items[at] <= 57; at++) number = number * 10 + items[at] - 48;
    return at === start ? Number.NaN : start > offsets[value] ? -number : number;
  }

  /** GCC writes "callee into caller" for a success, but "caller -> callee" for a miss. */
  callee(row: Row, isInlined: boolean): ArgumentId {
    this.callees[row] ||= this.find(row, this.keys.Callee) || this.find(row, this.keys.Symbol, isInlined ? 0 : 1);
    return this.callees[row] as ArgumentId;
  }

  caller(row: Row, isInlined: boolean): ArgumentId {
    return this.find(row, this.keys.Caller) || this.find(row, this.keys.Symbol, isInlined ? 1 : 0);
  }
}

export const argumentsOf = memoPerObject((remarks: RemarkTable): Arguments => {
  const keys = Object.fromEntries(KEYS.map((key) => [key, remarks.pools.strings.intern(key)])) as Keys;
  return Object.assign(new ArgumentReader(remarks, keys), keys);
});

/** A remark as the compiler gave it. Only GCC's, and a few of LLVM's, need the text to be told apart. */
export interface RemarkWords {
  pass: string;
  name: string;
  text: string;
}

/** GCC's records are named after the function in GCC that wrote them, which LLVM's capitals set apart. */
export const isFromGcc = ({ pass, name }: Omit<RemarkWords, 'text'>): boolean =>
  /^(vect|einline|cunrolli?|ldist)$/.test(pass) || (pass === 'inline' && !/^[A-Z]/.test(name));

export function wordsOf(remarks: RemarkTable, row: Row, rename?: (value: string) => string): RemarkWords {
  const { pools } = remarks;
  const type = remarks.type(row);
  return {
    pass: pools.text(pools.passOf(type)),
    name: pools.text(pools.nameOf(type)),
    text: messageOf(pools, remarks.arguments(row), rename),
  };
}

/** For a key that is not among the reader's own. NaN if the remark has no such argument. */
export const numberArgument = (remarks: RemarkTable, row: Row, key: string): number =>
  argumentsOf(remarks).number(row, remarks.pools.strings.intern(key));
