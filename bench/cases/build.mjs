import { cpSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { toolFolder } from '../../scripts/tool-cache.mjs';
import { crate } from '../inputs.mjs';
import { bin, measure, runOnce, scratch } from '../measure.mjs';
import { atMost, fasterThan, note, seconds, times } from '../results.mjs';

const percent = (share) => `${(share * 100).toFixed(0)}%`;

/**
 * A copy of a published crate for each tool, with the command that builds it. cargo's messages go to a file beside the
 * copy, since any change inside it runs its build script again.
 */
function contenders(name, version) {
  const command = (folder, words, env) => {
    const cwd = scratch(folder);
    cpSync(crate(name, version), cwd, { recursive: true, filter: (path) => !path.endsWith('/target') });
    const args = ['-c', '"$@" 2> "$0" || { cat "$0" >&2; exit 1; }', `${cwd}.log`, ...words, 'remark', 'build'];
    return { program: 'sh', args, cwd, env: { CARGO_TARGET_DIR: undefined, CARGO_NET_OFFLINE: 'true', ...env } };
  };
  return [
    command('build', [process.execPath, bin('cargo-remark')]),
    // cargo-remark needs this to run on stable Rust.
    command('build-peer', [join(toolFolder, 'cargo-remark')], { RUSTC_BOOTSTRAP: '1' }),
  ];
}

/** How long cargo says that its last run took. */
function compileSeconds({ cwd }) {
  const [, minutes = 0, rest] = /Finished .* in (?:(\d+)m )?([\d.]+)s/.exec(readFileSync(`${cwd}.log`, 'utf8'));
  return 60 * Number(minutes) + Number(rest);
}

function judgeOwnWork(label, command, total) {
  const compile = compileSeconds(command);
  const own = total.seconds - compile;
  atMost(`${label}, ${seconds(own)} of own work against ${seconds(compile)} in cargo`, own / compile, 0.1, percent);
  atMost(`${label}, a rerun that changes nothing`, measure([command], 3)[0].seconds, 2);
}

function cleanBuild(name, version) {
  const commands = contenders(name, version);
  const [ours, peer] = commands.map(runOnce);
  fasterThan(`${name} with its dependencies, clean build to report`, ours, peer, 1);
  judgeOwnWork(name, commands[0], ours);
}

/** With its dependencies built, all the time goes into one crate, which optlens compiles as one codegen unit. */
function largeCrate(name, version) {
  const commands = contenders(name, version);
  commands.forEach(runOnce);
  for (const { cwd } of commands) {
    rmSync(join(cwd, 'target/remarks'), { recursive: true });
    utimesSync(join(cwd, 'src/lib.rs'), new Date(), new Date());
  }
  const [ours, peer] = commands.map(runOnce);
  note(`${name} alone, build to report`, `${seconds(ours.seconds)} against ${seconds(peer.seconds)}`);
  atMost(`${name} alone, against cargo-remark`, ours.seconds / peer.seconds, 1.3, times);
  judgeOwnWork(`${name} alone`, commands[0], ours);
}

export default function run() {
  cleanBuild('png', '0.18.1');
  cleanBuild('ripgrep', '14.1.1');
  largeCrate('regex-automata', '0.4.19');
}
