// Which vector instructions really work on several elements. Scalar code uses whole registers too: `xorps` flips one
// float's sign, and `cvtdq2ps` converts one integer.
import { computes, isVectorRegister } from '../../model/instructions/opcode.ts';
import { closure, type Step } from './data-flow.ts';
import type { Access } from './induction.ts';

export interface LaneUse {
  /** Steps whose result depends on what the loop reads from arrays, or gets from calls. */
  data: Set<Step>;
  /** Vector steps that hold several elements. */
  wide: Set<Step>;
}

const GENERAL_BITS = 64;
/** Values pass from one iteration to the next, so their widths settle only on a second round. */
const ROUNDS = 2;
/** How far apart a scheduler may put the instructions of one conversion. */
const IDIOM_LENGTH = 12;

const accessBits = ({ operands }: Step): number => 8 * (operands.address?.bytes ?? 0);

/** A constant in the program's data, which x86 reaches from the instruction pointer. */
const readsConstant = ({ operands: { address } }: Step): boolean =>
  address !== null &&
  address.index === null &&
  (address.base === 'ip' || address.base === null || address.symbol.includes('CPI'));

export const touchesVectors = ({ operands }: Step): boolean =>
  operands.reads.some(isVectorRegister) || operands.writes.some(isVectorRegister);

export function laneUseOf(steps: readonly Step[], accesses: readonly Access[], isLoop: boolean): LaneUse {
  const walking = accesses.filter(
    ({ step, stride }) => step.operands.loads && (isLoop ? stride !== 0 : !readsConstant(step)),
  );
  const sources = [...walking.map(({ step }) => step), ...steps.filter(({ opcode }) => opcode.flow === 'call')];
  const data = closure(sources, ({ users }) => users);

  /** By step, how many bits of its result hold values that vary. */
  const bits = new Array<number>(steps.length).fill(0);
  for (let round = 0; round < ROUNDS; round++)
    for (const step of steps) bits[step.position] = filledBits(step, bits, isLoop);

  const isWide = (step: Step): boolean => {
    const { vectorBits, elementBits, operation } = step.opcode;
    if (vectorBits === 0 || convertsOneInteger(step) || countsOneInteger(step)) return false;
    const isSummary =
      operation === 'reduce' || operation === 'mask' || step.operands.writes.every((name) => !isVectorRegister(name));
    const filled = Math.max(
      bits[step.position],
      ...(isSummary ? step.inputs.map(({ position }) => bits[position]) : []),
    );
    return filled >= (elementBits ? 2 * elementBits : Math.min(128, vectorBits));
  };
  // What a vector store writes or a wide instruction takes is wide, though it began as one broadcast value.
  const isVector = ({ opcode }: Step): boolean =>
    opcode.vectorBits > 0 && !['insert', 'extract'].includes(opcode.operation);
  const stores = steps.filter(
    (step) =>
      step.operands.stores &&
      !step.usesStack &&
      isVector(step) &&
      (step.opcode.isScalable || accessBits(step) >= step.opcode.vectorBits),
  );
  const keepsWidth = (step: Step): boolean =>
    step.opcode.operation === 'move' || (computes(step.opcode.operation) && step.opcode.operation !== 'reduce');
  const stored = closure(stores, (step) => (keepsWidth(step) ? step.inputs.filter(isVector) : []));
  const wide = new Set([...steps.filter(isWide), ...stored]);
  // Bitwise logic names no element size, so on half a register only its users show that it holds several.
  // A store shows nothing: `movlps` also stores one double.
  for (const user of [...wide].filter(({ opcode, operands }) => opcode.elementBits > 0 && !operands.stores)) {
    const holdsSeveral = ({ opcode, position }: Step): boolean =>
      opcode.operation === 'logic' && opcode.vectorBits > 0 && bits[position] >= 2 * user.opcode.elementBits;
    for (const step of closure([user], ({ inputs }) => inputs.filter(holdsSeveral))) wide.add(step);
  }
  for (const access of accesses) if (storesSeveralLanes(access, wide)) wide.add(access.step);
  return { data, wide };
}

/** x86 stores half a register with `movq`, which may be one 64-bit lane or several narrow ones. */
function storesSeveralLanes({ step, stride }: Access, wide: ReadonlySet<Step>): boolean {
  if (!step.operands.stores || !touchesVectors(step)) return false;
  const sources = [...closure([step], ({ inputs }) => inputs.filter((input) => wide.has(input)))].slice(1);
  const narrowest = Math.min(...sources.map(({ opcode }) => opcode.elementBits || Infinity));
  return 2 * narrowest <= accessBits(step) && (narrowest < 32 || Math.abs(stride) * 8 === accessBits(step));
}

function filledBits(step: Step, bits: readonly number[], isLoop: boolean): number {
  const { opcode, operands, inputs, usesStack } = step;
  const { vectorBits, elementBits, operation } = opcode;
  if (vectorBits === 0) {
    if (!touchesVectors(step)) return GENERAL_BITS;
    const copied =
      operation === 'move' && !operands.loads && inputs.length > 0
        ? Math.max(...inputs.map(({ position }) => bits[position]))
        : Infinity;
    return Math.min(elementBits || GENERAL_BITS, copied);
  }
  if (opcode.flow === 'call') return vectorBits;
  // It adds up the differences of several bytes in one wide lane.
  if (opcode.mnemonic.endsWith('psadbw')) return vectorBits;
  const widths = inputs.map(({ position }) => bits[position]);
  // Straight-line code gets its vectors from code that is not in view.
  if (!isLoop && inputs.length === 0 && !operands.loads && operation !== 'logic' && computes(operation))
    return vectorBits;
  // SVE widens elements as it loads them.
  if (operands.loads && !usesStack && !readsConstant(step))
    widths.push(opcode.isScalable && operation === 'move' ? vectorBits : accessBits(step));
  const widest = Math.max(0, ...widths);
  if (operation === 'gather' || (operation === 'broadcast' && operands.loads && accessBits(step) > elementBits))
    return vectorBits;
  if (operation === 'broadcast') return Math.min(widest, elementBits || GENERAL_BITS);
  if (operation === 'extract')
    return Math.min(
      widest,
      operands.writes.some(isVectorRegister) && vectorBits > 128 ? vectorBits / 2 : elementBits || 128,
    );
  if (operation === 'reduce' && /v$/.test(opcode.mnemonic)) return Math.min(widest, elementBits);
  // An accumulator or a vector of counters, which arithmetic carries from one iteration to the next.
  const isCarried = inputs.some((input) => input.position >= step.position && input.opcode.vectorBits > 0);
  // GCC also keeps a single integer in a vector register, for an instruction that general registers lack.
  const takesOne = isCarried && inputs.some((input) => bits[input.position] <= elementBits && comesFromScalar(input));
  if (isCarried && isLoop && !takesOne && elementBits > 0 && computes(operation) && feedsItself(step))
    return vectorBits;
  if (operation === 'shuffle' || operation === 'insert') {
    const total = widths.reduce((sum, width) => sum + width, 0);
    // Interleaving with zeros, or with itself, makes the elements wider.
    return Math.min(vectorBits, /unpckl[bwd]|zip1/.test(opcode.mnemonic) ? Math.max(total, 2 * widest) : total);
  }
  const widens = operation === 'resize' || (operation === 'convert' && /^v?cvt(dq|ps)2pd|^fcvtl/.test(opcode.mnemonic));
  if (widens && operands.loads && widest > 0) return vectorBits;
  return Math.min(vectorBits, widens ? 2 * widest : widest);
}

const comesFromScalar = (step: Step): boolean =>
  [
    ...closure([step], ({ opcode, inputs, position }) =>
      computes(opcode.operation) ? inputs.filter((input) => input.position < position) : [],
    ),
  ].some(({ opcode }) => opcode.vectorBits === 0);

const feedsItself = (step: Step): boolean =>
  closure(step.inputs, (input) => (input.opcode.vectorBits > 0 ? input.inputs : [])).has(step);

/** AArch64 counts an integer's bits in each of its bytes, and adds those up. */
function countsOneInteger(step: Step): boolean {
  const isCount = ({ opcode, users }: Step): boolean =>
    opcode.mnemonic === 'cnt' &&
    opcode.vectorBits === GENERAL_BITS &&
    users.some((user) => /^u?addl?v$/.test(user.opcode.mnemonic));
  return isCount(step) || (step.opcode.operation === 'reduce' && step.inputs.some(isCount));
}

/** x86 converts an unsigned 64-bit integer by subtracting from both its halves at once, and adding the two. */
function convertsOneInteger(step: Step): boolean {
  const isSubtraction = (at: Step): boolean =>
    /^v?subpd$/.test(at.opcode.mnemonic) &&
    at.inputs.some(({ opcode }) => /^v?(punpckldq|unpcklps)$/.test(opcode.mnemonic));
  if (/^v?(punpckldq|unpcklps)$/.test(step.opcode.mnemonic)) return step.users.some(isSubtraction);
  const follows = (at: Step): boolean =>
    isSubtraction(at) ||
    (at.opcode.vectorBits > 0 &&
      !computes(at.opcode.operation) &&
      at.inputs.length > 0 &&
      at.inputs.every(
        (input) => input.position < at.position && input.position > step.position - IDIOM_LENGTH && follows(input),
      ));
  return (
    follows(step) || (/^v?h?addpd$/.test(step.opcode.mnemonic) && step.inputs.length > 0 && step.inputs.every(follows))
  );
}
