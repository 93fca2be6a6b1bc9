import type { LineKey, SiteKey } from '../../model/hot-spots.ts';
import type { LocationId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { sourceAt } from '../describe.ts';
import type { Evidence } from '../program/evidence.ts';
import type { FindingRecord } from '../topics/finding-record.ts';

/** Names findings by their code rather than their lines, and finds them again in an edited program. */
export class SiteKeys {
  private readonly scopes: Map<string, FindingRecord[]>;

  constructor(
    private readonly evidence: Evidence,
    records: readonly FindingRecord[],
  ) {
    this.scopes = groupBy(
      records.filter(({ isUser }) => isUser),
      (record) => this.scopeOf(record),
    );
  }

  keyOf(record: FindingRecord): SiteKey {
    const [scope, family] = [this.scopeOf(record), this.familyOf(record)];
    const members = this.familiesIn(scope).get(family) ?? [record];
    return { scope, family, fingerprints: members.map(this.fingerprintOf), position: members.indexOf(record) };
  }

  find({ scope, family, fingerprints, position }: SiteKey): FindingRecord | null {
    const own = fingerprints[position];
    const isSame = (record: FindingRecord): boolean => this.fingerprintOf(record) === own;
    const members = this.familiesIn(scope).get(family) ?? [];
    const twins = fingerprints.slice(0, position).filter((each) => each === own).length;
    const unchanged = members.filter(isSame)[twins];
    if (unchanged) return unchanged;
    // Its function may have been renamed, or it may have moved to another.
    const moved = scope.startsWith('loop') ? (this.scopes.get(scope) ?? []).filter(isSame) : [];
    if (moved.length === 1 && twins === 0) return moved[0];
    // It was edited: it is among the members that are new, in the place that it had among those that are gone.
    const present = new Set(members.map(this.fingerprintOf));
    const gone = [...fingerprints.keys()].filter((i) => i === position || !present.has(fingerprints[i]));
    const added = members.filter((record) => !fingerprints.includes(this.fingerprintOf(record)));
    return gone.length <= added.length ? added[gone.indexOf(position)] : null;
  }

  private scopeOf({ topic, location }: FindingRecord): string {
    return `${topic} ${sourceAt(this.evidence.build, location)?.name}`;
  }

  private familyOf({ topic, symbol, callee }: FindingRecord): string {
    const { functions } = this.evidence;
    return `${functions.paths.hash(symbol)} ${topic === 'call' ? functions.plainName(callee) : ''}`;
  }

  private readonly familiesIn = memo((scope: string): Map<string, FindingRecord[]> => {
    const { pools } = this.evidence;
    const inOrder = (this.scopes.get(scope) ?? []).toSorted(
      ({ location: a }, { location: b }) => pools.lineAt(a) - pools.lineAt(b) || pools.columnAt(a) - pools.columnAt(b),
    );
    return groupBy(inOrder, (record) => this.familyOf(record));
  });

  private readonly fingerprintOf = memo(
    ({ site, location }: FindingRecord): string =>
      (site?.kind === 'loop' && site.source?.fingerprint) || this.evidence.syntax.lineAt(location).replace(/\s+/g, ''),
  );
}

export function lineKeyOf({ syntax, pools }: Evidence, location: LocationId): LineKey | null {
  const around = syntax.functionAt(location);
  return (
    around && {
      function: around.name,
      fingerprint: around.fingerprint,
      offset: pools.lineAt(location) - around.range.line,
    }
  );
}

/** The line as it is now or, in a function that was edited, that function's first. */
export function lineOfKey({ build }: Evidence, file: string | null, key: LineKey | null): number | null {
  const source = [...build.sources.values()].find(({ name }) => name === file);
  const functions = (key && source && build.sourceIndex(source)?.functions) || [];
  const named = functions.filter(({ name }) => name === key?.function);
  const same = named.find(({ fingerprint }) => fingerprint === key?.fingerprint);
  return same && key ? Math.min(same.range.line + key.offset, same.range.endLine) : (named[0]?.range.line ?? null);
}
