import { costInWords } from '../../src/analysis/generics/fixes.ts';
import type { GenericsSection } from '../../src/model/report/generics-section.ts';
import type { Extension, LineAnnotation } from '../extension.ts';
import { href } from '../route.ts';
import { Badge } from '../ui/parts.tsx';
import { clipped } from '../ui/text.tsx';
import './generics.css';
import { GenericsView } from './generics-view.tsx';

/** One badge for a line, for its costliest generic: a macro or a closure can put many on one. */
export function annotateGenerics({ items }: GenericsSection, file: string): LineAnnotation[] {
  const byLine = new Map<number, number>();
  const weight = (id: number): number => (items[id].instructions ?? 0) + (items[id].kind === 'function' ? 0.5 : 0);
  items.forEach(({ file: home, line, generic }, id) => {
    if (home !== file || !line || !generic) return;
    const rival = byLine.get(line);
    if (rival === undefined || weight(id) > weight(rival)) byLine.set(line, id);
  });
  // One copy that was inlined is no news.
  return [...byLine]
    .filter(([, id]) => items[id].copies > 1 || items[id].instructions !== 0)
    .map(([line, id]) => ({
      line,
      badge: (
        <a class="badge-link" href={href('generics', { item: id })}>
          <Badge tone="info" title={clipped(items[id].name)}>
            {costInWords(items[id])}
          </Badge>
        </a>
      ),
    }));
}

export const generics: Extension<GenericsSection> = { View: GenericsView };
