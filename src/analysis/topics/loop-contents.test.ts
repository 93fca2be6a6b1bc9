import { expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { optlens, optlensOutput } from '../../../test/support/run.ts';

const RUST = `#[inline(never)]
pub fn sliced(a: &mut [u32], b: &[u32]) {
    let b = &b[..a.len()];
    for i in 0..a.len() { a[i] ^= b[i]; }
}
#[inline(never)]
pub fn checked(a: &mut [u32], b: &[u32]) {
    for i in 0..a.len() { a[i] ^= b[i]; }
}
#[inline(never)]
pub fn modulo(a: &mut [u64], d: u64) {
    for x in a { *x %= d; }
}
#[inline(never)]
pub fn lookup(a: &[u8], at: &[usize], out: &mut Vec<u8>) {
    for &k in at {
        let first = a[k];
        if first > 9 { out.push(a[first as usize]); }
    }
}
`;

test('puts what a loop contains on its expression, and tells how often it runs', () => {
  const cwd = scratch({ 'k.rs': RUST });
  optlensOutput(['build', 'k.rs'], { cwd });
  const listed = (...flags) => JSON.parse(optlensOutput(['findings', '--format', 'json', ...flags], { cwd })).findings;
  const brief = ({ kind, line, column, when }) => `${kind} ${line}:${column} ${when}`;
  const loops = listed('--all').filter(({ topic }) => topic === 'loop');
  const contents = loops.map(({ line, contains, hoisted }) => [
    line,
    [...contains, ...hoisted].filter(({ kind }) => kind !== 'spill').map(brief),
  ]);
  expect(Object.fromEntries(contents)).toEqual({
    4: [],
    8: ['bounds-check 8:35 remainder'],
    12: ['division 12:18 always', 'panic 12:18 hoisted'],
    16: ['bounds-check 17:21 always', 'bounds-check 18:33 conditional', 'allocation 18:28 cold'],
  });

  const linesWith = (kinds) =>
    listed('--contains', kinds)
      .map(({ line }) => line)
      .sort((a, b) => a - b);
  expect(['bounds-check', 'division,allocation', 'panic'].map(linesWith)).toEqual([[8, 16], [12, 16], []]);
  expect(optlens(['findings', '--contains', 'loops'], { cwd }).stderr).toContain('Choose from bounds-check, panic');
  expect(optlensOutput(['findings', '--at', 'k.rs:12'], { cwd })).toContain(
    '= on each iteration: a division (line 12)',
  );
});
