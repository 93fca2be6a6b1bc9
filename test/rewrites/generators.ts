// Random loops near the shapes that the rewrites take, many of which they must refuse. None has undefined behaviour.
import fc from 'fast-check';

const pick = (...choices) =>
  fc.oneof(...choices.map((choice) => (typeof choice === 'string' ? fc.constant(choice) : choice)));
/** A template whose holes are drawn at random. */
const text = (parts, ...holes) => fc.tuple(...holes).map((values) => String.raw({ raw: parts }, ...values));
const some = (statement, minLength, maxLength) =>
  fc.array(statement, { minLength, maxLength }).map((list) => list.join('\n  '));

const near = (index) => pick(index, index, index, `${index} - 1`, `${index} + 1`);
const element = text`${pick('u', 'u', 'v', 'v', 'a', 'b')}[${pick(near('i'), near('i'), '0')}]`;
const value = pick(element, element, text`${element} * 3 + i`, 's->total', 't');
const update = text`${pick(element, element, element, 't', 's->total')} ${pick('=', '+=', '^=')} ${value};`;
const exit = pick(
  'if (u[i] % 5 == 0) break;',
  'if (v[i] % 3 == 0) continue;',
  'if (a[i] % 7 == 0) return t;',
  'report(t);',
);
const statement = fc.oneof(
  { arbitrary: update, weight: 6 },
  exit,
  pick('k ^= 1;', 'TURN();', 'STOP_IF(u[i] % 4 == 0);', 'a[i] = n--;'),
);
const condition = pick(
  'k > 2',
  'k',
  'k & 1',
  'i < k',
  'i >= k',
  'i > k',
  'i <= 2',
  'i == 1',
  'i != 1',
  't & 1',
  's->total & 1',
);
const branch = pick(
  text`if (${condition}) { ${some(statement, 1, 2)} }`,
  text`if (${condition}) { ${statement} } else { ${statement} }`,
);
const arm = text`${some(statement, 0, 2)} ${pick('break;', 'break;', 'break;', '')}`;
const choice = text`switch (${pick('k', 'k & 3')}) {\n  case 0: ; ${arm}\n  case 2: ; ${arm}\n  ${pick('default:', 'case 3:')} ; ${arm} }`;
const cell = pick(
  text`${pick('g', 'g', 'h')}[${near('j')}][${near('i')}]`,
  text`${pick('g[j][i]', 'g[i][j]', 'u[i]', 'u[j]', 'u[0]', 'u[j * k + i]', 'a[j * k + i]')}`,
);
const cellUpdate = text`${cell} = ${cell} * 3 + ${pick(cell, 'i', 'j')};`;
const loop = (body) =>
  text`word t = 1;\nfor (int i = 1; i < ${pick('n', 'n', 'n', 's->n')}; i++) {\n  ${body}\n}\nreturn t + n + k;`;

export const C_LOOPS = pick(
  loop(some(update, 2, 3)),
  loop(some(update, 2, 2)),
  loop(text`${some(statement, 0, 1)}\n  ${branch}\n  ${some(statement, 0, 1)}`),
  loop(text`${choice}\n  ${some(statement, 0, 1)}`),
  text`for (int i = ${pick('1', '2')}; i < ${pick('k', 'n')}; i++)\n  for (int j = 1; j < ${pick('n', 'n', 'i')}; j++) {\n  ${some(cellUpdate, 1, 2)}\n}`,
  text`for (int i = 0; i < k; i++)\n  for (int j = 0; j < n; j++)\n    ${pick('u', 'a')}[j * ${pick('k', 'k', '2')} + i] ${pick('+= i', '= j', '= u[j * k + i] * 3 + j', '= u[j] + 1')};`,
  text`word t = 0;\nfor (size_t i = 0; i < strlen(text); i++) {\n  ${pick('t += text[i];', 's->bytes[i] ^= 64;', 'if (text[i] & 1) break;')}\n}\nreturn t;`,
);

const rustValue = pick(
  'b[i]',
  'a[i]',
  'a[i] + b[i]',
  'b[i] * 3',
  'i as u32',
  'b[i + 1]',
  'b[2 * i] ^ b[2 * i + 1]',
  'b[i] ^ b[i - 1]',
  'v[i]',
  '100 / b[i]',
);
const rustStatement = pick(
  text`${pick('a[i]', 'a[i]', 'a[2 * i]', 'v[i]', 'a[0]')} ${pick('=', '^=', '+=')} ${rustValue};`,
  text`v.push(${rustValue});`,
  text`t ^= ${rustValue};`,
  text`if ${pick('k > 2', 'k == n', 't > 9', 'b[i] > 9', 'm > 1')} { ${pick('break;', 'continue;', 'return 5;', 't += 1;', 'm -= 1;', 'a[i] = 1;')} }`,
);
const end = pick(
  'n',
  'a.len()',
  'b.len()',
  'v.len()',
  'len',
  'a.len().min(b.len())',
  'b.len() / 2',
  'a.len() / 2',
  'b.len().saturating_sub(1)',

  'k / 2',
);
const itemValue = pick('*p', 'p + 1', 'p * 3', '100 / p', 'b[k]', 'p.wrapping_mul(3)');
const wrapped = (loop) =>
  text`let len = ${pick('a.len().min(b.len())', 'v.len()', 'b.len()')};\nlet (mut t, mut m) = (0u32, 0);\nlet mut m: usize = k;\n${pick('', '', 'assert_eq!(a.len(), b.len());', 'v.pop();')}\n${loop}\nreturn t as u64 + m as u64;`;

export const RUST_LOOPS = pick(
  wrapped(text`for i in ${pick('0', '0', '0', '1')}..${end} {\n    ${some(rustStatement, 1, 2)}\n}`),
  wrapped(text`for i in 0..${end} {\n    ${rustStatement}\n}`),
  wrapped(text`for i in ${pick('0', 'k')}..=${end} {\n    ${rustStatement}\n}`),
  text`let top = ${pick('(k * 85) as u8', '255u8', '255', '(k * 85) as u8 / 2')};\nfor i in 250..=${pick('top', 'top as u16', 'top >> 1', 'top - 1')} {\n    v.push(i as u32);\n}`,
  text`for p in ${pick('b', 'b.iter().chain(a.iter())', 'b.iter().rev()')} {\n    ${pick('', '', 'if *p > 90 { break; }', 'let q = 100 / p;')}\n    v.push(${itemValue});\n}`,
  text`for (q, p) in a.iter_mut().zip(b) {\n    if ${pick('*p > 9', '*q < *p', 'k > 2', '100 / p > 3')} {\n        *q = ${itemValue};\n    }\n}`,
  text`${pick('', 'if b.is_empty() { return 9; }')}\nlet mut t = 0u32;\nlet mut i = b.len()${pick('', ' - 1')};\nwhile i > 0 {\n    ${pick('t ^= b[i]; i -= 1;', 'i -= 1; t += b[i];', 'v.push(b[i]); i -= 1;', 'i -= 1; if b[i] == 0 { break; } v.push(b[i]);')}\n}\nreturn t as u64;`,
);
