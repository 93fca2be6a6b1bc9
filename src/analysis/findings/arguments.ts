import type { ArgumentId, Row } from '../../model/ids.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import type { RemarkWords } from '../advice/causes.ts';
import { messageOf } from '../describe.ts';

const keysOf = memoPerObject((pools: Pools) => memo((key: string) => pools.strings.intern(key)));

export const argumentOf = (remarks: RemarkTable, row: Row, key: string): ArgumentId | null =>
  remarks.pools.findArgument(remarks.arguments(row), keysOf(remarks.pools)(key));

export function textArgument(remarks: RemarkTable, row: Row, key: string): string | null {
  const argument = argumentOf(remarks, row, key);
  return argument === null ? null : remarks.pools.text(remarks.pools.argumentValue(argument));
}

/** NaN if the remark has no such argument. */
export const numberArgument = (remarks: RemarkTable, row: Row, key: string): number =>
  Number(textArgument(remarks, row, key) ?? Number.NaN);

export function wordsOf(remarks: RemarkTable, row: Row, rename?: (value: string) => string): RemarkWords {
  const { pools } = remarks;
  const type = remarks.type(row);
  return {
    pass: pools.text(pools.passOf(type)),
    name: pools.text(pools.nameOf(type)),
    text: messageOf(pools, remarks.arguments(row), rename),
  };
}
