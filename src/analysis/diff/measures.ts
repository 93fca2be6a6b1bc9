import type { Build } from '../../model/build.ts';
import { type Comparison, MEASURES, type Measure, type MeasureChange } from '../../model/comparison.ts';
import type { GenericItem } from '../../model/generics.ts';
import type { LocationId, Row, StringId, TypeId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { positionOf } from '../describe.ts';
import { emittedFunctions } from '../emitted-functions.ts';
import type { FindingSelection } from '../findings/select.ts';
import { ownershipOf } from '../ownership.ts';
import { numberArgument } from '../remarks/arguments.ts';
import { matchersOf } from '../selection.ts';
import { compareText } from '../words.ts';
import { standardName, symbolKey } from './names.ts';
import { areSingle, Pairing } from './pairing.ts';
import type { Measured, Side } from './side.ts';
import { growthOf } from './words.ts';

export const OTHER_ARGUMENTS = 'The two builds were given different arguments, so not every change comes from an edit.';

export function functionMeasures(build: Build): Measured[] {
  const { remarks, demangle } = build;
  const { pools } = remarks;
  const { definitionOf, isUserFunction, isUserLocation } = ownershipOf(build);
  const isStackSize = memoById((type: TypeId) => pools.text(pools.nameOf(type)) === 'StackSize');
  const figures = new Map<string, Measured>();
  function note(measure: Measure, symbol: StringId, location: LocationId, value: number, isUser: boolean): void {
    const at = positionOf(build, location);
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
      isUser,
      value,
    });
  }
  for (const { symbol, location, instructions, isFromBinary } of emittedFunctions(build)) {
    const isUser = isFromBinary ? isUserLocation(location) : isUserFunction(symbol);
    note('instructions', symbol, location || definitionOf(symbol), instructions, isUser);
  }
  for (let row = 0 as Row; row < remarks.length; row++) {
    if (!isStackSize(remarks.type(row))) continue;
    const [symbol, bytes] = [remarks.function(row), numberArgument(remarks, row, 'NumStackBytes')];
    note('stack', symbol, remarks.location(row), bytes, isUserFunction(symbol));
  }
  return [...figures.values()];
}

export function genericMeasures(items: readonly GenericItem[]): Measured[] {
  return items
    .filter(({ generic }) => generic)
    .flatMap(({ name, crate, file, line, copies, totalEstimate }): Measured[] => {
      // The copies of a library's generics are the user's cost too.
      const home = standardName(`${crate}::`);
      const item = { key: home + standardName(name).replaceAll(home, ''), name, file, line, isUser: true };
      const copied: Measured = { ...item, measure: 'copies', value: copies };
      return totalEstimate === null ? [copied] : [copied, { ...item, measure: 'estimate', value: totalEstimate }];
    });
}

/** Of the selection flags, only those for function and file apply to a figure. */
export function placeSelector(
  selection: FindingSelection,
  demangle: Build['demangle'],
): (place: Pick<Measured, 'name' | 'file'>) => boolean {
  const matchers = matchersOf(selection, demangle);
  return ({ name, file }) => (matchers.function?.(name) ?? true) && (matchers.file?.(file ?? '') ?? true);
}

export const largestFirst = (a: MeasureChange, b: MeasureChange): number =>
  Math.abs(growthOf(b)) - Math.abs(growthOf(a)) || compareText(a.name, b.name);

export function compareMeasures(
  old: Side,
  now: Side,
  selection: FindingSelection,
): Pick<Comparison, 'measures' | 'notes'> {
  const { demangle } = now.set;
  const isChosen = placeSelector(selection, demangle);
  const isSelected = (figure: Measured): boolean => Boolean(figure.isUser || selection.external) && isChosen(figure);
  const isOtherCompiler = old.compilers !== '' && now.compilers !== '' && old.compilers !== now.compilers;
  const notes = isOtherCompiler ? [`The compiler changed from ${old.compilers} to ${now.compilers}.`] : [];
  if (old.args !== null && now.args !== null && old.args !== now.args) notes.push(OTHER_ARGUMENTS);
  const measures = MEASURES.flatMap((measure): MeasureChange[] => {
    const [before, after] = [old, now].map(({ measured }) => measured.filter((figure) => figure.measure === measure));
    if (before.length === 0 || after.length === 0) return [];
    if (measure === 'estimate' && isOtherCompiler) {
      notes.push("rustc's estimates are not compared, since their unit differs between compiler versions.");
      return [];
    }
    const pairing = new Pairing(before, after)
      .byKey(({ key, value }) => `${key}\0${value}`)
      .byKey(({ key }) => key, areSingle)
      .byKey(({ key, file }) => `${key}\0${file?.replace(/.*\//, '')}`);
    return [...pairing.pairs, ...pairing.before.map((a) => [a, null]), ...pairing.after.map((b) => [null, b])]
      .flatMap(([a, b]): MeasureChange | [] => {
        const figure = (b ?? a) as Measured;
        if ((a?.value ?? 0) === (b?.value ?? 0) || !isSelected(figure)) return [];
        const { name, file, line } = figure;
        return {
          measure,
          name: demangle(name),
          file,
          line,
          before: a?.value ?? null,
          after: b?.value ?? null,
          elements: null,
        };
      })
      .sort(largestFirst);
  });
  return { measures, notes };
}
