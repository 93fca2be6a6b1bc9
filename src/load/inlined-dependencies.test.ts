import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratch } from '../../test/support/files.ts';
import { output } from '../../test/support/run.ts';
import { sourceAt } from '../analysis/describe.ts';
import { load } from './load.ts';

const DEPENDENCY = `pub fn total<T: Copy + Into<u64>>(v: &[T], out: &mut [u64], at: &[usize]) {
    for (i, x) in v.iter().enumerate() {
        out[at[i]] += (*x).into();
        small(out, i);
    }
}
#[inline]
pub fn small(out: &mut [u64], i: usize) { out[i] ^= 1; }
`;
// Its lines overlap those of the dependency's file of the same name.
const OWN = `fn weigh(a: &[u8]) -> usize {
  let mut s = 0;
  for x in a { s = s * 31 + *x as usize; }
  s
}
pub fn both(a: &[u8], out: &mut [u64], at: &[usize]) -> usize {
  my_dep::total(a, out, at);
  my_dep::small(out, a.len());
  std::collections::HashSet::<&u8>::from_iter(a).len() + weigh(a)
}
`;

test.each([[[]], [['-Csymbol-mangling-version=v0']]])(
  "a dependency's code inside the user's crate is not in the user's file of that name: %s",
  async (flags) => {
    const home = scratch({ 'registry/src/index/my-dep-1.0.0/src/lib.rs': DEPENDENCY });
    const root = scratch({
      'Cargo.lock':
        '[[package]]\nname = "app"\nversion = "0.1.0"\n\n[[package]]\nname = "my-dep"\nversion = "1.0.0"\nsource = "registry"\n',
      'src/lib.rs': OWN,
    });
    const common = [
      '--crate-type=lib',
      '--edition=2021',
      '-Copt-level=3',
      '-Cdebuginfo=1',
      '-Ccodegen-units=1',
      `--out-dir=${root}`,
      ...flags,
    ];
    const folder = join(home, 'registry/src/index/my-dep-1.0.0');
    // As cargo does, which names a dependency's files by their whole paths.
    output('rustc', [...common, '--crate-name=my_dep', join(folder, 'src/lib.rs')], { cwd: folder });
    output(
      'rustc',
      [
        ...common,
        '--crate-name=app',
        'src/lib.rs',
        '--extern=my_dep=libmy_dep.rlib',
        '-Cremark=all',
        '-Zremark-dir=remarks',
      ],
      {
        cwd: root,
        env: { RUSTC_BOOTSTRAP: '1' },
      },
    );
    vi.stubEnv('CARGO_HOME', home);
    const build = await load([join(root, 'remarks')], { sourceDirs: [root] });
    vi.unstubAllEnvs();

    const { remarks } = build;
    const positionsOf = (isWanted) =>
      Array.from(remarks.rows(), (row) => remarks.location(row))
        .filter((location) => remarks.pools.columnAt(location) > 1 && isWanted(sourceAt(build, location)))
        .map((location) => [remarks.pools.lineAt(location), remarks.pools.columnAt(location)]);
    const linesOf = (positions) => [...new Set(positions.map(([line]) => line))].sort((a, b) => a - b);
    const own = positionsOf(({ owner }) => owner === 'user');
    const theirs = positionsOf(({ name }) => name === join(folder, 'src/lib.rs'));
    const isInCode =
      (text) =>
      ([line, column]) =>
        /\S/.test(text.split('\n')[line - 1]?.slice(column - 2, column) ?? '');
    expect(own.filter((position) => !isInCode(OWN)(position))).toEqual([]);
    expect(theirs.filter((position) => !isInCode(DEPENDENCY)(position))).toEqual([]);
    expect(linesOf(own)).toEqual(expect.arrayContaining([3, 7, 9]));
    expect(linesOf(own)).not.toContain(2);
    expect(linesOf(theirs)).toEqual(expect.arrayContaining([2, 3, 8]));
    const names = Array.from(remarks.rows(), (row) => sourceAt(build, remarks.location(row))).flatMap((source) =>
      source?.owner === 'user' ? source.name : [],
    );
    expect(new Set(names)).toEqual(new Set(['src/lib.rs']));
  },
);

const MIXED = `pub struct Table<T>(pub Vec<T>);
impl<T: Copy + Into<u64>> my_dep::Sum for Table<T> {
    #[inline(never)]
    fn sum(&self, at: &[usize]) -> u64 { let mut s = 0; for i in at { s += self.0[*i].into(); } s }
}
pub trait Cells {
    fn cells(&self) -> &[u64];
    #[inline(never)]
    fn total(&self, at: &[usize]) -> u64 { let mut s = 0; for i in at { s += self.cells()[*i]; } s }
}
impl Cells for my_dep::Grid { fn cells(&self) -> &[u64] { &self.0 } }
`;

test.each(['legacy', 'v0'])(
  "the user's impl of a dependency's trait, and their trait on its type, stay theirs: %s",
  async (mangling) => {
    // The dependency's source is not at hand, as with one from Git, and the user's library has no remark files.
    const dependency = scratch({
      'lib.rs': 'pub struct Grid(pub Vec<u64>);\npub trait Sum { fn sum(&self, at: &[usize]) -> u64; }\n',
    });
    const root = scratch({
      'Cargo.lock': '[[package]]\nname = "my-dep"\nversion = "0.0.0"\nsource = "git"\n',
      'src/lib.rs': MIXED,
      'src/tool.rs': `use {app::*, my_dep::*};
pub fn run(t: &Table<u8>, g: &Grid, at: &[usize]) -> u64 { t.sum(at) + g.total(at) }\n`,
    });
    const flags = `--crate-type=lib --edition=2021 -O -g -L. -Zunstable-options -Csymbol-mangling-version=${mangling}`;
    const compile = (...args) =>
      output('rustc', [...flags.split(' '), ...args], { cwd: root, env: { RUSTC_BOOTSTRAP: '1' } });
    compile('--crate-name=my_dep', join(dependency, 'lib.rs'));
    compile('--crate-name=app', 'src/lib.rs', '--extern=my_dep');
    compile('src/tool.rs', '--extern=my_dep', '--extern=app', '-Cremark=all', '-Zremark-dir=remarks');
    const build = await load([join(root, 'remarks')], { sourceDirs: [root] });

    const { remarks } = build;
    const { pools } = remarks;
    const inLibrary = Array.from(remarks.rows(), (row) => remarks.location(row)).filter(
      (location) => pools.text(pools.recordedName(pools.fileAt(location))) === 'src/lib.rs',
    );
    expect(inLibrary.map((location) => pools.lineAt(location))).toEqual(expect.arrayContaining([4, 9]));
    expect(new Set(inLibrary.map((location) => sourceAt(build, location).owner))).toEqual(new Set(['user']));
  },
);
