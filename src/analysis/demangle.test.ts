import { expect, test } from 'vitest';
import { demangle } from '../binary/demangler.ts';

test.each([
  ['_ZN4demo4SpanIiE3addEi', 'demo::Span<int>::add(int)'],
  ['__ZN4demo3runEv', 'demo::run()'],
  ['_ZN4kern3dot17h0123456789abcdefE', 'kern::dot'],
  ['_RINvCs1234_4kern7generichEB2_', 'kern::generic::<u8>'],
  ['_ZN4demo3BoxIcE3setITnNSt9enable_ifILb1EiE4typeELi0EEEvc', 'demo::Box<…>::set<…>(…)'],
  ['_ZZ3runITnNSt9enable_ifILb1EiE4typeELi0EEvvENKUlvE_clEv', 'run<…>(…)::{local}'],
  ['?add@Span@@QEAAXH@Z', expect.stringContaining('Span::add(int)')],
])('%s is demangled', (symbol, name) => {
  expect(demangle(symbol)).toEqual(name);
});

test.each(['f', 'i', 'main', '_Zombie', '_Reset', '_R0', '?', ''])('"%s" stays as it is', (name) => {
  expect(demangle(name)).toBe(name);
});

test('a name nested too deeply stays mangled, and costs the next one nothing', () => {
  const deep = `_Z1f${'P'.repeat(60_000)}i`;
  expect(demangle(deep)).toBe(deep);
  expect(demangle('_Z1gv')).toBe('g()');
});

test("ThinLTO's suffix is no part of a name", () => {
  expect(['mix.llvm.7206456741', '_ZL3mixi.llvm.12'].map(demangle)).toEqual(['mix', 'mix(int)']);
});
