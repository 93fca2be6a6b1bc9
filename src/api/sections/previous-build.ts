// A chunk of its own, so that a report of loose remarks does not load the comparison.
export { compareWithPrevious } from '../comparing.ts';
