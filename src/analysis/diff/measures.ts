import type { Build } from '../../model/build.ts';
import { MEASURES, type Measure, type MeasureChange } from '../../model/comparison.ts';
import type { GenericItem } from '../../model/generics.ts';
import type { Row, StringId, TypeId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import type { Region } from '../../model/throughput.ts';
import { positionOf } from '../describe.ts';
import { numberArgument } from '../findings/arguments.ts';
import type { FindingSelection } from '../findings/select.ts';
import { ownershipOf } from '../ownership.ts';
import { matchersOf } from '../selection.ts';
import { compareText } from '../words.ts';
import { symbolKey } from './names.ts';
import { areSingle, groupBy, Pairing } from './pairing.ts';
import type { Side } from './side.ts';
import { growthOf } from './words.ts';

/** One figure of one build. */
export interface Measured {
  measure: Measure;
  /** The same in another build; for a loop, its finding's id. */
  key: string;
  /** A symbol, or a readable name. */
  name: string;
  file: string | null;
  line: number | null;
  isUser: boolean;
  value: number;
  elements?: number | null;
  /** What must be equal for two figures to be comparable: the simulated CPU, or the version of rustc. */
  basis?: string;
}

const FUNCTION_MEASURES = [
  { measure: 'instructions', name: 'InstructionCount', argument: 'NumInstructions' },
  { measure: 'stack', name: 'StackSize', argument: 'NumStackBytes' },
] as const;

export function functionMeasures(build: Build): Measured[] {
  const { remarks, demangle, code } = build;
  const { pools } = remarks;
  const { definitionOf, isUserFunction } = ownershipOf(build);
  const measureOf = memoById(
    (type: TypeId) => FUNCTION_MEASURES.findIndex(({ name }) => name === pools.text(pools.nameOf(type))) + 1,
  );
  const figures = new Map<string, Measured>();
  function note(measure: Measure, symbol: StringId, at: ReturnType<typeof positionOf>, value: number): void {
    const name = pools.text(symbol);
    // Every unit that uses an inline function compiles it, and the linker keeps one.
    const identity = `${measure} ${symbol} ${at?.file}`;
    if (!(value > (figures.get(identity)?.value ?? -1))) return;
    const [file, line] = [at?.file ?? null, at?.line || null];
    figures.set(identity, {
      measure,
      key: symbolKey(name, demangle),
      name,
      file,
      line,
      isUser: isUserFunction(symbol),
      value,
    });
  }
  for (let row = 0 as Row; row < remarks.length; row++) {
    const which = measureOf(remarks.type(row));
    if (which === 0) continue;
    const { measure, argument } = FUNCTION_MEASURES[which - 1];
    note(
      measure,
      remarks.function(row),
      positionOf(build, remarks.location(row)),
      numberArgument(remarks, row, argument),
    );
  }
  // GCC has no such remark.
  for (const file of code?.files.filter(({ unit }) => unit?.compiler.family === 'gcc') ?? []) {
    for (const { symbol, start, end } of file.functions)
      note('instructions', symbol, positionOf(build, definitionOf(symbol)), end - start);
  }
  return [...figures.values()];
}

export function genericMeasures(items: readonly GenericItem[], rustcVersion: string): Measured[] {
  return items
    .filter(({ generic }) => generic)
    .flatMap(({ name, crate, file, line, copies, totalEstimate }): Measured[] => {
      // The copies of a library's generics are the user's cost too.
      const item = { key: `${crate} ${name.replaceAll(`${crate}::`, '')}`, name, file, line, isUser: true };
      const copied: Measured = { ...item, measure: 'copies', value: copies };
      return totalEstimate === null
        ? [copied]
        : [copied, { ...item, measure: 'estimate', value: totalEstimate, basis: rustcVersion }];
    });
}

/** A source loop counts with its vector body if it has one, and with the slowest of its copies. */
export function cycleMeasures(regions: readonly Region[]): Measured[] {
  const main = regions.filter(
    ({ role, finding, modelApplies }) =>
      modelApplies && (role === 'marked' || (finding && !role.endsWith('remainder'))),
  );
  const slowness = (region: Region): number => region.cyclesPerElement ?? region.cyclesPerIteration ?? 0;
  const byLoop = groupBy(main, ({ role, name, finding }) =>
    role === 'marked' ? `marked ${name}` : (finding?.id ?? ''),
  );
  return Array.from(byLoop, ([key, copies]) => {
    const region = copies.reduce((a, b) => (slowness(b) > slowness(a) ? b : a));
    const { file, line, cpu: basis, elementsPerIteration: elements } = region;
    const name = region.role === 'marked' ? region.name : region.symbol;
    return {
      measure: 'cycles',
      key,
      name,
      file,
      line,
      isUser: true,
      value: region.cyclesPerIteration ?? 0,
      elements,
      basis,
    };
  });
}

const INCOMPARABLE: Partial<Record<Measure, string>> = {
  cycles: 'Cycles are not compared, since they were simulated for different CPUs',
  estimate: "rustc's estimates are not compared, since their unit differs between compiler versions",
};

/** `loopIds` leads from the ids of the old loops to the new ones. */
export function compareMeasures(
  old: Side,
  now: Side,
  loopIds: Map<string, string>,
  selection: FindingSelection,
): { measures: MeasureChange[]; notes: string[] } {
  const { demangle } = now.set;
  const matchers = matchersOf(selection, demangle);
  const isSelected = ({ isUser, name, file }: Measured): boolean =>
    Boolean(isUser || selection.external) &&
    (matchers.function?.(name) ?? true) &&
    (matchers.file?.(file ?? '') ?? true);
  const notes: string[] = [];
  const measures = MEASURES.flatMap((measure): MeasureChange[] => {
    let [before, after] = [old, now].map(({ measured }) => measured.filter((figure) => figure.measure === measure));
    if (before.length === 0 || after.length === 0) return [];
    const [from, to] = [before, after].map((figures) =>
      [...new Set(figures.map(({ basis }) => basis))].sort().join(', '),
    );
    if (from !== to) {
      notes.push(`${INCOMPARABLE[measure]} (${from}; ${to}).`);
      return [];
    }
    if (measure === 'cycles') {
      before = before.map((loop) =>
        loop.key.startsWith('marked') ? loop : { ...loop, key: loopIds.get(loop.key) ?? '' },
      );
    }
    const pairing = new Pairing(before, after)
      .byKey(({ key, value, elements }) => `${key}\0${value}\0${elements}`)
      .byKey(({ key }) => key, areSingle)
      .byKey(({ key, file }) => `${key}\0${file?.replace(/.*\//, '')}`);
    // Only some loops are simulated, so a missing one says nothing.
    const single =
      measure === 'cycles' ? [] : [...pairing.before.map((a) => [a, null]), ...pairing.after.map((b) => [null, b])];
    return [...pairing.pairs, ...single]
      .flatMap(([a, b]): MeasureChange[] => {
        const figure = (b ?? a) as Measured;
        // An iteration of unknown width cannot be set against one of known width.
        if (!a?.elements !== !b?.elements) return [];
        if (((a?.value ?? 0) === (b?.value ?? 0) && a?.elements === b?.elements) || !isSelected(figure)) return [];
        const elements: MeasureChange['elements'] = a?.elements && b?.elements ? [a.elements, b.elements] : null;
        const { file, line } = figure;
        return [
          {
            measure,
            name: demangle(figure.name),
            file,
            line,
            before: a?.value ?? null,
            after: b?.value ?? null,
            elements,
          },
        ];
      })
      .sort((a, b) => Math.abs(growthOf(b)) - Math.abs(growthOf(a)) || compareText(a.name, b.name));
  });
  return { measures, notes };
}
