// Finds where the parts of a C++ symbol end: https://itanium-cxx-abi.github.io/cxx-abi/abi.html#mangling

export const GIVE_UP = -1;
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
/** Lambdas and expressions nest by recursion, which must not exhaust the stack. */
const MAX_NESTING = 500;

export const isDigit = (code: number): boolean => code >= 48 && code <= 57;

function endOfMatch(symbol: string, at: number, pattern: RegExp): number {
  pattern.lastIndex = at;
  return at !== GIVE_UP && pattern.test(symbol) ? pattern.lastIndex : GIVE_UP;
}

/** The end of the identifier, or else of the `part`, at `at`. */
export const endOf = (symbol: string, at: number, part: RegExp): number =>
  isDigit(symbol.charCodeAt(at)) ? endOfName(symbol, at) : endOfMatch(symbol, at, part);

/** An identifier starts with its length. */
export function endOfName(symbol: string, at: number): number {
  let length = 0;
  let end = at;
  while (isDigit(symbol.charCodeAt(end))) length = length * 10 + symbol.charCodeAt(end++) - 48;
  return end + length;
}

/** Past the E that closes the opener at `start`. */
export function endOfGroup(symbol: string, start: number, nesting = 0): number {
  let at = nesting < MAX_NESTING ? start + 1 : GIVE_UP;
  for (let depth = 1; depth > 0 && at !== GIVE_UP; ) {
    const tag = symbol[at];
    if (tag === 'E' || OPENERS.includes(tag)) {
      depth += tag === 'E' ? -1 : 1;
      at++;
    } else if (tag === 'U' && symbol[at + 1] === 'l')
      at = endOfMatch(symbol, endOfGroup(symbol, at + 1, nesting + 1), LAMBDA_NUMBER);
    else if (tag === 'L' && symbol[at + 1] === 'N')
      at = endOfMatch(symbol, endOfGroup(symbol, at + 1, nesting + 1), ENUMERATOR_VALUE);
    else if (tag === 'X') at = endOfExpression(symbol, at + 1, nesting + 1);
    else if (tag === 'D' && 'Tt'.includes(symbol[at + 1])) at = endOfExpression(symbol, at + 2, nesting + 1);
    else at = endOf(symbol, at, TYPE_PART);
  }
  return at;
}

/** Past the E that ends the expression at `start`. */
function endOfExpression(symbol: string, start: number, nesting: number): number {
  let at = nesting < MAX_NESTING ? start : GIVE_UP;
  while (at !== GIVE_UP && symbol[at] !== 'E') {
    const inside = endOfMatch(symbol, at, EXPRESSION_OPENER);
    if (inside !== GIVE_UP) at = endOfExpression(symbol, inside, nesting + 1);
    else
      at =
        symbol[at] === 'I' || symbol[at] === 'N'
          ? endOfGroup(symbol, at, nesting + 1)
          : endOf(symbol, at, EXPRESSION_PART);
  }
  return at === GIVE_UP ? at : at + 1;
}
