/** Text in a demangled name whose brackets open nothing. */
const LITERAL = /\(anonymous namespace\)|\boperator ?(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)/y;

export interface CppName {
  /** The enclosing namespaces, classes and functions, then the function, all without arguments, parameters and tags. */
  path: string[];
  isTemplate: boolean;
}

/** Takes apart a demangled C++ name, which has no return type. */
export function parseCppName(text: string): CppName {
  const path = [''];
  let isTemplate = false;
  let depth = 0;
  let isInSignature = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '(' || character === 'o') {
      LITERAL.lastIndex = at;
      const literal = LITERAL.exec(text)?.[0];
      if (literal) {
        if (depth === 0) path[path.length - 1] += literal;
        at += literal.length - 1;
        continue;
      }
    }
    if (character === '<' || character === '(') {
      if (depth++ > 0) continue;
      if (character === '<') isTemplate = true;
      else isInSignature = true;
    } else if (character === ')' || (character === '>' && text[at - 1] !== '-')) depth = Math.max(depth - 1, 0);
    else if (depth > 0) continue;
    else if (character === ':' && text[at + 1] === ':') {
      path.push('');
      isInSignature = false;
      at++;
      // What follows the parameters is qualifiers, or the rest of `{lambda(int)#1}`.
    } else if (!isInSignature || /[#\d}]/.test(character)) path[path.length - 1] += character;
  }
  return { path: path.map((segment) => segment.replace(/\[[^\]]+\]/g, '').trim()), isTemplate };
}
