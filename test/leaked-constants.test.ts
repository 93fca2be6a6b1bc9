// Values that only the build was given must not be in a report, however the compiler encodes them.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build, cargoToml } from './support/capture.ts';
import { scratch } from './support/files.ts';
import { publishedText } from './support/reports.ts';

const [NUMBER, TEXT] = [48_213_977, 'Zq7#kW9!xJ~'];

/** Each way to write the number, what the program works out from it, and each run of the text's bytes. */
function traces(text) {
  const bytes = Buffer.from(TEXT);
  const pieces = [1, 2, 3, 4, 8].flatMap((size) =>
    Array.from({ length: bytes.length - size + 1 }, (_, at) =>
      BigInt(
        `0x${Buffer.from(bytes.subarray(at, at + size))
          .reverse()
          .toString('hex')}`,
      ),
    ),
  );
  const forms = (values) =>
    values.flatMap((value) => [value.toString(), value.toLocaleString('en'), `0x${value.toString(16)}`]).join('|');
  const numbers = [NUMBER, NUMBER * 3, NUMBER * 4, NUMBER + 1];
  const asOperand = new RegExp(
    `[$#](${forms([...pieces, ...numbers.flatMap((value) => [value & 0xffff, value >> 16])])})\\b`,
    'g',
  );
  return [
    ...(text.match(asOperand) ?? []),
    ...(text.match(new RegExp(`.{0,40}(${forms(numbers)}|${TEXT.slice(0, 6)})`, 'g')) ?? []),
  ];
}

const C = `#include <string.h>
int puts(const char *);
__attribute__((noinline)) static int mixed(int x, int with) { return x ^ with; }
int mix(int x) { return mixed(x, CODE) + 1; }
int offset(int x) { return x + CODE * 3; }
void scale(int *a, int n) { for (int i = 0; i < n; i++) a[i] = a[i] / 7 + a[a[i]] * CODE; }
void counted(int *a) { for (int i = 0; i < CODE; i++) a[i] += i; }
void column(int *a, int n) { for (long i = 0; i < n; i++) a[i * CODE] += a[i * CODE + 5] / n; }
void say(int n) { for (int i = 0; i < n; i++) puts(WORD); }
void copy(char *to) { memcpy(to, WORD, sizeof WORD - 1); }
int is(const char *s) { return memcmp(s, WORD, sizeof WORD - 1) == 0; }
int starts(const char *s) { return s[0] == WORD[0] && s[5] == WORD[1]; }
`;

function reportOf(files, args, env, capture = '.optlens') {
  const cwd = scratch(files);
  build(cwd, args, env);
  return publishedText(join(cwd, capture, 'web'));
}

test.each([
  ['clang-22', []],
  ['clang-22', ['--target=aarch64-linux-gnu']],
  ['gcc', []],
  ['aarch64-linux-gnu-gcc', []],
])('-D, with %s %s', (CC, flags) => {
  const text = reportOf({ 'a.c': C }, ['a.c', '--', ...flags, `-DCODE=${NUMBER}`, '-D', `WORD="${TEXT}"`], { CC });
  expect(text).toContain('numbers are hidden');
  expect(traces(text)).toEqual([]);
});

test('ordinary settings leave the numbers', () => {
  const flags = ['-DNDEBUG', '-DCODE=4000', '-DWORD="1.12.3"'];
  expect(reportOf({ 'a.c': C }, ['a.c', '--', ...flags], { CC: 'clang-22' })).toMatch(/xorl\W+\$4000/);
});

const RUST = `const fn number(text: &[u8]) -> u32 { let (mut n, mut i) = (0, 0); while i < text.len() { n = n * 10 + (text[i] - 48) as u32; i += 1; } n }
const CODE: u32 = number(env!("CODE").as_bytes());
#[inline(never)] pub fn mix(x: u32) -> u32 { x ^ CODE }
#[inline(never)] pub fn is(s: &str) -> bool { s == env!("WORD") }
`;

test.each([
  ['Cargo', { 'Cargo.toml': cargoToml('kern'), 'src/lib.rs': RUST }, [], 'target/remarks'],
  ['one file', { 'a.rs': RUST }, ['a.rs'], '.optlens'],
])('env!, with %s', (_, files, args, capture) => {
  const text = reportOf(files, args, { CODE: `${NUMBER}`, WORD: TEXT }, capture);
  expect(text).toContain('numbers are hidden');
  expect(traces(text)).toEqual([]);
});
