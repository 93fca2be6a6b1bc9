import { index, loadJson } from './data/scripts.ts';
import { annotateChanges } from './diff/index.tsx';
import type { LineAnnotation } from './extension.ts';
import { annotateGenerics } from './generics/index.tsx';
import { annotateLoops } from './loops/index.tsx';

const ANNOTATORS: Record<string, (data: never, file: string) => LineAnnotation[]> = {
  loops: annotateLoops,
  generics: annotateGenerics,
  diff: annotateChanges,
};

/** The badges that the further views put on a file's lines. */
export async function loadAnnotations(file: string): Promise<LineAnnotation[]> {
  const lists = Object.entries(ANNOTATORS).map(async ([name, annotate]) =>
    name in index.sections ? annotate((await loadJson(name)) as never, file) : [],
  );
  return (await Promise.all(lists)).flat();
}
