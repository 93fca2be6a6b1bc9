// Holds every loop and call verdict against the user's plain build, which has no line tables and is read only here.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build, cargoToml, cleanEnvironment } from './support/capture.ts';
import { disassemble, innerLoops, isPacked } from './support/disassembly.ts';
import { scratch } from './support/files.ts';
import { optlensJson, output } from './support/run.ts';

// Each `loop_*` function has one loop, and each `call_X` one call, of `X`. All take one line and are never inlined.
const C_CASES = [
  'int loop_sum(const int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }',
  'int loop_prefix(int *a, int n) { for (int i = 1; i < n; i++) a[i] += a[i - 1] / 3; return n; }',
  'int loop_search(const int *a, int n) { int i = 0; while (a[i] != n) i = a[i]; return i; }',
  'int loop_across(int *a, int n) { for (int i = 0; i < n; i++) a[i] = tiny(a[i]); return n; }',
  'int loop_opaque(int *a, int n) { for (int i = 0; i < n; i++) a[i] = kept(a[i]); return n; }',
  'int loop_clear(int *a, int n) { for (int i = 0; i < n; i++) a[i] = 0; return n; }',
  'int loop_three(int *a, int n) { for (int i = 0; i < 3; i++) n = n * a[i] + 1; return n; }',
  'int loop_switch(int *a, int n) { int s = 1; for (int i = 0; i < n; i++) switch (a[i]) { case 0: s *= 3; break; case 1: s /= 7; break; case 2: s ^= n; break; case 3: s += a[s]; break; case 4: s <<= 2; break; case 5: a[0] = s; } return s; }',
  'int call_tiny(int *a, int n) { return tiny(n) * a[0]; }',
  'int call_kept(int *a, int n) { return kept(n + a[0]); }',
  'int call_near(int *a, int n) { return near(n) - a[1]; }',
  'int call_rand(int *a, int n) { return rand() + n; }',
];
const nameOf = (line) => /(loop|call)_\w+/.exec(line)[0];

const C_PROJECT = {
  'CMakeLists.txt':
    'cmake_minimum_required(VERSION 3.20)\nproject(app C)\nadd_library(helpers helpers.c)\nadd_executable(app main.c)\ntarget_link_libraries(app helpers)\n',
  'helpers.c':
    'int tiny(int x) { return x * 5 + 1; }\n__attribute__((noinline)) int kept(int x) { return x / 3 + 1; }\n',
  'main.c': `${C_CASES.map((line) => `${line.replace('int', 'int tiny(int), kept(int), rand(void); static int near(int); __attribute__((noinline)) int')}\n`).join('')}
static int near(int x) { return x ^ 9; }
int main(int n, char **v) { int *a = (int *)v; return ${C_CASES.map((line) => `${nameOf(line)}(a, n)`).join(' + ')}; }
`,
};

const RUST_CASES = [
  'fn loop_sum(a: &mut [u32], n: u32) -> u32 { let mut s = n; for x in a.iter() { s = s.wrapping_add(*x) } s }',
  'fn loop_chain(a: &mut [u32], n: u32) -> u32 { a.iter().map(|x| x ^ n).fold(0, u32::wrapping_add) }',
  'fn loop_prefix(a: &mut [u32], n: u32) -> u32 { for i in 1..a.len() { a[i] += a[i - 1] / 3 } n }',
  'fn loop_search(a: &mut [u32], n: u32) -> u32 { let mut i = 0; while a[i as usize] != n { i = a[i as usize] } i }',
  'fn loop_across(a: &mut [u32], n: u32) -> u32 { for x in a.iter_mut() { *x = helpers::middling(*x) } n }',
  'fn loop_opaque(a: &mut [u32], n: u32) -> u32 { for x in a.iter_mut() { *x = helpers::kept(*x) } n }',
  'fn loop_clear(a: &mut [u32], n: u32) -> u32 { for x in a.iter_mut() { *x = 0 } n }',
  'fn call_middling(a: &mut [u32], n: u32) -> u32 { helpers::middling(n) + a.len() as u32 }',
  'fn call_kept(a: &mut [u32], n: u32) -> u32 { helpers::kept(n + a.len() as u32) }',
  'fn call_near(a: &mut [u32], n: u32) -> u32 { other::near(n) * a.len() as u32 }',
];

const rustProject = (lto) => ({
  'Cargo.toml': cargoToml(
    'app',
    `[dependencies]\nhelpers = { path = "helpers" }\n[profile.release]\nlto = ${lto}\n[workspace]\n`,
  ),
  'helpers/Cargo.toml': cargoToml('helpers'),
  // The call keeps rustc from offering `middling` to other crates by itself.
  'helpers/src/lib.rs': `#[inline(never)] pub fn kept(x: u32) -> u32 { x / 3 + 1 }
fn step(x: u32, n: u32) -> u32 { if n == 0 { x } else { step(x ^ (x >> 3), n - 1) } }
pub fn middling(x: u32) -> u32 { step(x, 1) }
`,
  'src/main.rs': `${RUST_CASES.map((line) => `#[inline(never)] ${line}\n`).join('')}
mod other { pub fn near(x: u32) -> u32 { x ^ 9 } }
fn main() { ${RUST_CASES.map((line) => `std::hint::black_box(${nameOf(line)} as fn(&mut [u32], u32) -> u32);`).join(' ')} }
`,
});

/** What the disassembly shows of each case. Rust calls through GOT slots, which relocations fill. */
function observe(program, cases) {
  const functions = disassemble(program);
  const starts = new Map([...functions].map(([name, [first]]) => [first.address, name]));
  const slots = output('readelf', ['-rW', program]).matchAll(/^0*(\w+) +\w+ +R_X86_64_RELATIVE +(\w+)/gm);
  const inSlot = new Map(Array.from(slots, ([, slot, target]) => [slot, starts.get(Number.parseInt(target, 16))]));
  const isNamed = (symbol, name) => new RegExp(`(^|\\d)${name}($|17h|[.@])`).test(symbol ?? '');
  const usedBy = ({ text }) => inSlot.get(/# 0x(\w+)/.exec(text)?.[1]) ?? /<([^+]*)>$/.exec(text)?.[1];
  return cases.map(nameOf).map((name) => {
    const [, code] = [...functions].find(([symbol]) => isNamed(symbol, name));
    if (name.startsWith('call_'))
      return `${name} ${code.some((at) => isNamed(usedBy(at), name.slice(5))) ? 'not-inlined' : 'inlined'}`;
    const loops = innerLoops(code);
    return `${name} ${loops.length === 0 ? 'gone' : loops.some((loop) => loop.some(isPacked)) ? 'vectorized' : 'not-vectorized'}`;
  });
}

function verdicts(cwd, file, cases) {
  const { findings } = optlensJson(['findings', '--all', '--top', '0'], { cwd, env: cleanEnvironment });
  return cases.map(nameOf).map((name, i) => {
    const own = findings.filter(
      (finding) =>
        finding.file === file &&
        finding.line === i + 1 &&
        (name.startsWith('loop_')
          ? finding.topic === 'loop'
          : finding.topic === 'call' && finding.callee?.endsWith(name.slice(5))),
    );
    return `${name} ${own.map(({ verdict }) => verdict.replace(/^(unrolled|replaced|removed)$/, 'gone')).join(' and ')}`;
  });
}

test.each(['false', '"thin"', '"fat"'])('Cargo with lto = %s', (lto) => {
  const cwd = scratch(rustProject(lto));
  output('cargo', ['build', '--release', '--target-dir', 'plain'], { cwd, env: cleanEnvironment });
  build(cwd);
  const truth = observe(join(cwd, 'plain/release/app'), RUST_CASES);
  expect(truth).toContain(`call_middling ${lto === 'false' ? 'not-inlined' : 'inlined'}`);
  expect(verdicts(cwd, 'src/main.rs', RUST_CASES)).toEqual(truth);
});

test.each([
  ['clang-22', ''],
  ['clang-22', '-flto=thin -fuse-ld=lld'],
  ['clang-22', '-flto -fuse-ld=lld'],
  ['gcc', ''],
  ['gcc', '-flto'],
])('CMake with %s %s', (CC, CFLAGS) => {
  const cwd = scratch(C_PROJECT);
  const env = { ...cleanEnvironment, CC, CFLAGS };
  output('sh', ['-ec', 'cmake -B build -DCMAKE_BUILD_TYPE=Release; cmake --build build'], { cwd, env });
  build(cwd, ['build'], env);
  const truth = observe(join(cwd, 'build/app'), C_CASES);
  expect(truth).toContain(`call_tiny ${CFLAGS ? 'inlined' : 'not-inlined'}`);
  expect(verdicts(cwd, 'main.c', C_CASES)).toEqual(truth);
});
