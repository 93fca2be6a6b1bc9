import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached, ripgrep, runIn, sqliteSource } from '../inputs.mjs';
import { measure, median, optlens, scratch } from '../measure.mjs';
import { atMost, megabytes, note, seconds, times } from '../results.mjs';

const SAMPLES = 1_000_000;
const RATE = 40_000;
const PAIRS = 15;

/** Searches with patterns of several kinds, for as long as a million samples take. */
function search() {
  const [rg, text] = [join(ripgrep(), 'target/release/rg'), join(sqliteSource(), 'sqlite3.c')];
  const searches = [`-c '\\w+\\s+\\w{9}\\('`, `-n -i -w 'struct|[a-z]+_t'`, `--json '(\\w+)->(\\w+)'`];
  const round = searches.map((flags) => `${rg} -j1 ${flags} ${text}`).join('; ');
  return `while [ $SECONDS -le ${SAMPLES / RATE} ]; do ${round}; done > /dev/null`;
}

const recorded = (name, flags) =>
  join(
    cached(name, (folder) =>
      runIn(folder, 'perf', [
        'record',
        '-q',
        '-N',
        '-m',
        '16M',
        '-F',
        String(RATE),
        ...flags,
        '--',
        'bash',
        '-c',
        search(),
      ]),
    ),
    'perf.data',
  );

/** A program that times itself, so that the start of the profiler does not count. */
const TIMED = `#include <stdio.h>
#include <time.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(int count, char **args) {
  double start = now();
  unsigned state = count;
  for (int i = 0; i < 500000000; i++) state = (state ^ state >> 7) * 31 + i;
  fprintf(fopen(args[1], "a"), "%f\\n", now() - start);
  return state == 7;
}
`;

function slowdown() {
  const cwd = scratch('sampling');
  writeFileSync(join(cwd, 'timed.c'), TIMED);
  runIn(cwd, 'gcc', ['-O2', '-g', 'timed.c', '-o', 'timed']);
  measure(
    [{ program: './timed', args: ['plain'], cwd }, optlens(['profile', './timed', '--', 'sampled'], { cwd })],
    PAIRS,
  );
  const [plain, sampled] = ['plain', 'sampled'].map((name) =>
    median(readFileSync(join(cwd, name), 'utf8').trim().split('\n').map(Number)),
  );
  return sampled / plain - 1;
}

export default function run() {
  const cwd = ripgrep();
  for (const [label, data] of [
    ['a million samples of ripgrep', recorded('ripgrep-samples', [])],
    ['the same with call chains', recorded('ripgrep-chains', ['-g'])],
  ]) {
    const [ours, peer] = measure([
      optlens(['hot', data], { cwd }),
      { program: 'perf', args: ['report', '--stdio', '--sort', 'symbol', '-i', data], cwd },
    ]);
    atMost(
      `${label}, ${seconds(ours.seconds)} against ${seconds(peer.seconds)} for perf report`,
      ours.seconds / peer.seconds,
      3,
      times,
    );
    atMost(`${label}, peak memory`, ours.bytes, 500e6, megabytes);
  }
  const [binaryAlone] = measure([optlens(['findings', 'target/release/rg'], { cwd })]);
  note('of which reading the binary', seconds(binaryAlone.seconds));
  atMost('a program under optlens profile is slower by', slowdown(), 0.05, (part) => `${(100 * part).toFixed(1)}%`);
}
