// The columns that the tables of several views have.
import type { Column } from './data-table.tsx';
import { FunctionName } from './function-name.tsx';
import { Share } from './parts.tsx';
import { type Place, SourceLink } from './places.tsx';

export const locationColumn = <Item,>(
  placeOf: (item: Item) => Place | null,
  cell: Column<Item>['cell'] = (item) => <SourceLink at={placeOf(item)} short />,
): Column<Item> => ({
  id: 'location',
  title: 'Location',
  width: 'minmax(180px, 1.5fr)',
  cell,
  sortBy: (item) => {
    const at = placeOf(item);
    return `${at?.file ?? '\uffff'}\0${[at?.line, at?.column].map((n) => String(n ?? 0).padStart(10))}`;
  },
});

export const functionColumn = <Item,>(nameOf: (item: Item) => string): Column<Item> => ({
  id: 'function',
  title: 'Function',
  width: 'minmax(110px, 1.6fr)',
  shownFrom: 600,
  cell: (item) => <FunctionName name={nameOf(item)} />,
  sortBy: nameOf,
});

export const shareColumn = <Item,>(shareOf: (item: Item) => number | null): Column<Item> => ({
  id: 'share',
  title: 'Share',
  width: '72px',
  right: true,
  cell: (item) => <Share value={shareOf(item) || null} />,
  sortBy: (item) => shareOf(item) ?? 0,
});
