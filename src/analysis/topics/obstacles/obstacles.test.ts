import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { condaProgram } from '../../../../scripts/tool-cache.mjs';
import { built } from '../../../../test/support/binaries.ts';
import { fixture } from '../../../../test/support/files.ts';
import { captureOf, fromCapture, fromRemarks } from '../../../../test/support/findings.ts';
import { optlens } from '../../../../test/support/run.ts';
import { findings } from '../../../api/findings.ts';
import { load } from '../../../load/load.ts';

const [C, RUST] = ['loops.c', 'loops.rs'].map((name) => readFileSync(fixture(`causes/${name}`), 'utf8'));

/** By line, the words of its mark for one compiler. */
function marksIn(source, family) {
  return source.split('\n').flatMap((text, i) => {
    const marks = text.split('//= ')[1]?.split('; ') ?? [];
    const mark = marks.find((words) => !words.includes(':') || words.startsWith(family));
    return mark ? { line: i + 1, words: mark.replace(/.*: /, '').split(' ') } : [];
  });
}

const loopAt = (all, line) => all.find((finding) => finding.topic === 'loop' && finding.line === line);
const lineOf = (source, text) => source.slice(0, source.indexOf(text)).split('\n').length;

function expectMarks(all, marks, length = Infinity) {
  const found = marks.map(({ line }) => {
    const { reasons, advice } = loopAt(all, line);
    return [line, reasons[0]?.cause, ...advice.map(({ id }) => id)].slice(0, length + 1).join(' ');
  });
  expect(found).toEqual(marks.map(({ line, words }) => [line, ...words.slice(0, length)].join(' ')));
}

describe.each([
  ['clang-19', 'clang'],
  ['clang-22', 'clang'],
  ['gcc', 'gcc'],
  [condaProgram('gcc', 'gcc'), 'gcc'],
])('%s', (compiler, family) => {
  test('each loop has its true cause first, and the fixes that fit', async () => {
    const all = await fromCapture(compiler, { 'loops.c': C });
    expectMarks(all, marksIn(C, family));

    const messageAt = (text) => loopAt(all, lineOf(C, text)).reasons[0].message;
    expect(messageAt('y[n] +=')).toContain('(`y[n - 1]` reads what `y[n]` stored 1 iteration before)');
    expect(messageAt('p[-1]')).toContain('(`p[-1]` reads what `*p` stored 1 iteration before)');
    expect(messageAt('out[to[i]]')).toContain('(`out[to[i]]` may be the same element on two iterations)');
    expect(messageAt('h * 31')).toContain('(`h`)');
    expect(messageAt('kept++')).toContain('(`kept`)');
    expect(messageAt('weigh(a[i])')).toContain('(`weigh`)');
    // The loop changes what its condition reads.
    const { reasons } = loopAt(all, lineOf(C, 'r->bits < 8') - 1);
    expect(reasons.map(({ cause }) => cause)).not.toContain('fixed-condition');
  });
});

test('Rust loops have their true cause, on a line of their own file', async () => {
  const all = await fromCapture('rustc', { 'loops.rs': RUST }, 'loops.rs', []);
  expectMarks(all, marksIn(RUST, 'rustc'));
  expect(loopAt(all, lineOf(RUST, 'out[k]')).reasons.map(({ cause }) => cause)).toContain('bounds-check');
  const files = all.flatMap(({ reasons }) => reasons.flatMap(({ at }) => at?.file ?? []));
  expect(new Set(files)).toEqual(new Set(['loops.rs']));
});

test.each([
  ['clang-22', 'clang'],
  ['gcc', 'gcc'],
])('without any remark, the code of %s and the source show the cause', async (compiler, family) => {
  const folder = built(`${compiler} -O3 -g -c loops.c`, { 'loops.c': C });
  const all = findings(await load([join(folder, 'loops.o')], { sourceDirs: [folder] }), { all: true }).findings;
  // What only the compiler knows is left out.
  const shows = ({ words }) => !['scalar-operation', 'trapping-math', 'chosen-pointer'].includes(words[0]);
  expectMarks(all, marksIn(C, family).filter(shows), 1);
});

test('AArch64 code shows the same causes', async () => {
  const source = C.replace(/#include.*/g, '').replace(/.*\b(memcpy|roundf|sqrtf)\(.*/g, '');
  const all = await fromCapture('clang-22', { 'loops.c': source }, 'loops.c', ['-O3', '--target=aarch64-linux-gnu']);
  const isSame = ({ words }) => !['strided-access', 'chosen-pointer', 'division'].includes(words[0]);
  expectMarks(all, marksIn(source, 'clang').filter(isSame), 1);
});

test.each(['clang-22', 'gcc'])('without machine code, the source sharpens the remarks of %s', async (compiler) => {
  const all = await fromRemarks(compiler, { 'loops.c': C });
  const causeAt = (text) => loopAt(all, lineOf(C, text)).reasons[0].cause;
  expect(['t[i] == c', 'a[i / 2]', 'out[to[i]]', 'v[i] > top', 'p *= v'].map(causeAt)).toEqual([
    'early-exit',
    'dependence',
    'dependence',
    'float-min-max',
    'float-order',
  ]);
});

test("a hardened library's check is named, on the user's index", async () => {
  const source = `#include <vector>
void add(std::vector<float> &p, std::vector<float> &q) {
  for (std::size_t k = 0; k < p.size(); k++)
    p[k] += q[k];
}`;
  const all = await fromCapture('g++', { 'a.cpp': source }, 'a.cpp', ['-O3', '-D_GLIBCXX_ASSERTIONS']);
  expect(loopAt(all, 3).reasons[0]).toMatchObject({ cause: 'bounds-check', at: { file: 'a.cpp', line: 4 } });
});

test("`--at` leaves out GCC's trace, and counts it", async () => {
  const { folder } = await captureOf('gcc', { 'loops.c': C });
  const { stdout } = optlens(['findings', folder, '--at', `loops.c:${lineOf(C, 'p *= v')}`]);
  expect(stdout).toMatch(/couldn't vectorize loop[\s\S]*… and \d+ more/);
  expect(stdout).not.toMatch(/PHI|vectype/);
});

test('a cause never stands on the call that inlined its loop', async () => {
  const source = `fn columns(width: usize, buf: &mut Vec<f64>) {
    for x in 0..width {
        for _ in 0..4 {
            let mut y = width;
            while y < buf.len() {
                buf[x + y] += 0.5 * buf[x + y - width];
                y += width;
            }
            y = buf.len() - width;
            while y > 0 {
                buf[x + y - width] += 0.5 * buf[x + y];
                y -= width;
            }
        }
    }
}
#[inline(never)]
pub fn blur(width: usize, buf: &mut Vec<f64>) {
    columns(width, buf);
}`;
  const all = await fromCapture('rustc', { 'a.rs': source }, 'a.rs', []);
  for (const line of [5, 10]) {
    const lines = loopAt(all, line).reasons.flatMap(({ at }) => at?.line ?? []);
    expect(new Set(lines)).toEqual(new Set([line + 1]));
  }
});
