import { groupBy } from '../../model/multimap.ts';
import { countUpTo } from '../../model/sorted.ts';
import type { Scope } from './scopes.ts';
import type { Site } from './site.ts';

export interface NewPlace {
  file: string;
  line: number;
  /** Whether the next function has moved just as far, so that no line between the two has come or gone. */
  isFirm: boolean;
}

/**
 * Where an old site's line is now, going by how far the function defined above it has moved. This does not depend on
 * the function that a site is ascribed to, which without assembly can differ from one compiler to the next.
 */
export function lineMap(scopes: Map<Scope, Scope>): (site: Site) => NewPlace | null {
  const landmarks = [...scopes]
    .flatMap(([old, now]) =>
      old.line && now.line ? { from: old.sites[0].file, line: old.line, to: now.file, shift: now.line - old.line } : [],
    )
    .sort((a, b) => a.line - b.line);
  const byFile = groupBy(landmarks, ({ from }) => from);
  const lines = new Map([...byFile].map(([file, own]) => [file, own.map(({ line }) => line)]));
  return ({ file, line }) => {
    const own = byFile.get(file);
    if (!own || line === null) return null;
    const next = countUpTo(lines.get(file) ?? [], line);
    if (next === 0) return null;
    const [above, below] = [own[next - 1], own.at(next)];
    return { file: above.to, line: line + above.shift, isFirm: below?.shift === above.shift && below.to === above.to };
  };
}
