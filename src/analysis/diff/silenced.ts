import type { Row, StringId } from '../../model/ids.ts';
import { groupBy } from '../../model/multimap.ts';
import { sourceAt } from '../describe.ts';
import { ownershipOf } from '../ownership.ts';
import { type FindingRecord, newRecord } from '../topics/finding-record.ts';
import { baseName, scopeName, standardName } from './names.ts';
import type { Side } from './side.ts';
import { type Site, standingOf } from './site.ts';

const kindIn = (site: Site): string => standardName(`${site.scope}\0${site.topic}\0${site.subject}`);

/**
 * A success that has no finding any more was either deleted, or is no longer looked at by the optimizer, as under
 * `optnone` or -O0. It is the latter if its function is still compiled, still spells out such a loop or call, and has
 * no finding on any. Gives those a record with the verdict `unknown`.
 */
export function silencedSites(gone: Site[], { set }: Side, sites: Site[]): Map<Site, FindingRecord> {
  const silenced = new Map<Site, FindingRecord>();
  const successes = gone.filter((site) => standingOf(site.verdict) > 0);
  if (successes.length === 0) return silenced;
  const heard = new Set(sites.map(kindIn));
  const { remarks, demangle } = set;
  const { pools } = remarks;
  const { definitionOf } = ownershipOf(set);
  const symbols = new Set<StringId>();
  for (let row = 0 as Row; row < remarks.length; row++) symbols.add(remarks.function(row));
  const functions = groupBy(symbols, (symbol) => scopeName(pools.text(symbol), demangle));

  for (const [kind, lost] of groupBy(successes, kindIn)) {
    const [{ scope, topic, subject, file }] = lost;
    const isHome = (symbol: StringId): boolean =>
      baseName(sourceAt(set, definitionOf(symbol))?.name ?? '/') === baseName(file);
    const symbol = heard.has(kind) ? undefined : functions.get(scope)?.find(isHome);
    // Machine code would show a loop or a call that is left, whatever the optimizer says.
    if (symbol === undefined || set.code?.functionsNamed(symbol).length) continue;
    const definition = definitionOf(symbol);
    const source = sourceAt(set, definition);
    const written = source && set.sourceIndex(source)?.functionAt(pools.lineAt(definition), 0);
    if (!written) continue;
    const name = /(?<=^|::)\w+$/.exec(subject)?.[0];
    const found = topic === 'loop' ? written.loops : written.calls.filter(({ callee }) => callee === name);
    for (const [i, { line, column }] of found.slice(0, lost.length).entries()) {
      const record = newRecord(topic, 'unknown', pools.internLocation(pools.fileAt(definition), line, column), symbol);
      silenced.set(lost[i], { ...record, definition, callee: pools.strings.intern(subject) });
    }
  }
  return silenced;
}
