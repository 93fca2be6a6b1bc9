import { expect, test } from 'vitest';
import { briefName } from './function-name.tsx';

test.each([
  ['demo::run(int*, int)', 'demo::run(int*, int)'],
  ['a_plain_c_function_with_a_very_long_name_indeed', 'a_plain_c_function_with_a_very_long_name_indeed'],
  ['std::vector<int, std::allocator<int> >::push_back(int const&)', 'std::vector<…>::push_back(…)'],
  ['testing::internal::(anonymous namespace)::Printer<char>::operator<<(int) const', 'Printer<…>::operator<<(…) const'],
  ['testing::internal::MatcherBase<int (int)>::operator()()', 'MatcherBase<…>::operator()()'],
  ['<regex_automata::util::captures::GroupInfo as core::fmt::Debug>::fmt', 'GroupInfo::fmt'],
  ['<hashbrown::map::HashMap<alloc::sync::Arc<str>, fn() -> u8>>::insert', 'HashMap<…>::insert'],
  ['core::ptr::drop_in_place::<alloc::vec::Vec<regex_syntax::hir::Hir>>', 'core::ptr::drop_in_place::<…>'],
])('%s', (name, brief) => expect(briefName(name)).toBe(brief));
