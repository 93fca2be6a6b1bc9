// A large report holds the top of its two tables apart, which they show while the rest loads.
import { index } from '../data/scripts.ts';
import type { Route } from '../route.ts';

const SELECTION = ['row', 'details'];

/** Only the list with no filter, in its own order, has a first screen. */
export const hasFirstScreen = (params: Route['params']): boolean =>
  index.firstScreens !== null && Object.keys(params).every((name) => SELECTION.includes(name));
