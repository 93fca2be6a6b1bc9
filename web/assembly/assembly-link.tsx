import type { VNode } from 'preact';
import { useAsync } from '../ui/loading.tsx';
import type { Place } from '../ui/places.tsx';
import { assemblyHref, hasAssembly, loadLinesWithCode } from './data.ts';

/** A link to the instructions of a line, in the function `symbol` if that has some. Nothing if the line has none. */
export function AssemblyLink({ at, symbol }: { at: Place; symbol?: string }): VNode | null {
  const { file, line } = at;
  const linesOf = useAsync(async () => (hasAssembly && file ? loadLinesWithCode(file) : null), [file]).value;
  const hasCode = [...(linesOf?.values() ?? [])].some((lines) => lines.has(line ?? 0));
  return hasCode ? <a href={assemblyHref(at, symbol)}>Assembly beside the source</a> : null;
}
