import type { RemarkSet } from '../model/build.ts';
import {
  type ArgumentId,
  type ArgumentListId,
  type LocationId,
  NO_ARGUMENTS,
  NO_LOCATION,
  type Row,
} from '../model/ids.ts';
import type { Pools } from '../model/pools.ts';
import type { RecordedPosition, Remark, RemarkArgument } from '../model/remark.ts';
import type { Position, SourceFile } from '../model/source-file.ts';

export function sourceAt({ remarks, sources }: RemarkSet, location: LocationId): SourceFile | undefined {
  return location === NO_LOCATION ? undefined : sources.get(remarks.pools.pathAt(location));
}

/** A location as users know it, relative to the source root. */
export function positionOf(set: RemarkSet, location: LocationId): Position | null {
  const { pools } = set.remarks;
  const source = sourceAt(set, location);
  return source ? { file: source.name, line: pools.lineAt(location), column: pools.columnAt(location) } : null;
}

export function recordedPosition(pools: Pools, location: LocationId): RecordedPosition {
  if (location === NO_LOCATION) return { file: null, line: null, column: null };
  const file = pools.text(pools.recordedName(pools.fileAt(location)));
  return { file, line: pools.lineAt(location), column: pools.columnAt(location) };
}

/** `file:line:column`, without the parts that are absent or 0. */
export function formatPosition({ file, line, column }: RecordedPosition): string {
  return `${file ?? '<unknown>'}${line ? `:${line}` : ''}${line && column ? `:${column}` : ''}`;
}

export function describeArgument(pools: Pools, argument: ArgumentId): RemarkArgument {
  return {
    key: pools.text(pools.argumentKey(argument)),
    value: pools.text(pools.argumentValue(argument)),
    ...recordedPosition(pools, pools.argumentLocation(argument)),
  };
}

const describeArguments = (pools: Pools, list: ArgumentListId): RemarkArgument[] =>
  Array.from(pools.argumentsIn(list), (argument) => describeArgument(pools, argument));

/** The compiler's message: the arguments' values, joined. `rename` can demangle the names in it. */
export function messageOf(pools: Pools, list: ArgumentListId, rename?: (value: string) => string): string {
  const { items, offsets } = pools.argumentLists;
  let message = '';
  for (let at = offsets[list]; at < offsets[list + 1]; at++) {
    const value = pools.text(pools.argumentValue(items[at] as ArgumentId));
    message += rename ? rename(value) : value;
  }
  return message;
}

/** A remark without its lists of arguments, and without the mark of a diff. */
export function describeScalars(
  { remarks, demangle }: RemarkSet,
  row: Row,
): Omit<Remark, 'args' | 'inlining' | 'added'> {
  const { pools } = remarks;
  const type = remarks.type(row);
  const symbol = pools.text(remarks.function(row));
  const { file, line, column } = recordedPosition(pools, remarks.location(row));
  return {
    kind: pools.kindOf(type),
    pass: pools.text(pools.passOf(type)),
    name: pools.text(pools.nameOf(type)),
    function: symbol,
    demangled: demangle(symbol),
    file,
    line,
    column,
    hotness: pools.exactHotness(remarks.hotness(row)),
    message: messageOf(pools, remarks.arguments(row)),
    count: remarks.count(row),
  };
}

export function describeRemark(set: RemarkSet, row: Row): Remark {
  const { remarks } = set;
  const { pools } = remarks;
  const remark: Remark = { ...describeScalars(set, row), args: describeArguments(pools, remarks.arguments(row)) };
  const change = pools.changeOf(remarks.type(row));
  if (remarks.inlining(row) !== NO_ARGUMENTS) remark.inlining = describeArguments(pools, remarks.inlining(row));
  if (change) remark.added = change === 'added';
  return remark;
}
