/** What the rewrites know of a C or C++ type. Whatever is volatile, atomic or not understood is `unknown`. */
export type CType = { spelling: string } & (
  | { kind: 'integer'; isSigned: boolean; bytes: number }
  | { kind: 'float'; bytes: number }
  | { kind: 'pointer'; element: CType; isRestrict: boolean }
  | { kind: 'array'; element: CType }
  /** `std::vector`, `std::array` or `std::span`, whose `[]` and `size()` do no more than they say. */
  | { kind: 'container'; element: CType; template: string }
  | { kind: 'record'; name: string }
  | { kind: 'unknown' }
);

export const UNKNOWN: CType = { kind: 'unknown', spelling: '' };
export const INT: CType = { kind: 'integer', isSigned: true, bytes: 4, spelling: 'int' };
export const SIZE: CType = { kind: 'integer', isSigned: false, bytes: 8, spelling: 'size_t' };

export const isNumber = (type: CType): type is CType & { bytes: number } =>
  type.kind === 'integer' || type.kind === 'float';
export const isScalar = (type: CType): boolean => isNumber(type) || type.kind === 'pointer';
export const elementOf = (type: CType): CType => ('element' in type ? type.element : UNKNOWN);

/** A number type of the language or of <stdint.h>, with the sizes of 64-bit Unix. */
export function builtinType(spelling: string): CType | null {
  const name = spelling.replace(/^std::/, '');
  if (name === 'float' || name === 'double') return { kind: 'float', bytes: name === 'float' ? 4 : 8, spelling };
  const [, unsigned, bits] = /^(u?)int(8|16|32|64|ptr)_t$/.exec(name) ?? [];
  if (bits) return { kind: 'integer', isSigned: !unsigned, bytes: Number(bits) / 8 || 8, spelling };
  if (/^(s?size|ptrdiff)_t$/.test(name)) return { kind: 'integer', isSigned: name !== 'size_t', bytes: 8, spelling };
  if (!/^((unsigned|signed|char|short|int|long|bool|_Bool) ?)+$/.test(name)) return null;
  const bytes = /char|ool/.test(name) ? 1 : /short/.test(name) ? 2 : /long/.test(name) ? 8 : 4;
  return { kind: 'integer', isSigned: !/unsigned|ool/.test(name), bytes, spelling };
}

/** The type in which an operator works on two numbers. */
export function commonType(left: CType, right: CType): CType {
  if (!isNumber(left) || !isNumber(right)) return UNKNOWN;
  const rank = (type: CType & { bytes: number }): number =>
    type.kind === 'integer' ? type.bytes * 2 + Number(!type.isSigned) : 100 + type.bytes;
  const wider = rank(left) >= rank(right) ? left : right;
  return wider.bytes < 4 ? INT : wider;
}
