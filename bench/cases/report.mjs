import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { googletest, regexAutomata, sqlite } from '../inputs.mjs';
import { folderBytes, measure, optlens, peer, scratch } from '../measure.mjs';
import { atMost, fasterThan, megabytes, note, times } from '../results.mjs';

function besideThePeer(label, cwd, remarks, target) {
  const [ourOutput, peerOutput] = [scratch('report'), scratch('peer-report')];
  const [ours, findings, theirs] = measure([
    optlens(['report', remarks, '-s', '.', '-o', ourOutput], { cwd, before: () => scratch('report') }),
    optlens(['findings', remarks, '-s', '.'], { cwd }),
    peer('analyze-remarks', [remarks, '--source-dir', '.', '--output-dir', peerOutput], {
      cwd,
      before: () => scratch('peer-report'),
    }),
  ]);
  fasterThan(`${label}, report against analyze-remarks`, ours, theirs, target);
  atMost(`${label}, findings as a share of report`, findings.seconds / ours.seconds, 1, times);
  note(`${label}, memory`, `${megabytes(ours.bytes)} against ${megabytes(theirs.bytes)}`);
  note(`${label}, output`, `${megabytes(folderBytes(ourOutput))} against ${megabytes(folderBytes(peerOutput))}`);
  return { ours, theirs, output: folderBytes(ourOutput) };
}

function smallInput() {
  const folder = scratch('small');
  const start = readFileSync(join(sqlite(), 'sqlite3.opt.yaml')).subarray(0, 100_000);
  writeFileSync(join(folder, 'small.opt.yaml'), start.subarray(0, start.lastIndexOf('--- !')));
  const commands = { report: ['report', '.', '-o', 'html'], stats: ['stats', '.'], findings: ['findings', '.'] };
  const [bare, ...ours] = measure(
    [
      { program: process.execPath, args: ['-e', '0'] },
      ...Object.values(commands).map((args) => optlens(args, { cwd: folder })),
    ],
    21,
  );
  for (const [i, name] of Object.keys(commands).entries()) {
    atMost(`100 KB, ${name} beyond a bare Node`, ours[i].seconds - bare.seconds, 0.06);
  }
}

export default function run() {
  const { ours, theirs, output } = besideThePeer('SQLite', sqlite(), '.', 10);
  atMost("SQLite, memory as a share of the peer's", ours.bytes / theirs.bytes, 0.5, times);
  atMost('SQLite, output', output, 12e6, megabytes);
  besideThePeer('googletest', googletest(), 'remarks', 5);
  besideThePeer('regex-automata', regexAutomata(), 'remarks', 3);

  const cwd = sqlite();
  const count = { program: 'llvm-remarkutil-22', args: ['count', '--parser=yaml', 'sqlite3.opt.yaml'], cwd };
  fasterThan(
    'SQLite, stats against llvm-remarkutil count',
    ...measure([optlens(['stats', 'sqlite3.opt.yaml'], { cwd }), count]),
    8,
  );
  smallInput();
}
