import { memo } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { pairFiles } from './pairing.ts';
import { codeReader, type Side } from './side.ts';
import { normalizeCode } from './similarity.ts';
import type { CodeOf, Site } from './site.ts';
import type { SourceCode } from './source-code.ts';

/** The share of a file's positions that must fall on the start of a token for its text to be the compiled one. */
const LEAST_FIT = 0.95;

function fits(source: SourceCode, sites: Site[]): boolean {
  const placed = sites.filter(({ line, column }) => line !== null && column > 0);
  const hits = placed.filter(({ line, column }) => {
    const at = source.startOf(line ?? 0) + column - 1;
    return (
      at < source.startOf((line ?? 0) + 1) && /^(?!\w\w).?\S$/s.test(source.code.slice(Math.max(at - 1, 0), at + 1))
    );
  });
  return hits.length >= LEAST_FIT * placed.length;
}

/**
 * Reads the code of the sites of both builds. Outside a capture, a text counts only if it fits the positions and
 * differs from the other side's: if both names lead to one file, it has been edited since one of the builds, or says
 * nothing that the positions do not.
 */
export function siteCode(sides: [Side, Side], sites: [Site[], Site[]]): CodeOf {
  const byFile = sites.map((own) => groupBy(own, (site) => site.file));
  const files = pairFiles(byFile[0].keys(), byFile[1].keys());
  const partners = [files, new Map([...files].map(([old, now]) => [now, old]))];
  const readers = sides.map((side, n) => {
    const read = codeReader(side);
    return memo((file: string): SourceCode | null => {
      if (side.isCapture) return read(file);
      const partner = partners[n].get(file);
      if (partner !== undefined && sides[1 - n].textOf(partner) === side.textOf(file)) return null;
      const source = read(file);
      return source && fits(source, byFile[n].get(file) ?? []) ? source : null;
    });
  });
  const old = new Set(sites[0]);
  return (site) => {
    const source = site.line === null ? null : readers[old.has(site) ? 0 : 1](site.file);
    if (!source || site.line === null) return null;
    return normalizeCode(site.topic === 'loop' ? source.loopAt(site.line, site.column) : source.codeOn(site.line));
  };
}
