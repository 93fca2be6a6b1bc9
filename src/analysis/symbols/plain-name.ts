import { LOCAL } from './local.ts';
import { isLegacyRust, symbolPath } from './symbol-path.ts';

/** The Itanium ABI's codes for C++ operators, each followed by its sign. */
const OPERATORS = new Map(
  `aS= ix[] cl() pt-> pm->* de* ad& ps+ ng- co~ nt! pp++ mm-- pl+ mi- ml* dv/ rm% an& or| eo^ ls<< rs>> aa&& oo|| cm,
  pL+= mI-= mL*= dV/= rM%= aN&= oR|= eO^= lS<<= rS>>= eq== ne!= lt< gt> le<= ge>= ss<=> cv_cast nw_new dl_delete`
    .split(/\s+/)
    .map((entry) => [entry.slice(0, 2), `operator${entry.slice(2).replace('_', ' ')}`]),
);

/** A function's name without hashes, type arguments or parameters, and with C++'s special members spelt out. */
export function qualifiedName(symbol: string): string {
  const path = symbolPath(symbol);
  const spell = (part: string, i: number): string => {
    if (part.length > 2 || symbol.includes(part.length + part)) return part;
    return part === 'C' ? path[i - 1] : part === 'D' ? `~${path[i - 1]}` : (OPERATORS.get(part) ?? part);
  };
  return (/^_?_Z/.test(symbol) ? path.map(spell) : path).join('::');
}

/**
 * A function's own name, the same whether it comes from a mangled symbol or from line tables, which have only text such
 * as `next<u8>`, `~Guard` or `operator+`. All operators are `operator`.
 */
export function plainName(symbol: string, path: readonly string[]): string {
  const last = path.at(-1) ?? '';
  if (last.startsWith('{closure') || last.startsWith('{async')) return LOCAL;
  if (/^operator\b/.test(last)) return 'operator';
  if (!/^_?_Z/.test(symbol)) return last;
  if (symbol.includes(`${last.length}${last}`) || isLegacyRust(symbol)) return last;
  if (last === 'C' || last === 'D') return `${last === 'D' ? '~' : ''}${path.at(-2) ?? ''}`;
  // A lambda's body is its call operator.
  return last.length === 2 || last === LOCAL ? 'operator' : last;
}
