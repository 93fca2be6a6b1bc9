import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseName, textOf } from './name-tree.ts';
import { fitName, withoutClone, withoutParameters } from './readable-name.ts';

const DECODER =
  '<image_webp::lossless::LosslessDecoder<std::io::Take<&mut std::io::Cursor<alloc::vec::Vec<u8>>>>>::decode';
const MATRIX =
  'Eigen::internal::assign<Eigen::Matrix<float, -1, 1, 0, -1, 1>, Eigen::Block<Eigen::Matrix<float, -1, 1, 0, -1, 1> > >(float const*, long)';

test.each([
  [DECODER, 200, DECODER],
  [DECODER, 70, '<LosslessDecoder<Take<&mut Cursor<…>>>>::decode'],
  [DECODER, 40, '<LosslessDecoder<Take<…>>>::decode'],
  [DECODER, 26, 'LosslessDecoder<…>::decode'],
  [DECODER, 12, '…::decode'],
  [MATRIX, 70, 'Eigen::internal::assign<Matrix<…>, Block<…>>(float const*, long)'],
  [MATRIX, 36, 'Eigen::internal::assign<…>(…)'],
  [
    '<alloc::vec::Vec<u8> as core::iter::traits::collect::FromIterator<u8>>::from_iter::<I>',
    36,
    'Vec<…>::from_iter::<…>',
  ],
  ['core::fmt::num::<impl core::fmt::Debug for usize>::fmt', 30, 'core::fmt::num::usize::fmt'],
  ['grep_printer::standard::StandardImpl<M,W>::write_line::{{closure}}', 30, '…::write_line::{{closure}}'],
  ['std::operator<< <std::char_traits<char> >(std::ostream&, char const*)', 26, 'std::operator<< <…>(…)'],
  [
    '(anonymous namespace)::Parser::run(Input&)::{lambda(int)#1}::operator()(int) const',
    60,
    'Parser::run(Input&)::{lambda(int)#1}::operator()(int) const',
  ],
  ['a_c_function_with_a_very_long_name', 12, 'a_c_functio…'],
])('%s in %i', (name, width, fitted) => expect(fitName(name, width)).toBe(fitted));

test.each([
  ['Box<int (*)(char)>::get(int) const &', 'Box<int (*)(char)>::get'],
  ['Less::operator()(int, int) const', 'Less::operator()'],
  ['<(u8, u16) as core::fmt::Debug>::fmt', '<(u8, u16) as core::fmt::Debug>::fmt'],
  ['sum(int) [clone .isra.0] [clone .cold]', 'sum'],
  ['sum.constprop.0', 'sum'],
])('%s without parameters', (name, bare) => expect(withoutParameters(withoutClone(name))).toBe(bare));

test('any text fits its width, and a tree keeps all of its text', () => {
  const text = fc.string({
    unit: fc.constantFrom(...'<>()[]{} ,-', '::', 'a', 'operator', ' as ', 'impl '),
    maxLength: 60,
  });
  const property = fc.property(text, fc.integer({ min: 1, max: 40 }), (name, width) => {
    expect(fitName(name, width).length).toBeLessThanOrEqual(width);
    expect(textOf(parseName(name)).startsWith(name)).toBe(true);
  });
  fc.assert(property, { seed: 16, numRuns: 500 });
  expect(fitName(`f${'<a'.repeat(4000)}${'>'.repeat(4000)}::g`, 10)).toBe('f<a<…>>::g');
});
