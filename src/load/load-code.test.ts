import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ALGORITHMS, compileToAssembly, ITERATORS } from '../../test/support/assembly.ts';
import { formatPosition, positionOf } from '../analysis/describe.ts';
import { ownershipOf } from '../analysis/ownership.ts';
import { load } from './load.ts';

/** Where each remark of that name is shown, and the lines that it may belong to. */
async function placesOf(name, inputs, folder, options = {}) {
  const build = await load(inputs, { sourceDirs: [folder], ...options });
  const { remarks } = build;
  const { userLocation, possibleUserLocations, isUserLocation } = ownershipOf(build);
  const show = (location) =>
    isUserLocation(location) ? formatPosition({ ...positionOf(build, location), column: 0 }) : 'library';
  return [...remarks.rows()]
    .filter((row) => remarks.pools.text(remarks.pools.nameOf(remarks.type(row))) === name)
    .map((row) => [userLocation(row), ...possibleUserLocations(row)].map(show).join(' or '))
    .sort();
}

test.each(['clang-22', 'clang-19', 'clang-14'])(
  '%s: a standard algorithm stands at its call, and twins stay open',
  async (compiler) => {
    const { folder, assembly, remarks } = compileToAssembly(compiler, 'a.cpp', ALGORITHMS);
    expect(await placesOf('Vectorized', [remarks, assembly], folder)).toEqual([
      'a.cpp:4',
      'a.cpp:5',
      'library or a.cpp:8 or a.cpp:9',
    ]);
    expect(await placesOf('Vectorized', [remarks, assembly], folder, { code: false })).toEqual([
      'library',
      'library',
      'library',
    ]);
  },
);

function compileRust(source) {
  const { folder, assembly } = compileToAssembly('rustc', 'k.rs', source, ['-Cremark=all', '-Zremark-dir=remarks']);
  const remarks = readdirSync(join(folder, 'remarks')).map((name) => join(folder, 'remarks', name));
  return [[...remarks, assembly], folder];
}

test("Rust: a for loop and an iterator chain stand on the user's lines", async () => {
  const compiled = compileRust(ITERATORS);
  expect(await placesOf('Vectorized', ...compiled)).toEqual(['k.rs:4']);
  expect(await placesOf('MissedDetails', ...compiled)).toEqual(['k.rs:11']);
});

test('remarks of a function that was inlined everywhere are placed too', async () => {
  const source = `#include <vector>
void ext();
static int helper(std::vector<int> &v) {
  ext();
  return v.size();
}
int f(std::vector<int> &v) { return helper(v) + 1; }`;
  const { folder, assembly, remarks } = compileToAssembly('clang-22', 'a.cpp', source);
  expect(await placesOf('LoadClobbered', [remarks, assembly], folder)).toEqual(Array(4).fill('a.cpp:5'));
});

test('a loop that is gone is not taken for the one that is left', async () => {
  const source = `#include <numeric>
float f(const float *a, const float *b, int n) {
  float few = std::accumulate(a, a + 3, 0.0f);
  return std::accumulate(b, b + n, few);
}`;
  const { folder, assembly, remarks } = compileToAssembly('clang-22', 'a.cpp', source);
  expect(await placesOf('FullyUnrolled', [remarks, assembly], folder)).not.toContain('a.cpp:4');
});
