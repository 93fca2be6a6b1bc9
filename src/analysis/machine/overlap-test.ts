// Where arrays may overlap, a vectorizer compares their addresses and then picks the vector code or a scalar fallback.
import { isVectorRegister } from '../../model/instructions/opcode.ts';
import { holds, instructionsOf, type MachineFunction, type MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { closure } from './data-flow.ts';
import { blockOrder } from './paths.ts';

const UNSIGNED_ORDER = /^(j|set)n?([ab]e?|c)$|^b\.?(hi|ls|hs|lo|cc|cs)$/;
const DIFFERENCE = /^(subs?|cmp|ccmp)q?$/;

const predecessorsIn = memoPerObject((code: MachineFunction) => code.file.blocks.predecessorsAmong(blockOrder(code)));

/** Whether a comparison of two addresses decides between a scalar loop and the vector code at `vectorStart`. */
export function isChosenByOverlap(scalar: MachineLoop, vectorStart: number): boolean {
  const { blocks, instructions } = scalar.function.file;
  // A way round a loop that holds the other version belongs to a later iteration.
  const leadingTo = (own: number, other: number): Set<number> => {
    const around = scalar.function.loops.filter((loop) => !loop.isInner && holds(loop.blocks, other));
    const headers = new Set(around.map(({ header }) => blocks.at(header)));
    return closure([blocks.at(own)], (block) =>
      headers.has(block) ? [] : (predecessorsIn(scalar.function).get(block) ?? []),
    );
  };
  const [toScalar, toVector] = [leadingTo(scalar.header, vectorStart), leadingTo(vectorStart, scalar.header)];
  const decides = (block: number): boolean => {
    const successors = blocks.successors(block);
    return (
      successors.some((next) => toVector.has(next)) &&
      successors.some((next) => toScalar.has(next) && !toVector.has(next))
    );
  };

  const comparesTwo = (at: number): boolean =>
    DIFFERENCE.test(instructions.opcode(at).mnemonic) &&
    new Set(instructions.operands(at).reads.filter((name) => !isVectorRegister(name))).size > 1;
  return [...new Set([...toVector, ...toScalar])].filter(decides).some((block) => {
    const own = instructionsOf([blocks.range(block)]);
    return own.some(comparesTwo) && own.some((at) => UNSIGNED_ORDER.test(instructions.opcode(at).mnemonic));
  });
}
