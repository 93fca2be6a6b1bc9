import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import which from 'which';
import { output } from '../../../test/support/run.ts';
import { demangle } from '../../load/demangler.ts';
import { parseCppName } from './cpp-name.ts';
import { templateSkeleton } from './itanium-symbol.ts';
import { parseRustName } from './rust-name.ts';
import { readV0Symbol } from './v0-symbol.ts';

const exportsOf = (library) =>
  output('llvm-nm-22', ['-D', '--defined-only', '--format=just-symbols', library])
    .split('\n')
    .map((line) => line.split('@')[0]);

describe('v0 symbols', () => {
  let symbols = [];
  beforeAll(() => {
    const sysroot = output('rustc', ['--print', 'sysroot']).trim();
    const [library] = output('find', [join(sysroot, 'lib'), '-name', 'librustc_driver*']).split('\n');
    symbols = exportsOf(library).filter((symbol) => symbol.startsWith('_R'));
  });

  test("each of rustc's own gives a definition that ends in the same function", () => {
    expect(symbols.length).toBeGreaterThan(1000);
    const wrong = symbols.filter((symbol) => {
      const definition = demangle(`_R${readV0Symbol(symbol)?.definition}`);
      return !definition.endsWith(`::${parseRustName(demangle(symbol)).path.at(-1)}`);
    });
    expect(wrong).toEqual([]);
  });

  test('a damaged or endless one is refused', () => {
    const damage = fc.tuple(fc.constantFrom(...symbols.slice(0, 500)), fc.nat(200), fc.stringMatching(/^\w{0,3}$/));
    fc.assert(
      fc.property(damage, ([symbol, at, text]) => {
        const read = readV0Symbol(symbol.slice(0, at) + text + symbol.slice(at + 2));
        expect(read === null || read.definition.includes('C')).toBe(true);
      }),
      { numRuns: 3000 },
    );
    expect(['_RNvB_3foo', `_RINvC1a1f${'S'.repeat(50_000)}hE`, '_RINvC1a1f'].map(readV0Symbol)).toEqual([
      null,
      null,
      null,
    ]);
  });
});

test('any text parses as a Rust name', () => {
  const token = fc.constantFrom(..."< > ( ) [ ] { } :: , ; & * + dyn impl for as fn -> a B 'a '|' \"".split(' '));
  fc.assert(
    fc.property(fc.array(token, { maxLength: 60 }), (tokens) => Array.isArray(parseRustName(tokens.join(' ')).path)),
    { numRuns: 3000 },
  );
});

describe('C++ names', () => {
  test.each([
    ['std::vector<int, std::allocator<int> >::push_back(int const&)', 'std::vector::push_back', true],
    ['(anonymous namespace)::f(std::vector<int>) const &', '(anonymous namespace)::f', false],
    ['operator<< <char>(Stream&, char)', 'operator<<', true],
    ['Box<int>::operator->() const', 'Box::operator->', true],
    ['Less::operator()(int, int) const', 'Less::operator()', false],
    ['run<int>(int)::{lambda(int)#2}::operator()(int) const', 'run::{lambda#2}::operator()', true],
    ['Heap::operator new[](unsigned long)', 'Heap::operator new[]', false],
    ['name[abi:cxx11]()', 'name', false],
  ])('%s is %s', (text, name, isTemplate) => {
    expect(parseCppName(text)).toEqual({ path: name.split('::'), isTemplate });
  });

  test("LLVM's symbols share a skeleton only if they share a name", () => {
    const [library] = /\/\S*libLLVM\S*/.exec(output('ldd', [which.sync('llvm-mca-22')]));
    const names = new Map();
    for (const symbol of exportsOf(library)) {
      const skeleton = templateSkeleton(symbol);
      if (skeleton === null || demangle(symbol) === symbol) continue;
      names.set(skeleton, (names.get(skeleton) ?? new Set()).add(parseCppName(demangle(symbol)).path.join('::')));
    }
    expect(names.size).toBeGreaterThan(500);
    expect([...names].filter(([, different]) => different.size > 1)).toEqual([]);
  });
});
