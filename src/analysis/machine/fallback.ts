// A scalar loop beside vector code is either its fallback for arrays that overlap, or another case of an unswitched loop.
import { computes, type Opcode } from '../../model/instructions/opcode.ts';
import { holds, type MachineLoop } from '../../model/machine-code.ts';
import { groupBy } from '../../model/multimap.ts';
import { loopSteps, type Step } from './data-flow.ts';
import { isChosenByOverlap } from './overlap-test.ts';
import { bodyOf, scalarWork } from './work.ts';

/** With fast math, vector code divides by way of an estimate. */
const ESTIMATE = /^v?(rcp|rsqrt)|^f(recp|rsqrt)e/;

/** Vector code may compute with other operations than its scalar twin, but it keeps that one's calls and divisions. */
const kindOf = ({ flow, operation, mnemonic }: Opcode): 'call' | 'divide' | 'simple' =>
  flow === 'call' ? flow : operation === 'divide' || ESTIMATE.test(mnemonic) ? 'divide' : 'simple';

/** `vector` has the instructions of the vector code, its first one first, and of what follows it. */
export function isFallbackFor(scalar: MachineLoop, vector: readonly number[]): boolean {
  // GCC tests outside as many loops as it can, so the two versions can lie in different nests.
  if (isChosenByOverlap(scalar, vector[0])) return true;
  // The test can lie further out, and leave only a flag. Then the scalar loop is beside the vector code.
  const { loops } = scalar.function;
  const around = loops.findLast((loop) => !loop.isInner && holds(loop.blocks, vector[0])) ?? null;
  return around === scalar.parent && !doesOtherWork(scalar, vector);
}

/**
 * Whether a scalar loop does a kind of work that `others`, instructions of its function, do at none of its positions.
 * One position is enough, since a vectorizer keeps only one of the operations that it merges.
 */
function doesOtherWork(scalar: MachineLoop, others: readonly number[]): boolean {
  const { frames, instructions } = scalar.function.file;
  const keyOf = (at: number): string => `${frames[at]} ${kindOf(instructions.opcode(at))}`;
  const done = new Set(others.map(keyOf));
  // A division in lanes is rare enough to need no position, and an estimate has none.
  const dividesInLanes = others.some(
    (at) => instructions.opcode(at).vectorBits > 0 && kindOf(instructions.opcode(at)) === 'divide',
  );
  const steps = scalarWork(bodyOf(loopSteps(scalar), scalar.function, true), []);
  const isWork = ({ opcode }: Step): boolean => opcode.flow === 'call' || computes(opcode.operation);

  // A vector idiom can keep none of the positions of its statement but that of the store. A remainder has them all.
  const storing = new Set(
    steps.filter(({ operands }) => operands.stores).map(({ instruction }) => frames[instruction]),
  );
  const stores = others.filter((at) => storing.has(frames[at]) && instructions.operands(at).stores);
  const lacksRemainder = stores.length > 0 && stores.every((at) => instructions.opcode(at).vectorBits > 0);

  const isExcused = { call: false, divide: dividesInLanes, simple: lacksRemainder };
  return [...groupBy(steps.filter(isWork), ({ opcode }) => kindOf(opcode))].some(
    ([kind, work]) => !isExcused[kind] && !work.some(({ instruction }) => done.has(keyOf(instruction))),
  );
}
