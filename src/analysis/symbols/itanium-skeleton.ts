// Demangling is most of the cost of a large table, and the demangler refuses much of what clang 18 and later write
// for enable_if. A template's name without its arguments is short, plain, and the same for all its instances.
import { endOf, endOfGroup, GIVE_UP } from './itanium-scanner.ts';

/** In a name: an abbreviation, a constructor or destructor, a qualifier or tag, or an operator other than a cast. */
const NAME_PART = /S[a-z]|[CD]\d|[KVROLB]|(?!cv)[a-z][a-zA-Z]/y;
/** `operator T` stands for every conversion operator of a template. */
const CONVERSION = 'cv1T';
const NO_PARAMETERS = 'vv';

/**
 * The symbol of a template's instance, with `int` for each list of arguments and without parameters.
 * Null for any other symbol, for those inside a function, and where an argument is beyond this scanner.
 */
export function templateSkeleton(symbol: string): string | null {
  if (!symbol.startsWith('_Z')) return null;
  if (symbol[2] !== 'N') {
    const end = endOf(symbol, symbol.startsWith('St', 2) ? 4 : 2, NAME_PART);
    return symbol[end] === 'I' ? `${symbol.slice(0, end)}IiE${NO_PARAMETERS}` : null;
  }
  let skeleton = '';
  let copied = 0;
  let at = 3;
  while (at !== GIVE_UP && symbol[at] !== 'E') {
    if (copied > 0 && symbol.startsWith('cv', at))
      return `${skeleton}${symbol.slice(copied, at)}${CONVERSION}E${NO_PARAMETERS}`;
    if (symbol[at] === 'I') {
      skeleton += `${symbol.slice(copied, at)}IiE`;
      copied = at = endOfGroup(symbol, at);
    } else at = endOf(symbol, at, NAME_PART);
  }
  return at === GIVE_UP || copied === 0 ? null : skeleton + symbol.slice(copied, at + 1) + NO_PARAMETERS;
}

/** For a lambda or a local class's method inside a template, the skeleton of that template. */
export const enclosingSkeleton = (symbol: string): string | null =>
  symbol.startsWith('_ZZ') ? templateSkeleton(symbol.replace(/^_Z+/, '_Z')) : null;
