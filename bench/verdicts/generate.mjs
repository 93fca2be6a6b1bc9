// Small loops in C and Rust: element type × operation × reduction × stride × shape.
import fc from 'fast-check';

export const TYPES = {
  u8: 'unsigned char',
  i16: 'short',
  i32: 'int',
  u32: 'unsigned',
  i64: 'long',
  f32: 'float',
  f64: 'double',
};

export const isFloat = (type) => type[0] === 'f';
const builtin = (name, type) => `__builtin_${name}${type === 'f32' ? 'f' : ''}`;
const arithmetic = (sign, wrapping) => ({
  c: () => `x ${sign} y`,
  rust: (type) => (isFloat(type) ? `x ${sign} y` : `x.wrapping_${wrapping}(y)`),
});

/** Each as an expression of the elements `x` and `y`. */
const OPERATIONS = {
  copy: { c: () => 'x', rust: () => 'x' },
  add: arithmetic('+', 'add'),
  multiply: arithmetic('*', 'mul'),
  divide: { c: () => 'x / y', rust: () => 'x / y' },
  min: { c: () => 'x < y ? x : y', rust: () => 'if x < y { x } else { y }' },
  negate: { c: () => '-x', rust: (type) => (isFloat(type) ? '-x' : 'x.wrapping_neg()') },
  mix: { only: 'integer', c: () => '(x >> 3) ^ y', rust: () => '(x >> 3) ^ y' },
  popcount: { only: 'integer', c: () => '__builtin_popcountl(x)', rust: (type) => `x.count_ones() as ${type}` },
  sqrt: { only: 'float', c: (type) => `${builtin('sqrt', type)}(x)`, rust: () => 'x.sqrt()' },
  floor: { only: 'float', c: (type) => `${builtin('floor', type)}(x)`, rust: () => 'x.floor()' },
  convert: {
    c: (type) => (isFloat(type) ? '(int)x & 21' : '(float)x * 0.7f'),
    rust: (type) => `${isFloat(type) ? '(x as i32 & 21)' : '(x as f32 * 0.7)'} as ${type}`,
  },
  call: { c: () => 'x + opaque()', rust: (type) => `x + unsafe { opaque() } as ${type}` },
};

const STRIDES = { unit: 'i', two: '2 * i', reverse: 'n - 1 - i', indexed: 'at[i]' };
const REDUCTIONS = ['none', 'none', 'sum', 'max'];
const SHAPES = ['plain', 'plain', 'plain', 'overlap', 'conditional', 'early-exit', 'recurrence', 'nested'];

/** `count` different loops; the same ones for the same seed. */
export function generateLoops(count, seed) {
  const anyLoop = fc
    .record({
      type: fc.constantFrom(...Object.keys(TYPES)),
      operation: fc.constantFrom(...Object.keys(OPERATIONS)),
      reduction: fc.constantFrom(...REDUCTIONS),
      stride: fc.constantFrom('unit', 'unit', ...Object.keys(STRIDES)),
      shape: fc.constantFrom(...SHAPES),
    })
    .filter(({ type, operation }) => OPERATIONS[operation].only !== (isFloat(type) ? 'integer' : 'float'))
    .filter(({ reduction, shape }) => reduction === 'none' || (shape !== 'overlap' && shape !== 'recurrence'));
  const drawn = fc.sample(anyLoop, { seed, numRuns: 4 * count, unbiased: true });
  return [...new Map(drawn.map((loop) => [describe(loop), loop])).values()].slice(0, count);
}

export const describe = ({ type, operation, reduction, stride, shape }) =>
  `${type} ${operation} ${reduction} ${stride} ${shape}`;

function cFunction({ type, operation, reduction, stride, shape }, name) {
  const [T, only] = [TYPES[type], shape === 'overlap' ? '' : 'restrict'];
  const use = {
    none: shape === 'recurrence' ? 'a[i + 1] = a[i] * 3 + v;' : 'a[i] = v;',
    sum: 's += v;',
    max: 's = v > s ? v : s;',
  }[reduction];
  const exit = shape === 'early-exit' ? 'if (y == 0) break;' : '';
  const work = `${T} v = ${OPERATIONS[operation].c(type)}; ${use}`;
  return [
    `void ${name}(${T} *${only} a, ${T} *${only} b, ${T} *${only} c, const int *${only} at, long n, long rows) { ${T} s = 0;`,
    shape === 'nested' ? 'for (long r = 0; r < rows; r++, a += n, b += n, c += n)' : '',
    `for (long i = 0; i < n; i++) { ${T} x = b[${STRIDES[stride]}], y = c[i]; ${exit} ${shape === 'conditional' ? `if (y > 1) { ${work} }` : work} }`,
    `${reduction === 'none' ? '' : '*a = s;'} }`,
  ];
}

function rustFunction({ type, operation, reduction, stride, shape }, name) {
  const add = (a, b) => (isFloat(type) ? `${a} + ${b}` : `${a}.wrapping_add(${b})`);
  const triple = isFloat(type) ? '(a[i] * 3.0)' : 'a[i].wrapping_mul(3)';
  const use = {
    none: shape === 'recurrence' ? `a[i + 1] = ${add(triple, 'v')};` : 'a[i] = v;',
    sum: `s = ${add('s', 'v')};`,
    max: 's = if v > s { v } else { s };',
  }[reduction];
  const exit = shape === 'early-exit' ? `if y == 0 as ${type} { break; }` : '';
  const work = `let v: ${type} = ${OPERATIONS[operation].rust(type)}; ${use}`;
  const index = STRIDES[stride] + (stride === 'indexed' ? ' as usize' : '');
  // Where the arrays may overlap, every index is checked too.
  const x = shape === 'overlap' ? `b[${index}]` : `unsafe { *b.get_unchecked(${index}) }`;
  const slices = `let (a, b, c, at) = unsafe { (from_raw_parts_mut(a.add(r * n), n + 1), from_raw_parts(b.add(r * n), 2 * n), from_raw_parts(c.add(r * n), n), from_raw_parts(at, n)) };`;
  return [
    `#[no_mangle] pub extern "C" fn ${name}(a: *mut ${type}, b: *const ${type}, c: *const ${type}, at: *const i32, n: usize, rows: usize) { let mut s = 0 as ${type}; std::hint::black_box("${name}");`,
    `${shape === 'nested' ? 'for r in 0..rows {' : '{ let r = 0;'} ${slices}`,
    `for i in 0..n { let (x, y) = (${x}, c[i]); ${exit} ${shape === 'conditional' ? `if y > 1 as ${type} { ${work} }` : work} }`,
    `} ${reduction === 'none' ? '' : 'unsafe { *a = s; }'} }`,
  ];
}

const LANGUAGES = {
  c: { head: 'int opaque(void);', write: cFunction },
  rs: {
    head: '#![allow(warnings)] use std::slice::{from_raw_parts, from_raw_parts_mut}; extern "C" { fn opaque() -> i32; }',
    write: rustFunction,
  },
};

/** Loop `i` is in the function `k${i}`, on the line `lineOf(i)`. */
export function sourceOf(loops, extension) {
  const { head, write } = LANGUAGES[extension];
  return `${[head, ...loops.flatMap((loop, i) => write(loop, `k${i}`))].join('\n')}\n`;
}

export const lineOf = (i) => 4 * i + 4;
