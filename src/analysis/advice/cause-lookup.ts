import type { Row, TypeId } from '../../model/ids.ts';
import { memoPerObject } from '../../model/memo.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import { argumentsOf, isFromGcc, wordsOf } from '../remarks/arguments.ts';
import type { Cause } from './catalogue.ts';
import { causeOf, causesNamed } from './causes.ts';

/** Finds the catalogue's cause for a remark, making its text only if no remark like it was seen before. */
export const causeLookup = memoPerObject((remarks: RemarkTable): ((row: Row) => Cause | null) => {
  const args = argumentsOf(remarks);
  const lookups: ((row: Row) => Cause | null)[] = [];

  /** Of a clobbered load, only the kind of instruction that clobbers it tells the causes apart. */
  function textKey(row: Row): number {
    const clobber = args.find(row, args.ClobberedBy);
    return clobber ? -2 * remarks.pools.argumentValue(clobber) - 1 : -2 * remarks.arguments(row);
  }

  function lookupFor(example: Row): (row: Row) => Cause | null {
    const words = wordsOf(remarks, example);
    const isByText = isFromGcc(words);
    if (!isByText && !causesNamed(words.name).some(({ message }) => message)) {
      const cause = causeOf(words);
      return () => cause;
    }
    const known = new Map<number, Cause | null>();
    return (row) => {
      const key = isByText ? remarks.arguments(row) : args.find(row, args.Reason) || textKey(row);
      if (!known.has(key)) known.set(key, causeOf(wordsOf(remarks, row)));
      return known.get(key) ?? null;
    };
  }

  return (row) => {
    const type: TypeId = remarks.type(row);
    lookups[type] ??= lookupFor(row);
    return lookups[type](row);
  };
});
