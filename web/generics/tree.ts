// The treemap's hierarchy: crates, their modules, and items.
import { type HierarchyRectangularNode, hierarchy, treemapSquarify } from 'd3-hierarchy';
import type { Measure } from '../../src/analysis/generics/measures.ts';
import { crateLabel } from '../../src/analysis/generics/ranking.ts';
import type { ReportedItem } from '../../src/model/report/generics-section.ts';

interface Part {
  label: string;
  /** A group's path, to zoom to. */
  path: string;
  cost: number;
  /** The cost of the generics in it, at any depth. */
  genericCost: number;
  item?: ReportedItem;
  children?: Map<unknown, Part>;
}

export type Tile = HierarchyRectangularNode<Part>;

export const HEADER_HEIGHT = 16;
const PADDING = 2;
/** A group with less room than this is drawn as one box. */
const MIN_GROUP_SIDE = 34;
const MIN_AREA = 12;

const placeOf = (item: ReportedItem): string[] => [crateLabel(item), ...item.module.split('::').slice(1)];

export const isWithin = (item: ReportedItem, path: string): boolean =>
  `${placeOf(item).join('::')}::`.startsWith(`${path}::`);

/** `items` all lie under the first `depth` segments of their places. `remainder` is what belongs to no item. */
export function buildTree(items: readonly ReportedItem[], depth: number, measure: Measure, remainder: number): Tile {
  const root: Part = { label: '', path: '', cost: 0, genericCost: 0, children: new Map() };
  for (const item of items) {
    const cost = item[measure];
    if (!cost) continue;
    const place = placeOf(item);
    const genericCost = item.generic ? cost : 0;
    let group = root;
    for (let level = depth; level < place.length; level++) {
      const label = place[level];
      let inner = group.children?.get(label);
      if (!inner) {
        inner = { label, path: place.slice(0, level + 1).join('::'), cost: 0, genericCost: 0, children: new Map() };
        group.children?.set(label, inner);
      }
      inner.genericCost += genericCost;
      group = inner;
    }
    group.children?.set(item, { label: item.name, path: place.join('::'), cost, genericCost, item });
  }
  if (remainder > 0) root.children?.set(null, { label: '(in no item)', path: '', cost: remainder, genericCost: 0 });
  return hierarchy(root, (part) => part.children && Array.from(part.children.values(), foldChain))
    .sum(({ cost }) => cost)
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0)) as Tile;
}

/** A module that holds just one module is drawn with it, as `a::b`. */
function foldChain(part: Part): Part {
  const only = part.children?.size === 1 ? part.children.values().next().value : undefined;
  return only?.children ? foldChain({ ...only, label: `${part.label}::${only.label}` }) : part;
}

/** The boxes that are large enough to see, each before those inside it. Its cost follows the area, not the items. */
export function layOut(root: Tile, width: number, height: number): Tile[] {
  const visible: Tile[] = [];
  function fill(group: Tile, x0: number, y0: number, x1: number, y1: number): void {
    treemapSquarify(group, x0, y0, x1, y1);
    for (const tile of group.children ?? []) {
      if ((tile.x1 - tile.x0) * (tile.y1 - tile.y0) < MIN_AREA) return;
      visible.push(tile);
      if (isOpen(tile)) fill(tile, tile.x0 + PADDING, tile.y0 + HEADER_HEIGHT, tile.x1 - PADDING, tile.y1 - PADDING);
    }
  }
  if (root.children) fill(root, 0, 0, width, height);
  return visible;
}

export const isOpen = ({ children, x0, y0, x1, y1 }: Tile): boolean =>
  children !== undefined && Math.min(x1 - x0, y1 - y0) >= MIN_GROUP_SIDE;

export const tileAt = (tiles: readonly Tile[], x: number, y: number): Tile | undefined =>
  tiles.findLast(({ x0, y0, x1, y1 }) => x >= x0 && x < x1 && y >= y0 && y < y1);
