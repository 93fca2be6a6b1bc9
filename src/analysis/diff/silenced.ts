import type { Row, StringId } from '../../model/ids.ts';
import { groupBy } from '../../model/multimap.ts';
import { sourceAt } from '../describe.ts';
import { type FindingRecord, newRecord } from '../findings/record.ts';
import { ownershipOf } from '../ownership.ts';
import { baseName, scopeName } from './names.ts';
import { codeReader, type Side } from './side.ts';
import { type Site, standingOf } from './site.ts';
import { LOOP_KEYWORD } from './source-code.ts';

const kindIn = (site: Site): string => `${site.scope}\0${site.topic}\0${site.subject}`;

/**
 * A success that has no finding any more was either deleted, or is no longer looked at by the optimizer, as under
 * `optnone` or -O0. It is the latter if its function is still compiled, still spells out such a loop or call, and has
 * no finding on any. Gives those a record with the verdict `unknown`.
 */
export function silencedSites(gone: Site[], now: Side, sites: Site[]): Map<Site, FindingRecord> {
  const silenced = new Map<Site, FindingRecord>();
  const successes = gone.filter((site) => standingOf(site.verdict) > 0);
  if (successes.length === 0) return silenced;
  const heard = new Set(sites.map(kindIn));
  const { remarks, demangle } = now.set;
  const { pools } = remarks;
  const { definitionOf } = ownershipOf(now.set);
  const symbols = new Set<StringId>();
  for (let row = 0 as Row; row < remarks.length; row++) symbols.add(remarks.function(row));
  const functions = groupBy(symbols, (symbol) => scopeName(pools.text(symbol), demangle));
  const read = codeReader(now);

  for (const [kind, lost] of groupBy(successes, kindIn)) {
    const [{ scope, topic, subject, file }] = lost;
    const homes = heard.has(kind) ? [] : (functions.get(scope) ?? []);
    const isHome = (symbol: StringId): boolean =>
      baseName(sourceAt(now.set, definitionOf(symbol))?.name ?? '/') === baseName(file);
    const [symbol] = homes.filter(isHome);
    if (symbol === undefined) continue;
    const definition = definitionOf(symbol);
    const source = read(sourceAt(now.set, definition)?.name ?? '');
    const callee = /(?<=^|::)\w+$/.exec(subject)?.[0];
    if (!source || (topic === 'call' && !callee)) continue;
    const { headerEnd, end } = source.statementAt(source.startOf(pools.lineAt(definition)), Infinity);
    // `do { … } while (0)` is no loop.
    const body = source.code
      .slice(headerEnd, end)
      .replace(/\bdo\b|\bwhile\s*\(\s*(0|false)\s*\)/g, (text) => ' '.repeat(text.length));
    const found = [...body.matchAll(new RegExp(topic === 'loop' ? LOOP_KEYWORD : `\\b${callee}\\s*\\(`, 'g'))];
    for (const [i, { index }] of found.slice(0, lost.length).entries()) {
      const line = source.lineAt(headerEnd + index);
      const column = headerEnd + index - source.startOf(line) + 1;
      const record = newRecord(topic, 'unknown', pools.internLocation(pools.fileAt(definition), line, column), symbol);
      silenced.set(lost[i], { ...record, definition, callee: pools.strings.intern(subject) });
    }
  }
  return silenced;
}
