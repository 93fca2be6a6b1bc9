import type { VNode } from 'preact';
import { plural } from '../../src/analysis/words.ts';
import { setParams, useRoute } from '../route.ts';
import { briefName, FunctionName } from '../ui/function-name.tsx';
import { useKeys } from '../ui/hooks.ts';
import { Load, useAsync } from '../ui/loading.tsx';
import { Empty, Share, Toolbar } from '../ui/parts.tsx';
import { clipped } from '../ui/text.tsx';
import { type Functions, loadCode, loadFunctions, loadLinesWithCode, type NamedFunction } from './data.ts';
import { Instructions } from './instructions.tsx';

export interface Chosen {
  functions: Functions;
  shown: NamedFunction | undefined;
  /** Those that have code from the marked line: the instances of a generic, or the callers that it was inlined into. */
  holders: NamedFunction[];
  /** The lines of the open file that `shown` has code from. */
  lines: ReadonlySet<number> | undefined;
}

/** The function that the URL names, unless the marked line has code only in others. Undefined while the pane is shut. */
export function useChosenFunction(file: string | undefined, isOpen: boolean): Chosen | undefined {
  const { asm = '', line, row } = useRoute().params;
  const { value } = useAsync(
    async () => (isOpen ? Promise.all([loadFunctions(), loadLinesWithCode(file ?? '')]) : null),
    [file, isOpen],
  );
  const functions = useAsync(async () => (isOpen ? loadFunctions() : null), [isOpen]).value;
  if (!functions) return undefined;
  const linesOf = value?.[1] ?? new Map<NamedFunction, Set<number>>();
  const marked = Number(line);
  const isOwn = (each: NamedFunction): number =>
    each.file === file && (each.line ?? 0) <= marked ? (each.line ?? 0) : 0;
  const inFile = [...linesOf.keys()].sort((a, b) => (b.share ?? 0) - (a.share ?? 0) || isOwn(b) - isOwn(a));
  const holders = inFile.filter((each) => linesOf.get(each)?.has(marked));
  const named = functions.byKey.get(asm);
  const around =
    inFile.find((each) => isOwn(each) > 0 && inFile.every((other) => isOwn(other) <= isOwn(each))) ?? inFile[0];
  const stays = named && (row !== undefined || holders.length === 0 || holders.includes(named));
  const shown = stays ? named : (holders.find(({ symbol }) => symbol === asm) ?? holders[0] ?? around);
  return { functions, shown, holders, lines: shown && linesOf.get(shown) };
}

/** Namesakes differ in their type arguments, or in the binary that they are in. */
function labelsOf(choices: NamedFunction[]): string[] {
  const brief = choices.map(({ name }) => briefName(clipped(name)));
  const hasBinaries = choices.some(({ binary }) => binary !== choices[0].binary);
  return choices.map(
    ({ name, binary }, i) =>
      (brief.indexOf(brief[i]) === brief.lastIndexOf(brief[i]) ? brief[i] : clipped(name)) +
      (hasBinaries ? ` in ${binary}` : ''),
  );
}

function Heading({ shown, holders }: { shown: NamedFunction; holders: NamedFunction[] }): VNode {
  const choices = holders.includes(shown) ? holders : [shown];
  if (choices.length === 1)
    return (
      <h2 class="label">
        <FunctionName name={shown.name} />
      </h2>
    );
  return (
    <>
      <select
        aria-label="The functions that have code from this line"
        value={shown.key}
        onChange={({ currentTarget }) => setParams({ asm: currentTarget.value, row: null })}
      >
        {labelsOf(choices).map((label, i) => (
          <option key={choices[i].key} value={choices[i].key}>
            {label}
          </option>
        ))}
      </select>
      <span class="muted">
        {choices.indexOf(shown) + 1} of {choices.length}
      </span>
    </>
  );
}

export const closeAssembly = (): void => setParams({ asm: null, row: null });

export function AssemblyPane({ functions, shown, holders, file }: Chosen & { file: string | undefined }): VNode {
  const { line } = useRoute().params;
  useKeys({ Escape: closeAssembly });
  return (
    <>
      <Toolbar>
        {shown && <Heading shown={shown} holders={holders} />}
        <button type="button" class="icon-button" aria-label="Close" title="Close (Esc)" onClick={closeAssembly}>
          ×
        </button>
      </Toolbar>
      {shown ? (
        <>
          <Load load={() => loadCode(shown)} keys={[shown]}>
            {(code) => <Instructions key={shown.key} functions={functions} shown={shown} code={code} file={file} />}
          </Load>
          <footer class="status">
            <Share value={shown.share} />
            <span>
              {plural(shown.instructions, 'instruction')}
              {shown.bytes !== null && `, ${plural(shown.bytes, 'byte')}`}
              {shown.binary !== null && ` in ${shown.binary}`}
            </span>
            {line !== undefined && holders.length === 0 && <span>None comes from line {line}.</span>}
          </footer>
        </>
      ) : (
        <Empty>No instruction comes from this file.</Empty>
      )}
    </>
  );
}
