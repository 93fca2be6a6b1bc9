// Names a loop's obstacles in the user's own words, and tells apart those that look alike without the source.
import type { LocationId } from '../../../model/ids.ts';
import { carriedIn, type Dependence, dependencesIn, runningExtremeIn } from '../../advice/facts/dependences.ts';
import type { LoopFacts } from '../../advice/facts/loop-facts.ts';
import type { LoopSyntax } from '../../advice/facts/loop-syntax.ts';
import type { LoopCauseId } from '../../advice/loop-causes.ts';
import type { SyntaxNode } from '../../rewrites/syntax.ts';
import { plural } from '../../words.ts';
import { CALLS, EXITS, type ObstacleList, obstacle } from './obstacle-list.ts';

export interface LoopSource {
  syntax: LoopSyntax;
  facts: LoopFacts;
  hasMachineCode: boolean;
  locationOf(node: SyntaxNode): LocationId;
  lineOf(location: LocationId): number;
}

/** The main causes behind which a dependence between array elements can hide. */
const MAY_BE_DEPENDENCE = [
  'dependence',
  'carried-value',
  'may-overlap',
  'float-order',
  'chosen-pointer',
  'bounds-check',
];
/** A dependence over more iterations than this leaves room for a vector. */
const MAX_DISTANCE = 3;
const MAX_QUOTE = 40;

function quote({ file, start, end }: SyntaxNode): string {
  const text = file.text({ start, end }).replace(/\s+/g, ' ');
  return `\`${text.length > MAX_QUOTE ? `${text.slice(0, MAX_QUOTE)}…` : text}\``;
}

export function refineBySource(list: ObstacleList, source: LoopSource): void {
  const { syntax, hasMachineCode } = source;
  if (syntax.pragma === 'disables') list.add(obstacle('vectorizer-off'));
  // Growth that fails leaves the loop.
  if (list.has('growth') && !list.has('call-in-loop') && syntax.source && !syntax.hasExit)
    list.remove('early-exit', 'may-throw');
  if (list.has(...CALLS)) return;
  if (syntax.statefulAdapter && !list.has('not-worth-it', 'float-order')) blameIterator(list, syntax);
  const branches = hasMachineCode ? undefined : list.get('branches');
  if (branches && syntax.hasExit) replace(list, 'branches', 'early-exit');

  if (!hasMachineCode && list.inOrder()[0]?.cause === 'unknown-trip-count' && source.facts.countsToField) {
    replace(list, 'unknown-trip-count', 'reloaded-bound');
    if (carriedIn(syntax).length === 0) list.remove('carried-value');
  }

  const main = (): string | null => list.inOrder()[0]?.cause ?? null;
  const isCheckFirst = main() === 'bounds-check';
  if (
    !list.rulesOutVectors
      ? !list.has('not-worth-it')
      : MAY_BE_DEPENDENCE.includes(main() ?? '') && (!isCheckFirst || hasMachineCode)
  )
    nameDependence(list, source);
  if (main() === 'carried-value') nameCarriedValue(list, source);
}

function replace(list: ObstacleList, old: LoopCauseId, cause: LoopCauseId): void {
  const { name, rows, at } = list.get(old) ?? obstacle(cause);
  list.remove(old);
  list.add(obstacle(cause, { name, rows, at }));
}

/** The iterator's own flags and exits show as the loop's. */
function blameIterator(list: ObstacleList, syntax: LoopSyntax): void {
  const echoes: LoopCauseId[] = [
    'no-counter',
    'branches',
    'fixed-condition',
    'switch',
    ...(syntax.hasExit ? [] : EXITS),
  ];
  if (carriedIn(syntax).length === 0) echoes.push('carried-value');
  for (const echo of echoes) if (list.has(echo)) replace(list, echo, 'iterator-state');
  const blamed = list.get('iterator-state');
  if (blamed) Object.assign(blamed, { detail: `\`${syntax.statefulAdapter}\``, at: 0 });
}

function describe({ write, other, distance }: Dependence): string {
  const [stored, read] = [quote(write.node), quote(other.node)];
  if (distance === null)
    return stored === read
      ? `${stored} may be the same element on two iterations`
      : `${read} may read what ${stored} stored, at a distance that is not known`;
  if (typeof distance === 'string') return `${read} reads what ${stored} stored \`${distance}\` iterations before`;
  return distance > 0
    ? `${read} reads what ${stored} stored ${plural(distance, 'iteration')} before`
    : `${stored} overwrites what ${read} read ${plural(-distance, 'iteration')} before`;
}

function nameDependence(list: ObstacleList, { syntax, facts, locationOf }: LoopSource): void {
  const dependence = syntax.hasToken('[', '*') ? dependencesIn(syntax)[0] : undefined;
  if (!dependence) {
    const stores = syntax.mentions('else') ? syntax.updates.filter(({ isConditional }) => isConditional) : [];
    const arrays = stores.flatMap(({ target }) => syntax.elements.find(({ node }) => node === target)?.base.key ?? []);
    const blamed = list.get('dependence', 'may-overlap');
    const isLlvms = blamed?.name === 'UnsafeDep' || blamed?.name === 'CantIdentifyArrayBounds';
    if (isLlvms && new Set(arrays).size > 1 && !facts.hasLookup)
      replace(list, blamed.cause as LoopCauseId, 'chosen-pointer');
    return;
  }
  const { distance, isBackward, other } = dependence;
  const isPlain =
    facts.isHistogram || (isBackward && typeof distance === 'number' && Math.abs(distance) <= MAX_DISTANCE);
  const hasOneArray = syntax.elements.every(({ base }) => base.key === other.base.key);
  if (list.has('may-overlap') && (isPlain || hasOneArray || isBackward)) replace(list, 'may-overlap', 'dependence');
  if (isPlain && list.has('chosen-pointer')) replace(list, 'chosen-pointer', 'dependence');
  // The compiler keeps the element that the next iteration needs in a register.
  if (isPlain && list.has('carried-value') && carriedIn(syntax).length === 0)
    replace(list, 'carried-value', 'dependence');
  if (isPlain || (distance === null && facts.hasLookup && !list.rulesOutVectors)) list.add(obstacle('dependence'));
  const found = list.get('dependence');
  if (found) Object.assign(found, { detail: describe(dependence), at: locationOf(other.node) });
}

function nameCarriedValue(list: ObstacleList, { syntax, facts, hasMachineCode, locationOf, lineOf }: LoopSource): void {
  const extreme = hasMachineCode ? undefined : runningExtremeIn(syntax);
  const carried = carriedIn(syntax);
  if (extreme && carried.every(({ target }) => target.key === extreme.target.key) && facts.isFloat(extreme.target)) {
    replace(list, 'carried-value', 'float-min-max');
    return;
  }
  const found = list.get('carried-value');
  const update = carried.find(({ node }) => found && lineOf(locationOf(node)) === lineOf(found.at)) ?? carried[0];
  if (found && update) Object.assign(found, { detail: quote(update.target), at: locationOf(update.node) });
}
