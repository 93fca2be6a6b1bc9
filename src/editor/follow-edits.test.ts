import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EditMap } from './follow-edits.ts';

test('a line that is kept is found again, and one that is removed is not', () => {
  const fates = fc.array(fc.constantFrom('kept', 'removed', 'added'), { maxLength: 60 });
  fc.assert(
    fc.property(fates, (all) => {
      const lines = (without) => all.flatMap((fate, i) => (fate === without ? [] : `line ${i}`));
      const [compiled, current] = [lines('added'), lines('removed')];
      const edits = new EditMap(compiled, current);
      const shifts = compiled.map((text, i) => (current.includes(text) ? current.indexOf(text) - i : null));
      expect(compiled.map((_, i) => edits.shiftOf(i))).toEqual(shifts);
    }),
  );
});

test('a range is lost when a line comes into it', () => {
  const edits = new EditMap(['a', 'b', 'c'], ['new', 'a', 'b', 'new', 'c']);
  expect([edits.shiftOf(0, 1), edits.shiftOf(1, 2), edits.shiftOf(3)]).toEqual([1, null, null]);
});
