import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build, cleanEnvironment } from '../../../test/support/capture.ts';
import { scratch } from '../../../test/support/files.ts';
import { optlens, optlensJson, optlensOutput } from '../../../test/support/run.ts';

const env = { ...cleanEnvironment, CXX: 'clang++-22' };

// In each, the callee that takes the time is not the first by name.
const TEMPLATE = `struct Calm { __attribute__((noinline)) static void run() { asm volatile("nop"); } };
struct Hot { __attribute__((noinline)) static void run() { asm volatile("nop; nop"); } };
template <class T> __attribute__((noinline)) void repeat(long n) {
  while (n--) T::run();
}
int main(int count, char **) { repeat<Hot>(count * 200000000L); repeat<Calm>(count); }
`;

const DROPS = `use std::hint::black_box;
#[derive(Default)] struct Few([Vec<String>; 1], Vec<String>, Vec<String>, Vec<String>, Vec<String>);
#[derive(Default)] struct Many(Vec<Box<u64>>, Vec<String>, Vec<String>, Vec<String>, Vec<String>);
#[inline(never)] fn consume(name: String, few: Few, many: Many) {
    black_box((&name, &few, &many));
}
fn main() {
    for _ in 0..40 {
        let many = Many((0..200_000).map(Box::new).collect(), vec![], vec![], vec![], vec![]);
        consume(black_box(String::new()), black_box(Few::default()), many);
        drop(black_box((Few::default(), Many::default())));
    }
}
`;

test.each([
  ['a.cpp', TEMPLATE, 4, /^call to `Hot::run\S*` not inlined/],
  ['a.rs', DROPS, 6, /^some drops inlined, but not the call to `.*drop_in_place.*Many>`/],
])('a call with several callees is named after the one that takes the time, in %s', (file, text, line, headline) => {
  const cwd = scratch({ [file]: text });
  const hottestCall = () =>
    optlensJson(['findings', '--all'], { cwd })
      .findings.filter((finding) => finding.topic === 'call' && finding.line === line)
      .sort((a, b) => b.share - a.share)[0];
  build(cwd, [file], env);
  optlensOutput(['check', '--baseline', 'base.json', '--update'], { cwd });
  expect(optlens(['profile', file], { cwd, env }).status).toBe(0);
  expect(hottestCall().headline).toMatch(headline);

  appendFileSync(join(cwd, file), '// An edit.\n');
  build(cwd, [file], env);
  expect(hottestCall().headline).toMatch(headline);
  expect(optlensJson(['diff'], { cwd })).toMatchObject({ added: [], changed: [], removed: [] });
  expect(optlens(['check', '--baseline', 'base.json'], { cwd }).status).toBe(0);
});
