// Compiles each fix's example before and after, and reads the outcome from optlens's own findings.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FIXES } from '../src/analysis/advice/fixes.ts';
import { buildCapture } from '../src/api/building.ts';
import { findings } from '../src/api/findings.ts';
import { load } from '../src/load/load.ts';
import { exampleOf } from '../src/output/advice/example.ts';
import { gnuLine } from '../src/output/findings/formats.ts';
import { scratch } from './support/files.ts';
import { output } from './support/run.ts';

const COMPILERS = { cc: ['clang-19', 'clang-22', 'gcc'], clang: ['clang-19', 'clang-22'] };
const isSource = (word) => /\.(c|cpp|rs)$/.test(word);

/** One side of an example: its command and its files. */
function side(example, otherSign) {
  const [command, ...lines] = example.filter((line) => line[0] !== otherSign);
  const [tool, ...args] = command.slice('-$ '.length).split(' ');
  const files = {};
  let name = args.find(isSource);
  for (const line of lines) {
    if (line.startsWith('@@')) name = line.split(' ')[1];
    else files[name] = `${files[name] ?? ''}${line.slice(1)}\n`;
  }
  return { tool, args, files };
}

async function findingsOf({ args, files }, compiler) {
  const folder = scratch(files);
  const sources = args.filter(isSource);
  if (sources.length > 1) {
    // Only the linker's own remarks show a call between files being inlined.
    output(compiler, [...args, '-fsave-optimization-record', '-fuse-ld=lld-22', '-o', 'program'], { cwd: folder });
    return findings(await load([folder], { sourceDirs: [folder] }), { all: true }).findings;
  }
  const isCargo = compiler === 'cargo';
  if (!isCargo && compiler !== 'rustc')
    Object.assign(process.env, { CC: compiler, CXX: compiler.replace('clang', 'clang++').replace('gcc', 'g++') });
  const capture = await buildCapture({
    path: join(folder, isCargo ? '' : sources[0]),
    output: join(folder, 'capture'),
    args: isCargo ? [] : args.filter((arg) => !isSource(arg)),
  });
  return findings(await load([capture.folder]), { all: true }).findings;
}

/** These make a loop cheaper without changing its verdict, by taking this out of it. */
const TAKEN_OUT = { reciprocal: 'division', 'integer-reciprocal': 'division', 'reuse-buffer': 'allocation' };
/** This changes only how often a loop takes its slow path, which no compile shows. */
const SHOWS_WHEN_RUN = ['reserve'];

const SUCCESSES = { loop: ['vectorized'], call: ['inlined', 'deferred'] };

describe.each(FIXES)('$id', (fix) => {
  const [before, after] = ['+', '-'].map((sign) => side(exampleOf(fix), sign));

  test.each(COMPILERS[before.tool] ?? [before.tool])('is proposed, and works, with %s', async (compiler) => {
    const proposes = ({ advice }) => advice.some(({ id }) => id === fix.id);
    const earlier = await findingsOf(before, compiler);
    const misses = earlier.filter(proposes);
    expect(misses, earlier.map(gnuLine).join('')).not.toEqual([]);

    const { topic, callee, line } = misses.find((miss) => miss.topic === 'loop') ?? misses[0];
    const later = await findingsOf(after, compiler);
    const alike = (finding) => finding.topic === topic && finding.callee === callee;
    const verdicts = (all) => all.filter(alike).map(({ verdict }) => verdict);
    const kinds = (all) => all.flatMap(({ contains }) => contains.map(({ kind }) => kind));
    if (fix.id in TAKEN_OUT) {
      expect(kinds(earlier)).toContain(TAKEN_OUT[fix.id]);
      expect(kinds(later)).not.toContain(TAKEN_OUT[fix.id]);
    } else if (SHOWS_WHEN_RUN.includes(fix.id)) expect(verdicts(later)).toEqual(verdicts(earlier));
    else if (topic in SUCCESSES) {
      const isSuccess = (verdict) => SUCCESSES[topic].includes(verdict);
      expect(verdicts(earlier).filter(isSuccess)).toEqual([]);
      expect(verdicts(later).some(isSuccess), `line ${line} became ${verdicts(later)}`).toBe(true);
    } else expect(verdicts(later)).toEqual([]);
    expect(later.filter(alike).filter(proposes)).toEqual([]);
  });
});
