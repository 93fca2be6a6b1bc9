import { Groups } from '../../model/groups.ts';
import { type LocationId, NO_LOCATION, type Row, type StringId } from '../../model/ids.ts';
import type { MachineCode, MachineFunction } from '../../model/machine-code.ts';
import { append } from '../../model/multimap.ts';
import type { Evidence } from '../program/evidence.ts';
import { EventKind } from '../remarks/events.ts';
import { isLeft, type LoopCopy, newCopy } from './loop-copies.ts';
import { type CompiledLoop, compiledLoops } from './machine-loops.ts';

/** Moves each copy to its loop in the user's code, and adds the machine loops that no remark speaks of. */
export function placeCopies(evidence: Evidence, copies: LoopCopy[]): LoopCopy[] {
  const { code } = evidence.build;
  const byFunction = new Map<StringId, LoopCopy[]>();
  for (const copy of copies) {
    append(byFunction, copy.function, copy);
    if (!isExact(evidence, copy) || isSplitOff(evidence, copy)) placeByRemarks(evidence, copy);
  }
  if (!code) return copies;

  for (const { functions } of code.files) {
    for (const { symbol, loops } of functions)
      if (loops.length > 0 && !byFunction.has(symbol)) byFunction.set(symbol, []);
  }
  return [...byFunction].flatMap(([symbol, own]) => {
    const machines = code.functionsNamed(symbol);
    const machineOf = ({ unit }: LoopCopy): MachineFunction | undefined =>
      machines.find(({ file }) => file.unit === unit) ?? machines[0];
    if (machines.length === 0) return own;
    return machines.flatMap((machine) => {
      const here = own.filter((copy) => machineOf(copy) === machine);
      // GCC's records give their inline chains themselves, so its assembly has nothing to add.
      const isSettled = own.some(isLeft) && here.every((copy) => copy.isFromGcc || isExact(evidence, copy));
      return isSettled ? here : placeByCode(evidence, code, machine, here);
    });
  });
}

/** clang records where a loop statement starts. */
function isExact(evidence: Evidence, { start, isFromGcc }: LoopCopy): boolean {
  return !isFromGcc && evidence.isUserLine(start) && evidence.languageAt(start) !== 'rust';
}

/** A `continue` can split a loop in two, and the inner one may then start at the `if` that holds it. */
const isSplitOff = ({ sourceLoops }: Evidence, { start }: LoopCopy): boolean =>
  /^[\s}]*(else\s+)?if\b[^}]*\bcontinue\b/.test(sourceLoops.textOf(start));

function placeByRemarks(evidence: Evidence, copy: LoopCopy): void {
  const { sourceLoops, functions } = evidence;
  if (evidence.isUserLine(copy.start)) {
    copy.site = sourceLoops.around(copy.start) ?? copy.start;
  } else if (evidence.isUserLine(copy.site)) {
    if (isStepping(evidence, copy)) copy.site = sourceLoops.around(copy.site) ?? copy.site;
  } else {
    // Whatever is in the loop, and in the function's own text outside any closure, is in the loop statement too.
    const inside = [...copy.reasons, ...copy.outcomes]
      .map((row) => evidence.siteOf(row))
      .find((site) => evidence.isUserLine(site) && functions.holding(site, copy.function) === copy.function);
    if (inside !== undefined && !sourceLoops.mayBeInClosure(inside))
      copy.site = sourceLoops.around(inside) ?? copy.site;
  }
}

/** Whether the user's line that a library position leads to is a loop statement's own. */
function isStepping(evidence: Evidence, { site }: LoopCopy): boolean {
  const statement = evidence.sourceLoops.around(site);
  return statement !== null && evidence.pools.lineAt(statement) === evidence.pools.lineAt(site);
}

function placeByCode(evidence: Evidence, code: MachineCode, machine: MachineFunction, copies: LoopCopy[]): LoopCopy[] {
  const compiled = compiledLoops(evidence, code, machine);
  const unclaimed = new Set(compiled);
  const starts = new Groups<LoopCopy>();
  for (const copy of copies.filter(isLeft)) starts.add(copy.start, 0, 0, copy);
  const placed = copies.filter((copy) => !isLeft(copy));

  // The start with the fewest candidates chooses first, and so narrows the choice for the others.
  const waiting = starts.all.map((alike) => ({ alike, candidates: candidatesFor(evidence, alike, compiled) }));
  const spare = ({ alike, candidates }: (typeof waiting)[number]): number => candidates.length - alike.length;
  for (const { alike, candidates } of waiting.sort((a, b) => spare(a) - spare(b))) {
    const free = candidates.filter((loop) => unclaimed.has(loop));
    const chosen = free.length > 0 ? free : candidates;
    const matched = isExact(evidence, alike[0]) ? alike : match(evidence, alike, chosen);
    for (const loop of chosen) {
      if (matched.some((copy) => copy.compiled === loop || !copy.compiled)) unclaimed.delete(loop);
    }
    placed.push(...matched);
  }
  placeVanished(evidence, machine, compiled, placed);

  // Beside a vector loop, a machine loop that nobody claims may be its remainder.
  if (copies.some(({ fate }) => fate === 'vectorized')) return placed;
  const isSilent = !copies.some(isLeft);
  for (const loop of isSilent ? unclaimed : []) {
    if (loop.site === NO_LOCATION) continue;
    const usesVectors = loop.loops.some(({ vectorUse }) => vectorUse !== 'none');
    const fate = loop.isVector ? 'vectorized' : loop.isVector === null && usesVectors ? 'unknown' : 'scalar';
    placed.push({ ...newCopy(machine.symbol, loop.site, fate), compiled: loop });
  }
  return placed;
}

/** The machine loops that copies with one start may have become. */
function candidatesFor(evidence: Evidence, alike: LoopCopy[], compiled: CompiledLoop[]): CompiledLoop[] {
  const [{ start, site }] = alike;
  const branching = compiled.filter(({ branches }) => branches.has(start));
  if (branching.length >= alike.length) return branching;
  const holding = compiled.filter(({ locations }) => evidence.pools.lineAt(start) !== 0 && locations.has(start));
  const causes = alike.flatMap(({ reasons }) => reasons.map((row) => evidence.siteOf(row)));
  const related = compiled.filter(
    (loop) =>
      holding.includes(loop) ||
      loop.site === site ||
      causes.some((cause) => evidence.pools.lineAt(cause) !== 0 && loop.locations.has(cause)),
  );
  return holding.length >= alike.length ? holding : related;
}

/** Pairs copies that share a start with machine loops, by what is in those and never by order. */
function match(evidence: Evidence, alike: LoopCopy[], candidates: CompiledLoop[]): LoopCopy[] {
  const vector = alike.filter(({ fate }) => fate === 'vectorized');
  const scalar = alike.filter(({ fate }) => fate === 'scalar');
  const at = (copy: LoopCopy, loop: CompiledLoop): LoopCopy => ({
    ...copy,
    site: loop.site === NO_LOCATION ? copy.site : loop.site,
    compiled: loop,
  });
  if (candidates.length === 1 && (alike.length === 1 || vector.length === 0)) {
    return candidates[0].isVector && vector.length === 0 ? alike : alike.map((copy) => at(copy, candidates[0]));
  }

  const isVector = (loop: CompiledLoop): boolean => loop.isVector ?? vector.length > 0;
  const vectorLoops = candidates.filter(isVector);
  const scalarLoops = candidates.filter((loop) => !isVector(loop));
  const isVectorCertain = vectorLoops.every((loop) => loop.isVector) || vectorLoops.length === vector.length;
  // If a vector loop was unrolled away, its remainder would pass for a scalar loop.
  const isScalarCertain = vectorLoops.length >= vector.length || scalarLoops.length <= scalar.length;
  const unsure = (loop: CompiledLoop): LoopCopy => ({ ...at(alike[0], loop), fate: 'unknown', reasons: [] });

  const placedVector =
    vector.length === 0 || vectorLoops.length === 0
      ? vector
      : vectorLoops.map((loop) => (isVectorCertain ? at(merged(vector), loop) : unsure(loop)));
  if (scalar.length === 0 || scalarLoops.length === 0) return [...placedVector, ...scalar];

  const likeness = (copy: LoopCopy, loop: CompiledLoop): number => {
    const causes = copy.reasons.map((row) => evidence.siteOf(row)).filter((site) => evidence.pools.lineAt(site) !== 0);
    const elsewhere = causes.filter((site) => site !== copy.start);
    return elsewhere.length === 0 ? 0 : elsewhere.some((site) => loop.locations.has(site)) ? 1 : -1;
  };
  const placedScalar = scalarLoops.map((loop) => {
    const best = Math.max(...scalar.map((copy) => likeness(copy, loop)));
    const fitting = scalar.filter((copy) => likeness(copy, loop) === best);
    return isScalarCertain ? at(merged(fitting), loop) : unsure(loop);
  });
  return [...placedVector, ...placedScalar];
}

/** What is true of a loop that could be any of these copies. */
function merged([first, ...others]: LoopCopy[]): LoopCopy {
  const shared = (rowsOf: (copy: LoopCopy) => Row[]): Row[] =>
    rowsOf(first).filter((row) => others.every((copy) => rowsOf(copy).includes(row)));
  return { ...first, reasons: shared(({ reasons }) => reasons), outcomes: shared(({ outcomes }) => outcomes) };
}

/** A loop that is gone left no instruction to place it by. But its statement is one that has no machine loop. */
function placeVanished(
  evidence: Evidence,
  machine: MachineFunction,
  compiled: CompiledLoop[],
  copies: LoopCopy[],
): void {
  const { sourceLoops, pools, events } = evidence;
  const lost = copies.filter((copy) => !isLeft(copy) && !evidence.isUserLine(copy.site));
  const definition = evidence.functions.definitions.of(machine.symbol);
  if (lost.length !== 1 || !evidence.isUserLine(definition) || compiled.some(({ site }) => site === NO_LOCATION))
    return;
  if (!lost[0].outcomes.some((row) => events.kindOf(row) === EventKind.FullyUnrolled)) return;
  const taken = [...compiled, ...copies].map(({ site }) => site).filter((site) => evidence.isUserLine(site));
  const holds = (statement: LocationId, site: LocationId): boolean =>
    pools.lineAt(statement) === pools.lineAt(site) || sourceLoops.around(site) === statement;
  const free = sourceLoops
    .within(evidence.site(definition))
    .filter((statement) => sourceLoops.within(statement).length === 0 && !taken.some((site) => holds(statement, site)));
  const isOnlyInnerLoops = machine.loops.every(({ isInner }) => isInner);
  if (free.length === 1 && isOnlyInnerLoops) lost[0].site = free[0];
}
