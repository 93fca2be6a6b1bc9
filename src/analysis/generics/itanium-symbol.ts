// Itanium C++ mangling: https://itanium-cxx-abi.github.io/cxx-abi/abi.html#mangling
// Demangling is most of the cost of a large table, and the demangler refuses much of what clang 18 and later write
// for enable_if. A template's name without its arguments is short, plain, and the same for all its instances.

const GIVE_UP = -1;
/** In a name: an abbreviation, a constructor or destructor, a qualifier or tag, or an operator other than a cast. */
const NAME_PART = /S[a-z]|[CD]\d|[KVROLB]|(?!cv)[a-z][a-zA-Z]/y;
/** In arguments: a substitution or parameter, a number, an array, a part of a local name, or a built-in type or qualifier. */
const TYPE_PART = /S[a-z]|[ST][\dA-Z]*_|LP*[a-z]n?\d+E|LDn0?E|A\d*_|D[pnsiuac]|T[npy]|[CD]\d|_\d|L(?=\d)|[a-zPROKVMB]/y;
/** In an expression: a parameter, a literal, a substitution, or an operator. */
const EXPRESSION_PART = /fp[rVK]*\d*_|L[a-z]n?\d+E|S[a-z]|[ST][\dA-Z]*_|[a-z][a-zA-Z]/y;
/** A call, a braced list, or the qualifiers of a name: each ends with E. */
const EXPRESSION_OPENER = /cl|il|sr(?=\d)/y;
const ENUMERATOR_VALUE = /n?\d+E/y;
const LAMBDA_NUMBER = /\d*_/y;
/** Arguments, a nested name, a pack, a function type and the function around a local name: each ends with E. */
const OPENERS = 'INJFZ';
/** Lambdas and expressions nest by recursion, so a longer symbol could exhaust the stack. */
const MAX_LENGTH = 8192;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;

function endOfMatch(symbol: string, at: number, pattern: RegExp): number {
  pattern.lastIndex = at;
  return at !== GIVE_UP && pattern.test(symbol) ? pattern.lastIndex : GIVE_UP;
}

/** The end of the identifier, or else of the `part`, at `at`. */
function endOf(symbol: string, at: number, part: RegExp): number {
  if (!isDigit(symbol.charCodeAt(at))) return endOfMatch(symbol, at, part);
  let length = 0;
  let end = at;
  while (isDigit(symbol.charCodeAt(end))) length = length * 10 + symbol.charCodeAt(end++) - 48;
  return end + length;
}

/** Past the E that closes the opener at `start`. */
function endOfGroup(symbol: string, start: number): number {
  let at = start + 1;
  for (let depth = 1; depth > 0 && at !== GIVE_UP; ) {
    const tag = symbol[at];
    if (tag === 'E' || OPENERS.includes(tag)) {
      depth += tag === 'E' ? -1 : 1;
      at++;
    } else if (tag === 'U' && symbol[at + 1] === 'l')
      at = endOfMatch(symbol, endOfGroup(symbol, at + 1), LAMBDA_NUMBER);
    else if (tag === 'L' && symbol[at + 1] === 'N')
      at = endOfMatch(symbol, endOfGroup(symbol, at + 1), ENUMERATOR_VALUE);
    else if (tag === 'X') at = endOfExpression(symbol, at + 1);
    else if (tag === 'D' && 'Tt'.includes(symbol[at + 1])) at = endOfExpression(symbol, at + 2);
    else at = endOf(symbol, at, TYPE_PART);
  }
  return at;
}

/** Past the E that ends the expression at `start`. */
function endOfExpression(symbol: string, start: number): number {
  let at = start;
  while (at !== GIVE_UP && symbol[at] !== 'E') {
    const inside = endOfMatch(symbol, at, EXPRESSION_OPENER);
    if (inside !== GIVE_UP) at = endOfExpression(symbol, inside);
    else at = symbol[at] === 'I' || symbol[at] === 'N' ? endOfGroup(symbol, at) : endOf(symbol, at, EXPRESSION_PART);
  }
  return at === GIVE_UP ? at : at + 1;
}

/** `operator T` stands for every conversion operator of a template. */
const CONVERSION = 'cv1T';
const NO_PARAMETERS = 'vv';

/**
 * The symbol of a template's instance, with `int` for each list of arguments and without parameters.
 * Null for any other symbol, for those inside a function, and where an argument is beyond this scanner.
 */
export function templateSkeleton(symbol: string): string | null {
  if (!symbol.startsWith('_Z') || symbol.length > MAX_LENGTH) return null;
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
