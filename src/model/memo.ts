import { grown } from './int-list.ts';

/** Remembers what `compute` gave for each key. */
export function memo<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}

/** The same for an integer answer (or a yes and no) about small ids, at the cost of an array lookup. */
export function memoById<Id extends number>(compute: (id: Id) => number | boolean): (id: Id) => number {
  // Holds each answer plus one, so answers start from 0.
  let known: Int32Array = new Int32Array(64);
  return (id) => {
    if (id >= known.length) known = grown(known, id + 1);
    if (known[id] === 0) {
      const answer = Number(compute(id));
      known[id] = answer + 1;
    }
    return known[id] - 1;
  };
}

/** The same for any answer, about ids of which most are below `count` and most are asked about. */
export function memoInArray<Id extends number, Value>(count: number, compute: (id: Id) => Value): (id: Id) => Value {
  let known: (Value | undefined)[] | undefined;
  return (id) => {
    known ??= new Array(count);
    known[id] ??= compute(id);
    return known[id] as Value;
  };
}

/** Remembers one result per object, such as an analysis of a build, for as long as the object lives. */
export function memoPerObject<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}
