import { LOCAL } from './local.ts';

/** The Itanium ABI's codes for operators. */
const OPERATOR_CODE =
  /^(n[wagte]|d[laevV]|p[slLpmt]|a[dnNSaw]|c[omlv]|m[iIlLm]|r[mMsS]|o[rRo]|e[oOq]|l[sSteit]|g[te]|ss|ix|qu)$/;

/**
 * A function's own name, the same whether it comes from a mangled symbol or from line tables, which have only text such
 * as `next<u8>`, `~Guard` or `operator+`. All operators are `operator`.
 */
export function plainName(symbol: string, path: readonly string[]): string {
  const last = path.at(-1) ?? '';
  if (last.startsWith('{closure') || last.startsWith('{async')) return LOCAL;
  if (/^operator\b/.test(last)) return 'operator';
  if (!/^_?_Z/.test(symbol)) return last;
  const isWritten = symbol.includes(`${last.length}${last}`);
  // Rust's legacy mangling escapes the type in `drop_in_place<T>`.
  if (isWritten) return last.split('$LT$')[0];
  if (last === 'C' || last === 'D') return `${last === 'D' ? '~' : ''}${path.at(-2) ?? ''}`;
  // A lambda's body is its call operator.
  const isOperator = OPERATOR_CODE.test(last) || (last === LOCAL && !/17h[\da-f]{16}E/.test(symbol));
  return isOperator ? 'operator' : last;
}
