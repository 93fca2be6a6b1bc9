import { expect, test } from 'vitest';
import { demangle } from '../../binary/demangler.ts';
import { calleeName, scopeName, symbolKey } from './names.ts';

test.each([
  ['blend.llvm.123', 'blend'],
  ['_Z5totalPKfi', 'total(float const*, int)'],
  ['_Z5twiceIiET_S0_', 'twice'],
  ['_ZN3VecC2Ei', 'Vec::Vec(int)'],
  ['_ZN3VecD2Ev', 'Vec::~Vec()'],
  ['_ZNK3VecclEi', 'Vec::operator()(int) const'],
  ['_ZN3Vec2ltEv', 'Vec::lt()'],
  ['_ZN4work3sum17h0123456789abcdefE', 'work::sum'],
  ['_ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$4fill17h0123456789abcdefE', 'core::slice::fill'],
  ['_ZN4work14Stack$LT$T$GT$4push17h0123456789abcdefE', 'work::Stack::push'],
  ['_ZN57_$LT$work..Stack$LT$T$GT$$u20$as$u20$core..fmt..Debug$GT$3fmt17h0123456789abcdefE', 'work::Stack::Debug::fmt'],
  ['_ZN4core3ptr31drop_in_place$LT$work..Node$GT$17h0123456789abcdefE', 'core::ptr::drop_in_place'],
  ['_RINvCs4mRDN4CVfG5_4work3bigfEB2_', 'work::big'],
])('%s is written in %s', (symbol, name) => {
  expect(scopeName(symbol, demangle)).toBe(name);
});

test('calls know a function without its parameters', () => {
  expect(calleeName('Vec::operator()(int) const', 'a.cpp')).toBe('Vec::operator()');
});

test('an instantiation keeps its key through a new hash, and differs from another', () => {
  const key = (symbol) => symbolKey(symbol, demangle);
  expect(key('_RINvCs4mRDN4CVfG5_4work3bigfEB2_')).toBe(key('_RINvCs1aRDN4CVfG5_4work3bigfEB2_'));
  expect(key('_RINvCs4mRDN4CVfG5_4work3bigfEB2_')).not.toBe(key('_RINvCs4mRDN4CVfG5_4work3bigmEB2_'));
});
