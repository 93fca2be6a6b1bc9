import type { RemarkSet } from '../../model/build.ts';
import type { LocationId, StringId, TypeId } from '../../model/ids.ts';
import { type FrameId, type FrameTable, NO_FRAME } from '../../model/machine-code.ts';
import { memo, memoById } from '../../model/memo.ts';
import { ownershipOf } from '../ownership.ts';

/**
 * The linkage names of the function that a frame lies in. For an inlined function, line tables give only a plain
 * name; the inliner's remarks tell which of the user's functions went into that call.
 */
export function frameFunctions(set: RemarkSet, frames: FrameTable): (frame: FrameId) => StringId[] {
  const { remarks, demangle } = set;
  const { pools } = remarks;
  const { isUserLocation } = ownershipOf(set);
  const keyOf = (location: LocationId): string =>
    `${pools.pathAt(location)}:${pools.lineAt(location)}:${pools.columnAt(location)}`;
  const isInlining = memoById(
    (type: TypeId) => pools.kindOf(type) === 'passed' && pools.text(pools.passOf(type)) === 'inline',
  );
  const calleeKey = pools.strings.intern('Callee');
  const calleesAt = new Map<string, Map<StringId, LocationId>>();
  for (const row of remarks.rows().filter((row) => isInlining(remarks.type(row)) === 1)) {
    const callee = pools.findArgument(remarks.arguments(row), calleeKey);
    if (callee === null || !isUserLocation(pools.argumentLocation(callee))) continue;
    const key = keyOf(remarks.location(row));
    calleesAt.set(
      key,
      (calleesAt.get(key) ?? new Map()).set(pools.argumentValue(callee), pools.argumentLocation(callee)),
    );
  }

  return memo((frame: FrameId): StringId[] => {
    const [location, name, call] = [frames.location(frame), frames.function(frame), frames.caller(frame)];
    const callees = call !== NO_FRAME && isUserLocation(location) && calleesAt.get(keyOf(frames.location(call)));
    if (!callees) return [name];
    // One call in a library can take in many of the user's closures: this frame lies in the last that starts before it.
    const plainName = pools.text(name).replace(/(?<=.)<.*/, '');
    const before = [...callees].filter(
      ([symbol, start]) =>
        pools.pathAt(start) === pools.pathAt(location) &&
        pools.lineAt(start) <= pools.lineAt(location) &&
        demangle(pools.text(symbol)).includes(plainName),
    );
    const nearest = before.reduce((line, [, start]) => Math.max(line, pools.lineAt(start)), 0);
    return [
      ...new Set([name, ...before.flatMap(([symbol, start]) => (pools.lineAt(start) === nearest ? symbol : []))]),
    ];
  });
}
