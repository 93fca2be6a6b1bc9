// The known ways to make a generic cheaper, for the user's own generics that cost the most.
import type { Advice } from '../../model/finding.ts';
import type { GenericItem } from '../../model/generics.ts';
import { withoutClone } from '../symbols/readable-name.ts';
import { compareText, formatCount, plural } from '../words.ts';
import { MEASURES, type Measure } from './measures.ts';

const INNER_RISK = 'Little is gained if the body depends on the type throughout.';
const DYNAMIC_RISK = 'Calls become indirect and are no longer inlined, so keep it out of hot loops.';

const FIXES: Record<'rust' | 'closure' | 'c++', Advice[]> = {
  rust: [
    {
      id: 'inner-function',
      fix: 'Convert the arguments first (as_ref, into), and move the rest to a non-generic inner function.',
      risk: INNER_RISK,
    },
    { id: 'dyn', fix: 'Take `&dyn Trait` or `&mut dyn FnMut` in place of the type parameter.', risk: DYNAMIC_RISK },
  ],
  closure: [
    {
      id: 'inner-function',
      fix: 'A closure is copied with the generic around it. Move its body to a non-generic inner function.',
      risk: INNER_RISK,
    },
  ],
  'c++': [
    {
      id: 'inner-function',
      fix: 'Move what does not depend on the template arguments to a non-template function or base class.',
      risk: INNER_RISK,
    },
    {
      id: 'type-erasure',
      fix: 'Take an interface, `std::span` or `std::function` in place of the template parameter.',
      risk: DYNAMIC_RISK,
    },
  ],
};

const PASS_CONSTANT: Advice = {
  id: 'runtime-argument',
  fix: 'The copies differ only in a constant. Keep the parameter for the values that are hot, and pass the others as an ordinary argument.',
  risk: 'The compiler can no longer unroll or simplify for the value, so measure a hot loop first.',
};

/** A number, character or truth value that stands as a whole argument, as either language prints it. */
const CONSTANT_ARGUMENT = /(?<=[<,] ?)(\([\w: ]+\))?(-?\d\w*|true|false|'[^']+')(?= ?[,>])/g;

/** Whether the names of a generic's instances differ, and only in constant arguments. */
export function variesInConstants<Instance>(
  instances: readonly Instance[],
  nameOf: (one: Instance) => string,
): boolean {
  if (instances.length < 2) return false;
  const shapeOf = (name: string): string => name.replace(CONSTANT_ARGUMENT, '_');
  const first = withoutClone(nameOf(instances[0]));
  const shape = shapeOf(first);
  // Most have no constant, which spares the demangling of the others.
  if (shape === first) return false;
  const names = instances.map((one) => withoutClone(nameOf(one)));
  return names.every((name) => shapeOf(name) === shape) && names.some((name) => name !== first);
}

const INSTANTIATE_ONCE: Advice = {
  id: 'extern-template',
  fix: 'Declare the repeated instances `extern template`, and instantiate them in one source file.',
  risk: 'It saves compile time only: the linker already keeps one copy.',
};

const WORST_COUNT = 3;
/** Beside the worst generic, one that wastes less than this share of it is not worth a reader's time. */
const LEAST_SHARE = 0.01;

/** Empty for an item that is not the user's, or has a single copy. */
export function fixesFor(item: GenericItem): Advice[] {
  const { own, generic, copies, repeats, language, kind } = item;
  if (!own || !generic || copies < 2) return [];
  const known = item.variesInConstants
    ? [PASS_CONSTANT]
    : FIXES[language === 'rust' && kind === 'closure' ? kind : language];
  if (language === 'rust') return known;
  return [...(copies - repeats > 1 ? known : []), ...(repeats > 0 ? [INSTANTIATE_ONCE] : [])];
}

/** The user's generics whose further copies cost the most: by `measure`, and by the others where that ties. */
export function worstOwnGenerics(items: readonly GenericItem[], measure: Measure): GenericItem[] {
  const excess = (item: GenericItem, by: Measure): number => (item[by] ?? 0) * (1 - 1 / item.copies);
  const compare = (a: GenericItem, b: GenericItem): number =>
    [measure, ...MEASURES].reduce((order, by) => order || excess(b, by) - excess(a, by), 0);
  return items
    .filter((item) => fixesFor(item).length > 0)
    .sort((a, b) => compare(a, b) || compareText(a.name, b.name))
    .slice(0, WORST_COUNT)
    .filter((item, _, [worst]) => excess(item, measure) >= LEAST_SHARE * excess(worst, measure));
}

/** "12 copies, 3,400 instructions", or the next best figure where there are none. */
export function costInWords(item: GenericItem, measure?: Measure): string {
  const copies = plural(item.copies, 'copy', 'copies');
  const shown = measure ?? MEASURES.find((known) => item[known] !== null) ?? 'instructions';
  const cost = item[shown] ?? 0;
  if (shown === 'totalEstimate') return `${copies}, estimated cost ${formatCount(cost)}`;
  if (shown === 'irLines') return `${copies}, ${plural(cost, 'IR line')}`;
  return `${copies}, ${cost === 0 ? 'all inlined or merged' : plural(cost, shown === 'bytes' ? 'byte' : 'instruction')}`;
}
