import { cpSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { toolFolder } from '../../scripts/tool-cache.mjs';
import { crate } from '../inputs.mjs';
import { bin, measure, runOnce, scratch } from '../measure.mjs';
import { atMost, fasterThan, note, seconds, times } from '../results.mjs';
import { sameCodeShare } from '../same-code.mjs';

const percent = (share) => `${(share * 100).toFixed(2)}%`;

/**
 * A copy of a published crate for each tool, with the command that builds it. cargo's messages go to a file beside the
 * copy, since any change inside it runs its build script again.
 */
function contenders(name, version) {
  const command = (folder, words, env) => {
    const cwd = scratch(folder);
    cpSync(crate(name, version), cwd, { recursive: true, filter: (path) => !path.endsWith('/target') });
    const args = ['-c', '"$@" 2> "$0" || { cat "$0" >&2; exit 1; }', `${cwd}.log`, ...words];
    return { program: 'sh', args, cwd, env: { CARGO_TARGET_DIR: undefined, CARGO_NET_OFFLINE: 'true', ...env } };
  };
  const ours = [process.execPath, bin('optlens'), 'build'];
  return [
    command('build', ours),
    command('build-plain', ['cargo', 'build', '--release']),
    command('build-quick', [...ours, '--quick']),
    // cargo-remark needs this to run on stable Rust.
    command('build-peer', [join(toolFolder, 'cargo-remark'), 'remark', 'build'], { RUSTC_BOOTSTRAP: '1' }),
  ];
}

/** How long cargo says that its last run took. */
function compileSeconds({ cwd }) {
  const [, minutes = 0, rest] = /Finished .* in (?:(\d+)m )?([\d.]+)s/.exec(readFileSync(`${cwd}.log`, 'utf8'));
  return 60 * Number(minutes) + Number(rest);
}

function judge(label, commands, limit) {
  const [ours, plain, quick, peer] = commands.map(runOnce);
  const inCargo = seconds(compileSeconds(commands[0]));
  const figures = `${label}, ${seconds(ours.seconds)} (${inCargo} in cargo) against cargo's own ${seconds(plain.seconds)}`;
  if (limit) atMost(figures, ours.seconds / plain.seconds, limit, times);
  else note(figures, times(ours.seconds / plain.seconds));
  fasterThan(`${label}, --quick against cargo-remark`, quick, peer, 1);
  atMost(`${label}, a rerun that changes nothing`, measure([commands[0]], 3)[0].seconds, 2);
}

function ripgrep() {
  const commands = contenders('ripgrep', '14.1.1');
  judge('ripgrep, clean build to report', commands, 1.5);
  const [ours, plain] = commands.map(({ cwd }) => join(cwd, 'target'));
  const [{ path }] = JSON.parse(readFileSync(join(ours, 'remarks/optlens-capture.json'), 'utf8')).binaries;
  const differing = 1 - sameCodeShare(join(plain, 'release/rg'), path);
  atMost("ripgrep's functions that differ from the plain build's", differing, 0.002, percent);
}

/** With its dependencies built, all the time goes into one crate, which optlens compiles twice. */
function largeCrate(name, version) {
  const commands = contenders(name, version);
  commands.forEach(runOnce);
  for (const { cwd } of commands) {
    rmSync(join(cwd, 'target/remarks'), { recursive: true, force: true });
    utimesSync(join(cwd, 'src/lib.rs'), new Date(), new Date());
  }
  judge(`${name} alone`, commands, 2);
}

export default function run() {
  judge('png, clean build to report', contenders('png', '0.18.1'));
  ripgrep();
  largeCrate('regex-automata', '0.4.19');
}
