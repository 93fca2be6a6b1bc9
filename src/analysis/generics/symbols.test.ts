import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import which from 'which';
import { output } from '../../../test/support/run.ts';
import { demangle } from '../../binary/demangler.ts';
import { templateSkeleton } from '../symbols/itanium-skeleton.ts';
import { readableScopes } from '../symbols/readable-name.ts';
import { readV0Symbol } from '../symbols/rust-definition.ts';
import { parseRustName } from '../symbols/rust-name.ts';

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
    expect(readableScopes(text)).toEqual({ path: name.split('::'), isTemplate });
  });

  test.each([
    ['a local type', '_ZN3BoxIZN4Test4bodyEvE5LocalE3getEv'],
    ['the second local type of its name', '_ZN3BoxIZ4mainE5Local_0E3getEv'],
    ['a lambda', '_ZN3BoxIZ4mainEUlRKiE0_E3getEv'],
    ['an enumerator', '_ZN3BoxILN2ns4ModeE2EE3getEv'],
  ])('an argument that is %s needs no demangler', (_, symbol) => {
    expect(readableScopes(demangle(symbol)).path).toEqual(['Box', 'get']);
    expect(templateSkeleton(symbol)).toBe(templateSkeleton('_ZN3BoxIiE3getEv'));
  });

  test("LLVM's symbols have the name of their skeleton", () => {
    const [library] = /\/\S*libLLVM\S*/.exec(output('ldd', [which.sync('llvm-mca-22')]));
    const nameOf = (symbol) => readableScopes(demangle(symbol)).path.join('::');
    const pairs = exportsOf(library)
      .filter((symbol) => templateSkeleton(symbol)?.includes('cv1T') === false && demangle(symbol) !== symbol)
      .map((symbol) => [nameOf(symbol), nameOf(templateSkeleton(symbol)), symbol]);
    expect(pairs.length).toBeGreaterThan(2000);
    expect(pairs.filter(([full, short]) => full !== short)).toEqual([]);
  });
});
