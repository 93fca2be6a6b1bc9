// rustc's statistics name an item by the path through which the compiled crate sees it, with its impl's parameters:
// `std::slice::Iter::<'a, T>::new`. A symbol has the path of the definition, with concrete types:
// `<core::slice::iter::Iter<u8>>::new`. The closer the two agree, the higher they score.
import { itemStart, type RustName, STANDARD_CRATES, type Term } from '../symbols/rust-name.ts';

export const NO_MATCH = -Infinity;
const SAME_SHAPE = 20;
const SAME_PATH = 100;
const SAME_CRATE = 50;
const REEXPORTED = 20;
const PRIMITIVES = /^([iu](8|16|32|64|128|size)|f(16|32|64|128)|bool|char|str)$/;

/** How the statistics of one crate spell paths. */
export interface Viewpoint {
  /** Its own items have no prefix. */
  crate: string;
  /**
   * Whether the symbol is known to be from this crate. Then one of the rows must be its own, and the nearest will do.
   * Otherwise a row has to agree in every part.
   */
  isCertain: boolean;
}

const family = (crate: string): string => (STANDARD_CRATES.has(crate) ? 'std' : crate);

const sameFrom = (a: readonly string[], aStart: number, b: readonly string[], bStart: number): boolean =>
  a.length - aStart === b.length - bStart && a.every((segment, i) => i < aStart || segment === b[i - aStart + bStart]);

function scorePath(printed: readonly string[], real: readonly string[], viewpoint: Viewpoint): number {
  const isLocal = real[0] === viewpoint.crate;
  if (isLocal && sameFrom(printed, 0, real, 1)) return SAME_PATH;
  const isSameCrate = family(printed[0]) === family(real[0]);
  if (isSameCrate && sameFrom(printed, 1, real, 1)) return SAME_PATH;
  // A crate's own items are always printed in full, but a binary sees a library of its name from outside.
  if ((isLocal && !isSameCrate) || printed.length < 2 || printed.at(-1) !== real.at(-1)) return NO_MATCH;
  const modules = printed.slice(1, -1);
  const strange = modules.filter((segment) => !real.includes(segment)).length;
  if (!viewpoint.isCertain && (!isSameCrate || strange > 0)) return NO_MATCH;
  return (isSameCrate ? SAME_CRATE : REEXPORTED) + 3 * (modules.length - 2 * strange);
}

/** A parameter, or a type at the root of the crate: the name alone does not tell. */
export const mayBeParameter = ({ head, path, args }: Term): boolean =>
  head === 'any' || (path.length === 1 && args.length === 0 && !PRIMITIVES.test(path[0]));

function scoreTerm(pattern: Term, actual: Term, viewpoint: Viewpoint): number {
  if (pattern.head === 'any' || actual.head === 'any') return 0;
  let score = pattern.head === actual.head ? SAME_SHAPE : NO_MATCH;
  if (score > 0 && pattern.head === 'path') score += scorePath(pattern.path, actual.path, viewpoint);
  if (score > 0) return score + scoreArguments(pattern.args, actual.args, viewpoint);
  const mayBeNamedConstant = pattern.head === 'path' && /^[\d'-]/.test(actual.head);
  return viewpoint.isCertain && (mayBeParameter(pattern) || mayBeNamedConstant) ? 0 : NO_MATCH;
}

/** Each side leaves out the arguments that it sees to equal their defaults. */
function scoreArguments(patterns: readonly Term[], actuals: readonly Term[], viewpoint: Viewpoint): number {
  const unpaired = viewpoint.isCertain ? -1 : NO_MATCH;
  let score = actuals.length > patterns.length ? unpaired : 0;
  patterns.forEach((pattern, i) => {
    score += i < actuals.length ? scoreTerm(pattern, actuals[i], viewpoint) : mayBeParameter(pattern) ? 0 : unpaired;
  });
  return score;
}

/** The path by which rustc would name a function whose impl it does not spell out. */
export function plainPath({ self, trait, path }: RustName): string[] | null {
  if (trait) return null;
  return self ? (self.head === 'path' ? [...self.path, ...path] : null) : path;
}

/** How well `instance`, whose impl lies in `implModule`, fits the name `pattern` from the statistics. */
export function scoreName(pattern: RustName, instance: RustName, implModule: string[], viewpoint: Viewpoint): number {
  if (pattern.self) {
    if (!instance.self || !pattern.trait !== !instance.trait) return NO_MATCH;
    if (!sameFrom(pattern.path, 0, instance.path, 0)) return NO_MATCH;
    const place = pattern.implModule.length > 0 ? scorePath(pattern.implModule, implModule, viewpoint) : 0;
    const trait = pattern.trait && instance.trait ? scoreTerm(pattern.trait, instance.trait, viewpoint) : 0;
    return scoreTerm(pattern.self, instance.self, viewpoint) + trait + (place > 0 ? 1 : 0);
  }
  const real = plainPath(instance);
  if (!real) return NO_MATCH;
  const start = itemStart(pattern.path);
  const realStart = itemStart(real);
  if (!sameFrom(pattern.path, start, real, realStart)) return NO_MATCH;
  const score = scorePath(pattern.path.slice(0, start + 1), real.slice(0, realStart + 1), viewpoint);
  const typeArguments = pattern.args[pattern.path.length - instance.path.length - 1] ?? [];
  return score + (instance.self ? scoreArguments(typeArguments, instance.self.args, viewpoint) : 0);
}
