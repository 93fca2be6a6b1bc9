import { expect, test } from 'vitest';
import { worstOwnGenerics } from './fixes.ts';

const item = (name, copies, instructions) => ({
  name,
  copies,
  instructions,
  own: true,
  generic: true,
  language: 'rust',
});

test('many copies that cost next to nothing are not among the worst', () => {
  const items = [item('getter', 97, 2), item('search', 2, 12_000), item('once', 1, 50_000), item('sort', 4, 400)];
  expect(worstOwnGenerics(items, 'instructions').map(({ name }) => name)).toEqual(['search', 'sort']);
});
