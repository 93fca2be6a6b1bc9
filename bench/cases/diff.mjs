import { spawnSync } from 'node:child_process';
import { sqlite, sqliteClang19, sqliteShifted } from '../inputs.mjs';
import { measure, optlens, scratch } from '../measure.mjs';
import { atMost, note, times } from '../results.mjs';

function countsOf({ program, args, cwd }) {
  const { stdout } = spawnSync(program, [...args, '--format', 'json', '--top', '1'], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  return JSON.parse(stdout).counts;
}

export default function run() {
  const cwd = sqlite();
  const shifted = optlens(['diff', sqliteShifted(), '.'], { cwd });
  const upgraded = optlens(['diff', sqliteClang19(), '.'], { cwd, statuses: [0, 1] });
  const [report, ...diffs] = measure([
    optlens(['report', '.', '-s', '.', '-o', scratch('report')], { cwd, before: () => scratch('report') }),
    shifted,
    upgraded,
  ]);
  for (const [i, label] of ['100 lines at the top', 'clang 19 against 22'].entries()) {
    atMost(`SQLite, ${label}, diff against one report`, diffs[i].seconds / report.seconds, 2.5, times);
  }

  const { unchanged, ...changes } = countsOf(shifted);
  const total = Object.values(changes).reduce((sum, count) => sum + count);
  atMost(`SQLite, 100 lines at the top, changes beside ${unchanged} unchanged findings`, total, 0, String);
  const counts = Object.entries(countsOf(upgraded)).map(([kind, count]) => `${count} ${kind}`);
  note('SQLite, clang 19 against 22', counts.join(', '));
}
