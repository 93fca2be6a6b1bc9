// Itanium C++ mangling: https://itanium-cxx-abi.github.io/cxx-abi/abi.html#mangling
// Demangling is most of the cost of a large table, and only one instance of each template needs it.

const GIVE_UP = -1;
/** In a name: an abbreviation, a constructor or destructor, a qualifier or tag, or an operator other than a cast. */
const NAME_PART = /S[a-z]|[CD]\d|[KVROLB]|(?!cv)[a-z][a-zA-Z]/y;
/** In arguments: a substitution or parameter, a number, an array, or a built-in type or qualifier. */
const TYPE_PART = /S[a-z]|[ST][\dA-Z]*_|L[a-z]n?\d+E|A\d*_|D[pnsiu]|[a-zPROKVMB]/y;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;

/** The end of the identifier, or else of the `part`, at `at`. */
function endOf(symbol: string, at: number, part: RegExp): number {
  if (!isDigit(symbol.charCodeAt(at))) {
    part.lastIndex = at;
    return part.test(symbol) ? part.lastIndex : GIVE_UP;
  }
  let length = 0;
  let end = at;
  while (isDigit(symbol.charCodeAt(end))) length = length * 10 + symbol.charCodeAt(end++) - 48;
  return end + length;
}

function endOfArguments(symbol: string, start: number): number {
  let at = start;
  let depth = 0;
  do {
    const tag = symbol[at];
    const step = tag === 'E' ? -1 : tag === 'I' || tag === 'N' || tag === 'J' || tag === 'F' ? 1 : 0;
    depth += step;
    at = step === 0 ? endOf(symbol, at, TYPE_PART) : at + 1;
  } while (depth > 0 && at !== GIVE_UP);
  return at;
}

/**
 * The mangled name of a template's instance, without arguments and parameters.
 * Null for any other symbol, and for those with expressions or local types, which are left to the demangler.
 */
export function templateSkeleton(symbol: string): string | null {
  if (!symbol.startsWith('_Z')) return null;
  const isNested = symbol[2] === 'N';
  let skeleton = '';
  let copied = 0;
  let at = isNested ? 3 : 2;
  if (!isNested) {
    at = endOf(symbol, symbol.startsWith('St', at) ? at + 2 : at, NAME_PART);
    return symbol[at] === 'I' ? symbol.slice(0, at) : null;
  }
  while (at !== GIVE_UP && symbol[at] !== 'E') {
    if (symbol[at] === 'I') {
      skeleton += symbol.slice(copied, at + 1);
      copied = at = endOfArguments(symbol, at);
    } else at = endOf(symbol, at, NAME_PART);
  }
  return at === GIVE_UP || copied === 0 ? null : skeleton + symbol.slice(copied, at);
}
