import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { build, cleanEnvironment, until } from '../../../test/support/capture.ts';
import { fixture, scratch } from '../../../test/support/files.ts';
import { bin, optlens, optlensJson, output } from '../../../test/support/run.ts';
import { findProgram } from '../../system/find-tool.ts';
import { lastRun } from '../../toolchain/profilers/stored-run.ts';

const BUSY = readFileSync(fixture('profile/busy.c'), 'utf8');
const env = { ...cleanEnvironment, CC: 'clang-22' };
const profile = (cwd, args, options = {}) =>
  optlens(['profile', ...args], { cwd, input: '100\n', ...options, env: { ...env, ...options.env } });

function spotsOf(cwd, args, options) {
  const { status, stdout, stderr } = profile(cwd, ['--format', 'json', ...args], options);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout).spots;
}

const loops = (spots) =>
  spots.filter(({ kind, share }) => kind === 'loop' && share > 0.01).map((spot) => spot.function);

describe('a single file', () => {
  const cwd = scratch({ 'busy.c': BUSY });

  test('is built and run, with its input, its threads and its children, and leaves nothing behind', () => {
    const [home, temporary] = [scratch(), scratch()];
    const { status, stdout } = profile(cwd, ['busy.c'], {
      env: { HOME: home, TMPDIR: temporary, XDG_CACHE_HOME: scratch() },
    });
    expect(status).toBe(0);
    expect(stdout).toMatch(/^sum \d+\n\n[\d,]+ samples: /);
    expect(stdout).toMatch(
      /^ *[\d.]+% +[\d.]+% +busy.c:14 +scramble +loop not vectorized: .*predicted limit: dependency chain$/m,
    );
    expect(stdout).toMatch(/loop not vectorized, [\d.]+% of the time\n +--> busy.c:14/);
    expect([...readdirSync(home), ...readdirSync(temporary)]).toEqual([]);
    const { spots, isOlder } = optlensJson(['hot'], { cwd });
    expect(loops(spots)).toEqual(expect.arrayContaining(['scramble', 'inThread', 'inChild']));
    expect(spots.find((spot) => spot.function === 'memcpy')).toMatchObject({ line: 27 });
    expect(isOlder).toBe(false);
    expect(readFileSync(lastRun(join(cwd, '.optlens')).stdin, 'utf8')).toBe('100\n');
  });

  test('still ranks after an edit, which moves one hot loop and changes another', () => {
    const before = optlensJson(['hot'], { cwd }).spots;
    const shareOf = (name) => before.find((spot) => spot.kind === 'loop' && spot.function === name).share;
    const edited = BUSY.replace(/^.*\/\/ scramble$/m, '  for (int i = 0; i < (count & 3); i++) state += rand();\n$&')
      .replace('state >> 9', 'state >> 11')
      .replaceAll('inChild', 'renamed')
      .replace('out[i] = in[i] * 3 + 1;', 'out[i] = rand();')
      .replace('sum += values[i];', 'sum = values[i];');
    writeFileSync(join(cwd, 'busy.c'), `// A new line.\n${edited}`);
    build(cwd, ['busy.c'], env);
    const { stdout, stderr } = optlens(['findings', '--format', 'json'], { cwd });
    const shares = Object.fromEntries(JSON.parse(stdout).findings.map(({ line, share }) => [line, share]));
    expect(stderr).toContain('the profile is older');
    expect(shares).toMatchObject({ 16: shareOf('scramble'), 44: shareOf('inThread'), 52: shareOf('inChild') });
    expect(shares[15]).toBeUndefined();
    const { spots, isOlder } = optlensJson(['hot'], { cwd });
    expect(isOlder).toBe(true);
    expect(spots.find((spot) => spot.function === 'memcpy')).toMatchObject({ line: 29 });
    expect(spots.find((spot) => spot.function === 'scale')).toMatchObject({
      line: 22,
      finding: { verdict: 'not-vectorized' },
    });
    const [regression] = JSON.parse(optlens(['diff', '--format', 'json'], { cwd }).stdout).regressed;
    expect(regression).toMatchObject({ line: 22, share: expect.closeTo(shareOf('scale'), 5) });
  });

  test('a profile of a finished build gives the next comparison its shares', () => {
    const cwd = scratch({ 'busy.c': BUSY });
    build(cwd, ['busy.c'], env);
    const { share } = spotsOf(cwd, ['busy.c']).find((spot) => spot.kind === 'loop' && spot.function === 'scramble');
    writeFileSync(join(cwd, 'busy.c'), 'int main(void) { return 0; }');
    expect(optlens(['findings'], { cwd }).stderr).toContain('Run `optlens build busy.c` again');
    expect(build(cwd, ['busy.c', '--', '-O2'], env).stdout).toContain('given different arguments');
    const { removed } = optlensJson(['diff', '--top', '0'], { cwd });
    expect(removed.find(({ line }) => line === 14).share).toBeCloseTo(share, 5);
  });

  test('keeps its samples if it fails', () => {
    writeFileSync(join(cwd, 'busy.c'), BUSY);
    const { status, stdout, stderr } = profile(cwd, ['--format', 'json', '--', '64', '3']);
    expect(status).toBe(0);
    expect(stderr).toContain('failed with exit status 3');
    expect(JSON.parse(stdout)).toMatchObject({
      isOlder: false,
      spots: expect.arrayContaining([expect.objectContaining({ line: 14 })]),
    });
  });

  test("runs under callgrind where perf is not permitted, and counts the parent's work once", () => {
    const tools = scratch({
      perf: '#!/bin/sh\necho "Consider adjusting /proc/sys/kernel/perf_event_paranoid" >&2\nexit 255\n',
    });
    chmodSync(join(tools, 'perf'), 0o755);
    const { stdout, stderr } = profile(cwd, ['--format', 'json'], {
      input: '1\n',
      env: { PATH: `${tools}:${env.PATH}` },
    });
    expect(stderr).toContain('under callgrind, since the kernel does not permit perf');
    const { spots, total } = JSON.parse(stdout);
    const [parent, child] = ['scramble', 'inChild'].map((name) => spots.find((spot) => spot.function === name));
    expect([parent.tripCount, child.tripCount]).toEqual([600_000, 200_000]);
    expect((parent.share * total) / 600_000).toBeLessThan(9);
  });

  test("a path runs as it is, and its profile ranks the capture's code too", () => {
    output('gcc', ['-O2', '-g', '-pthread', 'busy.c', '-o', 'own'], { cwd });
    writeFileSync(join(cwd, 'run.sh'), '#!/bin/sh\n./own\n', { mode: 0o755 });
    const [hottest] = spotsOf(cwd, ['./run.sh']);
    expect(hottest).toMatchObject({ file: 'busy.c', line: 14 });
    expect(optlensJson(['hot'], { cwd })).toMatchObject({ isOlder: false, spots: expect.arrayContaining([hottest]) });
    expect(optlensJson(['findings'], { cwd }).findings[0]).toMatchObject({ line: 14, share: hottest.share });
  });

  test('its profile says nothing of another file that is built in the same folder', () => {
    writeFileSync(join(cwd, 'other.c'), 'float sum(float *a, int n) { float t = 0; while (n--) t += a[n]; return t; }');
    build(cwd, ['other.c'], env);
    expect(optlensJson(['findings'], { cwd }).findings[0]).toMatchObject({ function: 'sum', share: null });
  });

  test('is not measured on piped input of which only a part could be kept', () => {
    const cwd = scratch({
      'read.c': 'int getchar(void);\nint main(void) { while (getchar() >= 0) for (volatile int i = 0; i < 20; i++); }',
    });
    output('gcc', ['-O2', '-g', 'read.c', '-o', 'read'], { cwd });
    // This limit on a file's size stands for a full disk.
    const script = 'head -c 4000000 /dev/zero | (ulimit -f 4096; exec "$@")';
    output('sh', ['-c', script, 'sh', process.execPath, bin('optlens'), 'profile', './read'], { cwd });
    expect(() => lastRun(join(cwd, '.optlens'))).toThrow('found no room');
  });

  test('says what to install where there is no objdump', () => {
    expect(profile(cwd, ['busy.c'], { env: { OPTLENS_OBJDUMP: 'missing' } })).toMatchObject({
      status: 2,
      stderr: 'error: a profile needs an objdump, and none was found. Install binutils or LLVM.\n',
    });
  });

  test('says what to install where there is no profiler', () => {
    const empty = scratch();
    symlinkSync(findProgram('sh'), join(empty, 'sh'));
    expect(profile(cwd, [], { env: { PATH: empty } })).toMatchObject({
      status: 2,
      stderr: 'error: no profiler can run. Install perf (Debian: linux-perf), samply or valgrind.\n',
    });
  });
});

test.each([
  ['SIGINT', 'to its whole group, as Ctrl-C does', -1],
  ['SIGINT', 'to optlens alone', 1],
  ['SIGKILL', 'to optlens alone', 1],
])('%s %s ends the program and its children', async (signal, _, sign) => {
  const cwd = scratch({
    'spin.c': `#include <stdio.h>
#include <unistd.h>
int main(void) {
  int child = fork();
  for (volatile long i = 0; ; i++)
    if (i == 50000000 && child) fprintf(stderr, "pids %d %d\\n", getpid(), child);
}`,
  });
  output('gcc', ['-O2', '-g', 'spin.c', '-o', 'spin'], { cwd });
  const child = spawn(process.execPath, [bin('optlens'), 'profile', './spin'], { cwd, detached: true });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  child.stdout.resume();
  await until(() => /pids \d+ \d+\n/.test(stderr) || child.exitCode !== null);
  process.kill(sign * child.pid, signal);
  await once(child, 'close');
  for (const pid of /pids (\d+) (\d+)/.exec(stderr).slice(1))
    await expect
      .poll(() => (existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/status`, 'utf8') : 'zombie'))
      .toContain('zombie');
  if (signal === 'SIGKILL') return;
  expect(stderr).toContain('spin was interrupted');
  expect(optlensJson(['hot'], { cwd }).spots[0]).toMatchObject({ kind: 'loop', file: 'spin.c', line: 5 });
  expect(() => lastRun(join(cwd, '.optlens'))).toThrow('it was interrupted');
});

test('a kill outside the run leaves no temporary files', async () => {
  const cwd = scratch({ 'a.c': 'int main(void) {}' });
  writeFileSync(join(cwd, 'slow-cc'), '#!/bin/sh\ntouch started\nsleep 1\n', { mode: 0o755 });
  const TMPDIR = scratch();
  const options = { cwd, env: { ...process.env, TMPDIR, CC: join(cwd, 'slow-cc') }, stdio: 'ignore' };
  const child = spawn(process.execPath, [bin('optlens'), 'profile', 'a.c'], options);
  await until(() => existsSync(join(cwd, 'started')) || child.exitCode !== null);
  child.kill('SIGKILL');
  await expect.poll(() => readdirSync(TMPDIR), { timeout: 20_000 }).toEqual([]);
});

test("a CMake target's shared library counts, and one of several programs must be named", () => {
  const cwd = scratch({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(p C)
add_library(mix SHARED mix.c)
add_executable(first main.c)
add_executable(second main.c)
target_link_libraries(first mix)
target_link_libraries(second mix)
set_target_properties(second PROPERTIES OUTPUT_NAME renamed)`,
    'mix.c':
      'unsigned mix(unsigned h, int n) {\n  for (int i = 0; i < n; i++) h = (h ^ h >> 3) * 31 + i;\n  return h;\n}\n',
    'main.c': 'unsigned mix(unsigned, int);\nint main(int n, char **_) { return mix(n, 100000000) == 7; }\n',
  });
  expect(profile(cwd, []).stderr).toContain('several programs: first and second');
  writeFileSync(join(cwd, 'renamed'), '#!/bin/sh\n', { mode: 0o755 });
  expect(profile(cwd, ['--', './renamed', '-v']).stderr).toContain('`optlens profile second -- ARGS`');
  expect(profile(cwd, ['--', 'second']).stderr).toContain('several programs');
  expect(profile(cwd, ['first', '--', './renamed']).status).toBe(0);
  expect(profile(cwd, ['third']).stderr).toContain('no program third');
  for (const name of ['second', 'renamed'])
    expect(spotsOf(cwd, [name])[0]).toMatchObject({ kind: 'loop', file: 'mix.c', line: 2 });
});

test("a program without a run path, as libtool links it, loads the build's library and not an installed one", () => {
  const cwd = scratch({
    'mix.c':
      'unsigned mix(unsigned h, int n) {\n  for (int i = 0; i < n; i++) h = (h ^ h >> 3) * 31 + i;\n  return h;\n}\n',
    'main.c': 'unsigned mix(unsigned, int);\nint main(int n, char **_) { return mix(n, 50000000) == 7; }\n',
  });
  const installed = scratch();
  output('gcc', ['-O1', '-shared', 'mix.c', '-o', join(installed, 'libmix.so')], { cwd });
  const script = 'gcc -O2 -fPIC -c mix.c main.c && gcc -shared mix.o -o libmix.so && gcc main.o -L. -lmix -o app';
  expect(optlens(['wrap', '--', 'sh', '-c', script], { cwd }).status).toBe(0);
  for (const args of [[], ['./app']]) {
    const [hottest] = spotsOf(cwd, args, { env: { LD_LIBRARY_PATH: installed } });
    expect(hottest).toMatchObject({ kind: 'loop', file: 'mix.c', line: 2 });
  }
});

test.each([
  ['.sho', 'gcc -shared mix.sho -o libmix.so && gcc -O2 main.c -L. -lmix -o app'],
  ['.os', 'clang-22 -O2 -Werror main.c mix.os -o app'],
  ['', 'gcc -O2 -c main.c -o main.x && gcc main.x mix -o app'],
])('a link is recorded whatever its objects are called: mix%s', (extension, link) => {
  const cwd = scratch({
    'mix.c':
      'unsigned mix(unsigned h, int n) {\n  for (int i = 0; i < n; i++) h = (h ^ h >> 3) * 31 + i;\n  return h;\n}\n',
    'main.c': 'unsigned mix(unsigned, int);\nint main(int n, char **_) { return mix(n, 50000000) == 7; }\n',
  });
  const script = `gcc -O2 -fPIC -c mix.c -o mix${extension} && ${link}`;
  expect(optlens(['wrap', '--', 'sh', '-c', script], { cwd }).status).toBe(0);
  expect(spotsOf(cwd, [])[0]).toMatchObject({ kind: 'loop', file: 'mix.c', line: 2 });
});

test.each(['perf', 'callgrind'])('under %s, a program may write more than a slow reader takes', (profiler) => {
  const cwd = scratch({
    'chatty.c': `#include <stdio.h>
int main(void) {
  for (int i = 0; i < 300000; i++) if (printf("out %d\\n", i) < 0 || (i % 10 == 0 && fprintf(stderr, "err %d\\n", i) < 0)) return 1;
}`,
  });
  const script =
    '{ "$@" 2>&1 >&3 | (read first; sleep 1; grep -c ^err >errors); } 3>&1 | (read first; sleep 1; grep -c ^out)';
  const command = [process.execPath, bin('optlens'), 'profile', 'chatty.c', '--with', profiler];
  expect(output('sh', ['-c', script, 'sh', ...command], { cwd, env, input: '' })).toBe('299999\n');
  expect(readFileSync(join(cwd, 'errors'), 'utf8')).toBe('30000\n');
});

test("Cargo's binaries, examples, benches and tests run by name, and inlined library code goes to the user's line", () => {
  const call = 'std::hint::black_box(work::total(&vec![3; 4096], std::hint::black_box(20_000)));';
  const cwd = scratch({
    'Cargo.toml':
      '[package]\nname = "work"\nversion = "0.1.0"\nedition = "2021"\n[[bench]]\nname = "timed"\nharness = false\n',
    'src/lib.rs': `#[inline(never)]
pub fn total(values: &[u32], rounds: u32) -> u32 {
    let mut sum = rounds;
    for _ in 0..rounds {
        sum = values.iter().fold(sum, |a, b| a.rotate_left(3).wrapping_mul(*b));
    }
    sum
}
`,
    'src/main.rs': `fn main() { ${call} }`,
    'examples/shown.rs': `fn main() { ${call} }`,
    'benches/timed.rs': `fn main() { assert!(std::env::args().any(|arg| arg == "--bench")); ${call} }`,
    'tests/proven.rs': `#[test] fn runs() { ${call} }`,
  });
  for (const args of [[], ['shown'], ['timed'], ['proven'], ['work']]) {
    const [hottest] = spotsOf(cwd, args);
    expect(hottest).toMatchObject({ kind: 'loop', file: 'src/lib.rs', line: 5 });
    expect(hottest.share).toBeGreaterThan(0.7);
  }
});

test('a call that is not inlined is worth its overhead, not the work of its callee', () => {
  const cwd = scratch({
    'calls.c': `__attribute__((noinline)) unsigned tiny(unsigned x) { return x + 1; }
__attribute__((noinline)) unsigned heavy(unsigned h) {
  for (int i = 0; i < 100000; i++) h = (h ^ h >> 3) * 31 + i;
  return h;
}
int main(int n, char **_) {
  unsigned h = n;
  for (int i = 0; i < 1000; i++) h = heavy(h);
  for (int i = 0; i < 60000000; i++) h = tiny(h);
  return h == 7;
}`,
  });
  const [hottest] = spotsOf(cwd, ['calls.c']);
  const { findings } = optlensJson(['findings', '--all'], { cwd });
  const call = (callee) => findings.find((finding) => finding.callee === callee);
  expect(hottest).toMatchObject({ line: 3 });
  expect(call('heavy').share).toBeLessThan(0.01);
  expect(call('heavy').ranks).toBe(false);
  expect(call('tiny').share).toBeGreaterThan(0.03);
  expect(call('tiny').ranks).toBe(true);
});

test('no limit is predicted for a loop whose values pass through memory', () => {
  const cwd = scratch({
    'blur.c': `double row[4096];
__attribute__((noinline)) void blur(double *a, long n, long step) {
  for (long i = step; i < n; i++) { a[i] += 0.5 * a[i - 3]; }
}
int main(int n, char **_) { for (int i = 0; i < 10000; i++) blur(row, 4095 + n, n + 2); }`,
  });
  build(cwd, ['blur.c', '--', '-O1', '-ftree-vectorize'], { ...env, CC: 'gcc' });
  const [{ line, summary }] = spotsOf(cwd, ['blur.c']);
  expect([line, summary]).toEqual([3, expect.stringContaining('an earlier one wrote')]);
  expect(summary).not.toMatch(/ports|dispatch/);
});
