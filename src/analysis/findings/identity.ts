import { TOPICS } from '../../model/finding.ts';
import { Chains, END } from '../../model/groups.ts';
import { mix } from '../../model/hash-index.ts';
import type { FileId, LocationId } from '../../model/ids.ts';
import { memoPerObject } from '../../model/memo.ts';
import type { Evidence } from '../program/evidence.ts';
import { hashText } from '../symbols/symbol-path.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { compareText } from '../words.ts';

/** Gives the hash of a position's file. Only findings with the same one bear on each other's ids. */
export const idScopes = memoPerObject(({ pools, build }: Evidence): ((location: LocationId) => number) => {
  const hashes = Int32Array.from({ length: pools.files.length }, (_, file) => {
    const source = build.sources.get(pools.pathOf(file as FileId));
    // Where a library is installed differs from machine to machine.
    return hashText(source?.owner === 'user' ? source.name : (source?.name.split(/[\\/]/).pop() ?? ''));
  });
  return (location) => hashes[pools.fileAt(location)];
});

/**
 * Gives each finding an id made of its topic, its file's name within the project, the stable names of its function and
 * callee, and its place among the findings that share all those.
 */
export function identify(evidence: Evidence, records: FindingRecord[]): void {
  const { pools } = evidence;
  const { paths } = evidence.functions;
  const scopeOf = idScopes(evidence);
  const families = new Chains(records.length);
  for (let i = 0; i < records.length; i++) {
    const record = records[i];
    const file = mix(scopeOf(record.location), TOPICS.indexOf(record.topic));
    const name = paths.hash(record.symbol);
    // Debug information, which is all that tells of rustc's own inlining, has only a callee's last name.
    const callee = record.topic === 'call' ? paths.lastNameHash(record.callee) : 0;
    record.idHigh = mix(mix(file, name), callee);
    record.idLow = mix(mix(mix(1, callee), name), file);
    families.add(record.idHigh, record.idLow, 0, i);
  }

  /** C++ overloads share a stable name. Ordering them by their symbols lets them change places in the file. */
  function compareOverloads(a: FindingRecord, b: FindingRecord): number {
    if (a.symbol === b.symbol || pools.lineAt(a.definition) === pools.lineAt(b.definition)) return 0;
    return evidence.languageAt(a.definition) === 'rust' ? 0 : compareText(pools.text(a.symbol), pools.text(b.symbol));
  }
  const inSourceOrder = (a: FindingRecord, b: FindingRecord): number =>
    compareOverloads(a, b) ||
    pools.lineAt(a.location) - pools.lineAt(b.location) ||
    pools.columnAt(a.location) - pools.columnAt(b.location) ||
    paths.hash(a.callee) - paths.hash(b.callee);
  for (let group = 0; group < families.count; group++) {
    const first = families.firsts[group];
    if (families.next[first] === END) continue;
    const family: FindingRecord[] = [];
    for (let i = first; i !== END; i = families.next[i]) family.push(records[i]);
    family.sort(inSourceOrder);
    for (let place = 1; place < family.length; place++) {
      family[place].idHigh = mix(family[place].idHigh, place);
      family[place].idLow = mix(family[place].idLow, place);
    }
  }
}
