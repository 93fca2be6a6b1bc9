// Installs the programs that the tests and benchmarks run, or names those that are missing.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { condaFolder, condaProgram, toolFolder } from './tool-cache.mjs';

/** Debian's packages, each with a program or path that shows it is there. */
const TEST_PACKAGES = {
  'clang-22': 'clang-22',
  'llvm-22': 'llvm-mca-22',
  'libclang-rt-22-dev': '/usr/lib/llvm-22/lib/clang/22/lib/linux',
  'clang-tools-22': 'clang-scan-deps-22',
  'lld-22': 'ld.lld-22',
  'libc++-22-dev': '/usr/lib/llvm-22/include/c++/v1/vector',
  'clang-19': 'clang-19',
  'llvm-19': 'llvm-remarkutil-19',
  'clang-14': 'clang-14',
  'llvm-14': 'llvm-mca-14',
  'g++': 'g++',
  make: 'make',
  cmake: 'cmake',
  'ninja-build': 'ninja',
  'libtool-bin': 'libtool',
  meson: 'meson',
  ccache: 'ccache',
  sqlite3: 'sqlite3',
  chromium: 'chromium',
  'firefox-esr': 'firefox-esr',
  'webkit2gtk-driver': 'WebKitWebDriver',
  xvfb: 'xvfb-run',
  xauth: 'xauth',
  git: 'git',
  'gcc-aarch64-linux-gnu': 'aarch64-linux-gnu-gcc',
  dwz: 'dwz',
  'linux-perf': 'perf',
  valgrind: 'valgrind',
  procps: 'pgrep',
  'qemu-user': 'qemu-aarch64',
  'libc6-dev-arm64-cross': '/usr/aarch64-linux-gnu/include/stdio.h',
};
const PEER_PACKAGES = {
  'llvm-22-tools': '/usr/lib/llvm-22/share/opt-viewer',
  googletest: '/usr/src/googletest',
  time: 'time',
};

/** Environments from conda-forge, for what Debian lacks: their packages, and a program that shows each is there. */
const CONDA_ENVIRONMENTS = {
  cmake: { packages: ['cmake=4'], program: 'cmake' },
  clang: { packages: ['clang=23', 'clangxx=23'], program: 'clang++' },
  gcc: { packages: ['gcc=16', 'gxx=16'], program: 'g++' },
  samply: { packages: ['samply=0.13'], program: 'samply' },
  geckodriver: { packages: ['geckodriver'], program: 'geckodriver' },
  // Only for scripts/editor-screenshot.mjs.
  'code-server': { packages: ['code-server=4.114'], program: 'code-server' },
  nvim: { packages: ['nvim=0.12'], program: 'nvim' },
};

const succeeds = (program, args) => spawnSync(program, args, { stdio: 'ignore' }).status === 0;
const isThere = (sign) => (sign.startsWith('/') ? existsSync(sign) : which.sync(sign, { nothrow: true }) !== null);

function run(program, args) {
  console.log(`$ ${program} ${args.join(' ')}`);
  execFileSync(program, args, { stdio: 'inherit' });
}

function stop(message) {
  console.error(message);
  process.exit(1);
}

function aptGet(args) {
  const command = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args];
  if (process.getuid() === 0) run(command[0], command.slice(1));
  else run('sudo', command);
}

function installPackages(packages) {
  const missing = () => Object.keys(packages).filter((name) => !isThere(packages[name]));
  if (missing().length > 0 && isThere('apt-get')) {
    aptGet(['update']);
    const offered = missing().filter((name) => succeeds('apt-get', ['install', '--simulate', name]));
    aptGet(['install', '-y', '--no-install-recommends', ...offered]);
  }
  if (missing().length > 0) {
    stop(
      `Install these, then run this again: ${missing()
        .map((name) => `${packages[name]} (Debian: ${name})`)
        .join(', ')}.`,
    );
  }
}

function installCrates(crates) {
  if (!isThere('rustup')) stop('Install Rust with rustup, then run this again.');
  for (const [name, version] of Object.entries(crates)) {
    if (!existsSync(join(toolFolder, name)))
      run('cargo', ['install', `${name}@${version}`, '--root', dirname(toolFolder)]);
  }
}

export function installCondaEnvironments(names) {
  for (const name of names) {
    const { packages, program } = CONDA_ENVIRONMENTS[name];
    if (existsSync(condaProgram(name, program))) continue;
    if (!isThere('micromamba')) stop('Install micromamba, then run this again.');
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', condaFolder(name), '-c', 'conda-forge', ...packages]);
  }
}

export function installTestTools() {
  installPackages(TEST_PACKAGES);
  installCondaEnvironments(Object.keys(CONDA_ENVIRONMENTS).filter((name) => name !== 'code-server'));
  installCrates({ 'cargo-pgo': '0.3.0', 'cargo-llvm-lines': '0.4.48' });
  if (!succeeds('rustup', ['run', 'nightly', 'rustc', '-V']))
    run('rustup', ['toolchain', 'install', 'nightly', '--profile', 'minimal']);
}

export function installPeers() {
  installPackages({ ...TEST_PACKAGES, ...PEER_PACKAGES });
  installCrates({ 'cargo-remark': '0.1.2' });
}
