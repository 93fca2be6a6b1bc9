import { TOPICS } from '../../model/finding.ts';
import { mix } from '../../model/hash-index.ts';
import type { StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { compareText } from '../words.ts';
import type { Context } from './context.ts';
import { Groups } from './groups.ts';
import type { FindingRecord } from './record.ts';

type Hash = readonly [high: number, low: number];

function hashText(text: string): Hash {
  let [high, low] = [1, 2];
  for (let i = 0; i < text.length; i++) {
    high = mix(high, text.charCodeAt(i));
    low = mix(low + 0x51ed27, text.charCodeAt(i));
  }
  return [high, low];
}

/**
 * Gives each finding an id made of its topic, its file's name within the project, the stable names of its function and
 * callee, and its place among the findings that share all those.
 */
export function identify(context: Context, records: FindingRecord[]): void {
  const { pools, functions, build } = context;
  const fileHash = memo((path: StringId) => {
    const source = build.sources.get(path);
    // Where a library is installed differs from machine to machine.
    return hashText(source?.owner === 'user' ? source.name : (source?.name.split(/[\\/]/).pop() ?? ''));
  });
  const nameHash = memo((symbol: StringId) => hashText(functions.pathOf(symbol).join('::')));
  // Debug information, which is all that tells of rustc's own inlining, has only a callee's last name.
  const calleeHash = memo((symbol: StringId) => hashText(functions.pathOf(symbol).at(-1) ?? ''));

  const families = new Groups<FindingRecord>();
  for (const record of records) {
    const file = fileHash(pools.pathAt(record.location));
    const name = nameHash(record.symbol);
    const callee = calleeHash(record.topic === 'call' ? record.callee : (0 as StringId));
    const topic = TOPICS.indexOf(record.topic) + 1;
    record.idHigh = mix(mix(mix(topic, file[0]), name[0]), callee[0]);
    record.idLow = mix(mix(mix(topic, file[1]), name[1]), callee[1]);
    families.add(record.idHigh, record.idLow, 0, record);
  }

  /** C++ overloads share a stable name. Ordering them by their symbols lets them change places in the file. */
  function compareOverloads(a: FindingRecord, b: FindingRecord): number {
    if (a.symbol === b.symbol || pools.lineAt(a.definition) === pools.lineAt(b.definition)) return 0;
    const [first, second] = [pools.text(a.symbol), pools.text(b.symbol)];
    return /^_R|17h[\da-f]{16}E/.test(first) ? 0 : compareText(first, second);
  }
  const inSourceOrder = (a: FindingRecord, b: FindingRecord): number =>
    compareOverloads(a, b) ||
    pools.lineAt(a.location) - pools.lineAt(b.location) ||
    pools.columnAt(a.location) - pools.columnAt(b.location) ||
    nameHash(a.callee)[0] - nameHash(b.callee)[0];
  for (const family of families.all) {
    if (family.length === 1) continue;
    family.sort(inSourceOrder);
    for (let place = 1; place < family.length; place++) {
      family[place].idHigh = mix(family[place].idHigh, place);
      family[place].idLow = mix(family[place].idLow, place);
    }
  }
}
