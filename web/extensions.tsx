import type { VNode } from 'preact';
import { assembly } from './assembly/index.tsx';
import { index, loadJson } from './data/scripts.ts';
import { diff } from './diff/index.tsx';
import type { Extension } from './extension.ts';
import { generics } from './generics/index.tsx';
import { hot } from './hot/index.tsx';
import { loops } from './loops/index.tsx';
import { Load } from './ui/loading.tsx';

const ALL = [
  { name: 'hot', title: 'Hot spots', extension: hot as Extension<unknown> },
  { name: 'loops', title: 'Loops', extension: loops as Extension<unknown> },
  { name: 'generics', title: 'Generics', extension: generics as Extension<unknown> },
  { name: 'diff', title: 'Diff', extension: diff as Extension<unknown> },
  { name: 'assembly', title: 'Assembly', extension: assembly },
];

/** The further views that this report has data for. */
export const extensions = ALL.filter(({ name }) => name in index.sections);

/** Shows `View` once the section `name` has loaded. */
export const WithSection = ({ name, View }: { name: string; View: Extension<unknown>['View'] }): VNode => (
  <Load load={() => loadJson(name)} keys={[name]}>
    {(data) => <View data={data} />}
  </Load>
);
