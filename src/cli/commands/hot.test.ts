import { copyFileSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { condaProgram } from '../../../scripts/tool-cache.mjs';
import { fixture, scratch } from '../../../test/support/files.ts';
import { optlens, optlensJson, optlensOutput, output } from '../../../test/support/run.ts';

const cwd = scratch();
const shell = (command) => output('sh', ['-c', command], { cwd, env: { HOME: cwd } });
const hot = (...inputs) => optlensJson(['hot', ...inputs], { cwd });
const spot = ({ spots }, kind, name) => spots.find((each) => each.kind === kind && each.function === name);
const PERF = 'perf record -q -N --no-bpf-event -e cpu-clock';
const CALLGRIND = 'valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --dump-before=fork';
const LOOP_LINES = { scramble: 14, scale: 20, inThread: 42, inChild: 50 };

copyFileSync(fixture('profile/busy.c'), join(cwd, 'busy.c'));
shell('clang-22 -O2 -gdwarf-4 -pthread -Wl,--build-id -fsave-optimization-record busy.c -o busy');
shell('gcc -O3 -g1 -no-pie -pthread -Wl,--build-id=none busy.c -o fixed');
shell(`echo 100 | ${PERF} --call-graph dwarf,1024 -o busy.data ./busy; echo 100 | ${PERF} -o fixed.data ./fixed`);
shell(`${condaProgram('samply', 'samply')} import --save-only -o busy.json.gz busy.data`);

/** Each of the program's functions spends nearly all its time in one loop. */
function sharesByPerf(data) {
  const symbols = shell(`perf script -i ${data} -G -F ip,sym`).trimEnd().split('\n');
  return (name) => symbols.filter((line) => line.endsWith(` ${name}`)).length / symbols.length;
}

describe.each([
  ['busy.data', 'busy.data'],
  ['busy.json.gz', 'busy.data'],
  ['fixed.data', 'fixed.data'],
])('%s', (input, data) => {
  test("each loop has the share that perf's own script gives it, in threads and children too", () => {
    const [result, shareOf] = [hot(input), sharesByPerf(data)];
    for (const [name, line] of Object.entries(LOOP_LINES)) {
      expect(spot(result, 'loop', name)).toMatchObject({ file: 'busy.c', line, finding: { id: expect.any(String) } });
      expect(Math.abs(spot(result, 'loop', name).share - shareOf(name))).toBeLessThan(0.01);
    }
    expect(result.spots.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(1, 6);
    expect(Object.values(result.split).reduce((sum, share) => sum + share)).toBeCloseTo(1, 6);
    expect(result.split.vectorLoops).toBeCloseTo(spot(result, 'loop', 'scale').share, 2);
    expect(result.spots.map(({ share }) => share)).toEqual(
      result.spots.map(({ share }) => share).sort((a, b) => b - a),
    );
  });
});

test('time in the C library goes to the calling line where the profile has callers', () => {
  for (const input of ['busy.data', 'busy.json.gz']) {
    const result = hot(input);
    const copying = spot(result, 'outside', 'memcpy');
    expect(copying).toMatchObject({ file: 'busy.c', line: 27, library: 'libc.so.6' });
    expect(result.spots[copying.parent]).toMatchObject({ kind: 'loop', line: 26 });
    expect(result.spots[copying.parent].totalShare).toBeGreaterThanOrEqual(copying.share);
  }
  expect(hot('fixed.data').spots.find(({ library }) => library === 'libc.so.6')).toMatchObject({
    file: null,
    parent: null,
  });
});

test('findings rank by their share, a vectorized hot loop says what bounds it, and cold code is left out', () => {
  const { findings } = optlensJson(['findings', 'busy.data'], { cwd });
  const at = (line) => findings.find((finding) => finding.line === line);
  expect(findings[0]).toMatchObject({ line: 14, share: spot(hot('busy.data'), 'loop', 'scramble').share });
  expect(at(20)).toMatchObject({ verdict: 'vectorized', timeNote: expect.stringMatching(/^predicted limit: /) });
  expect(at(27)).toMatchObject({ topic: 'call', advice: [], timeNote: expect.stringContaining('inside `memcpy`') });
  expect(findings.filter((finding) => finding.function === 'never' || finding.callee === 'scramble')).toEqual([]);
  const all = optlensJson(['findings', '--all', 'busy.data'], { cwd }).findings;
  expect(all.find((finding) => finding.function === 'never')).toMatchObject({ share: 0, ranks: false });

  const guess = 'This order is a guess';
  expect(optlensOutput(['findings', 'busy.data'], { cwd })).not.toContain(guess);
  expect(optlensOutput(['findings', 'busy'], { cwd })).toContain(guess);
  expect(optlensJson(['findings', 'busy'], { cwd }).findings[0].share).toBe(null);
});

test('mca, asm, sql and check follow the profile', () => {
  const { share } = spot(hot('busy.data'), 'loop', 'scramble');
  expect(optlensJson(['mca', 'busy.data'], { cwd }).regions[0].function).toBe('scramble');
  const { instructions } = optlensJson(['asm', 'scramble', 'busy.data'], { cwd }).functions[0];
  expect(instructions.reduce((sum, instruction) => sum + instruction.share, 0)).toBeCloseTo(share, 2);
  const query = `SELECT f.rank, s.share FROM samples s JOIN findings f ON f.id = s.finding_id WHERE s.line = 14`;
  expect(optlensJson(['sql', query, 'busy.data'], { cwd })).toEqual([{ rank: 1, share }]);
  optlensOutput(['check', 'busy.data', '--baseline', 'hot.json', '--update', '--min-share', '1'], { cwd });
  expect(shell('cat hot.json')).toContain('scramble');
  expect(shell('cat hot.json')).not.toContain('never');
  expect(
    optlens(['check', 'busy', '--baseline', 'hot.json', '--update', '--min-share', '1'], { cwd }).stderr,
  ).toContain('needs a profile');
});

test('callgrind gives trip counts, and flags a vector loop whose time is in its remainder', () => {
  shell(
    `echo 1 | ${CALLGRIND} --callgrind-out-file=long.%p ./busy 4096; echo 1 | ${CALLGRIND} --callgrind-out-file=short.%p ./busy 7`,
  );
  const [long, short] = ['long', 'short'].map((name) => hot(...shell(`ls ${name}.*`).trimEnd().split('\n')));
  expect(long.unit).toBe('instructions');
  const trips = (result, name) => spot(result, 'loop', name).tripCount;
  expect(['scramble', 'inChild', 'scale', 'copy'].map((name) => trips(long, name))).toEqual([
    600_000, 200_000, 4096, 200,
  ]);
  expect(spot(long, 'outside', 'memcpy')).toMatchObject({ line: 27 });
  expect(spot(long, 'loop', 'scale').inRemainder).toBe(false);
  expect(spot(short, 'loop', 'scale')).toMatchObject({
    tripCount: 7,
    inRemainder: true,
    summary: expect.stringContaining('scalar remainder'),
  });
});

test("GCC's remainder, which is straight code, counts for its loop", () => {
  shell(`echo 1 | ${CALLGRIND} --callgrind-out-file=peeled.%p ./fixed 3`);
  const result = hot(...shell('ls peeled.*').trimEnd().split('\n'));
  expect(spot(result, 'loop', 'scale')).toMatchObject({ inRemainder: true });
  expect(spot(result, 'loop', 'scale').share).toBeGreaterThan(spot(result, 'function', 'scale').share);
});

test('selection keeps the shares of the whole run', () => {
  const { spots } = hot('busy.data', '--function', '^scale$');
  expect(spots[0]).toMatchObject({ function: 'scale', share: spot(hot('busy.data'), 'loop', 'scale').share });
  expect(spots.map((each) => each.function)).not.toContain('scramble');
  expect(optlens(['hot', 'busy.data', '--top', '2'], { cwd }).stderr).toMatch(
    /Left out: \d+ smaller spots with [\d.]+% in all/,
  );
});

test('the list ends where the spots become noise, unless --top says otherwise', () => {
  shell(`echo 1 | ${CALLGRIND} --callgrind-out-file=noisy.%p ./fixed 3`);
  const files = shell('ls noisy.*').trimEnd().split('\n');
  const shares = hot(...files).spots.flatMap(({ share }) => share || []);
  const notable = shares.filter((share) => share >= shares[0] / 100);
  const listed = (...flags) => optlens(['hot', ...files, ...flags], { cwd }).stdout.match(/^ *[\d.]+% /gm).length;
  expect(notable.length).toBeLessThan(shares.length);
  expect([listed(), listed('--top', '0')]).toEqual([notable.length, shares.length]);
});

test('too few samples draw a warning', () => {
  shell(`echo 5 | ${PERF} -o brief.data ./busy`);
  expect(optlens(['hot', 'brief.data'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('too few to trust'),
  });
});

test('a profile of another binary is refused, and a copy of the right one is taken', () => {
  const refusal = (...inputs) => {
    const { status, stderr } = optlens(['hot', ...inputs], { cwd });
    expect(status).toBe(2);
    return stderr;
  };
  expect(refusal('busy.data', 'fixed')).toContain('is a profile of another binary');
  expect(refusal('busy')).toContain('no profile yet');
  mkdirSync(join(cwd, 'kept'));
  renameSync(join(cwd, 'busy'), join(cwd, 'kept/renamed'));
  expect(refusal('busy.data')).toContain('busy is gone');
  shell(
    'clang-22 -O1 -g -pthread -Wl,--build-id busy.c -o busy; gcc -O1 -g1 -no-pie -pthread -Wl,--build-id=none busy.c -o fixed',
  );
  for (const input of ['busy.data', 'busy.json.gz', 'fixed.data', shell('ls long.*.1').trim()])
    expect(refusal(input)).toContain('another build of');
  expect(hot('busy.data', 'kept/renamed').spots[0]).toMatchObject({ line: 14 });
  shell(`gcc -O2 -pthread busy.c -o bare; echo 5 | ${PERF} -o bare.data ./bare`);
  expect(refusal('bare.data')).toContain('has no line tables');
});
