import type { Operation } from './operands.ts';
import type { Subject } from './subject.ts';

const LANE_BYTES: Record<string, number> = { b: 1, w: 2, d: 4, q: 8, ps: 4, pd: 8 };
const A64_LANE_BYTES: Record<string, number> = { b: 1, h: 2, s: 4, d: 8 };
const X86_SAME_LANES =
  /^v?(?:p(?:add|sub|min|max|avg|abs|mull|cmp(?:eq|gt)|s[lr][la]v?)(?:u?s?)([bwdq])|(?:add|sub|mul|div|min|max|sqrt|round|blendv|cmp\w*|fn?m(?:add|sub)\d+)(p[sd]))$/;
const X86_ANY_LANES = /^v?(mov(nt)?([au]?p[sd]|dq[au]?\d*)|p?(and|andn|or|xor|ternlog)(p[sd]|[dq])?|pblendvb)$/;
const A64_SAME_LANES =
  /^(f?(add|sub|mul|div|ml[as]|neg|abs|sqrt|cm\w\w)|[suf](min|max)(nm)?|[su]q(add|sub)|shl|[su]shr)(\.|$)/;
const A64_ANY_LANES = /^(ldu?r|stu?r|ldp|stp|mov|and|orr|eor|bic|bsl|bi[tf])(\.|$)/;

const isVector = (register: string): boolean => register.startsWith('v');

/** How many source iterations one iteration of a machine loop covers, if that can be told. */
export function elementsOf(
  { role, elements, vectorBits }: Subject,
  operations: Operation[],
  hasOnePath: boolean,
): number | null {
  // Had the loop been unrolled after it was vectorized, or were the remark another's, its counter would take other steps.
  const stepsBy = (count: number): boolean =>
    [...registerSteps(operations).values()].some((step) => Math.abs(step) === count);
  if (elements && (!elements.needsProof || stepsBy(elements.count))) return elements.count;
  if (role === 'scalar' || role === 'remainder') return hasBodyOnce(operations) ? 1 : null;
  return vectorBits > 0 && hasOnePath ? elementsByStride(operations, vectorBits) : null;
}

/** Unrolling repeats every access to an array, so a single load or a single store shows that there was none. */
function hasBodyOnce(operations: Operation[]): boolean {
  const steps = registerSteps(operations);
  const accesses = operations.filter(({ memory }) => memory !== null);
  const isStore = ({ mnemonic, operands, memory }: Operation): boolean =>
    operands[0] === memory || mnemonic.startsWith('st');
  // AArch64 makes one instruction of two neighbouring accesses.
  if (accesses.some(({ mnemonic }) => /^(ld|st)p/.test(mnemonic))) return false;
  const walking = accesses.filter(({ address }) => address.some((register) => steps.has(register)));
  return [walking.filter(isStore), walking.filter((access) => !isStore(access))].some(({ length }) => length === 1);
}

/**
 * How many array elements an iteration of a one-path vector loop covers, from how far its pointers move.
 * Null unless all its lanes are of one size and all its arrays are walked at one pace, with no gaps.
 */
function elementsByStride(operations: Operation[], vectorBits: number): number | null {
  const vectors = operations.filter(({ reads, writes }) => [...reads, ...writes].some(isVector));
  const sizes = new Set(vectors.map(laneBytes).filter((size) => size !== 'any'));
  const steps = registerSteps(operations);
  const streams = new Map<string, { stride: number; places: Set<string> }>();
  for (const operation of vectors) {
    const stride = Math.abs(strideOf(operation, steps));
    if (stride === 0) continue;
    const key = operation.address.join();
    const stream = streams.get(key) ?? { stride, places: new Set() };
    stream.places.add(operation.memory ?? '');
    if (/^(ld|st)p$/.test(operation.mnemonic)) stream.places.add(`${operation.memory} second`);
    streams.set(key, stream);
  }
  const strides = new Set(
    [...streams.values()].map(({ stride, places }) => (stride * 8 <= places.size * vectorBits ? stride : NaN)),
  );
  const [[size], [stride]] = [sizes, strides];
  return sizes.size === 1 && strides.size === 1 && size && Number.isInteger(stride / size) ? stride / size : null;
}

function laneBytes({ mnemonic, operands }: Operation): number | 'any' | null {
  if (X86_ANY_LANES.test(mnemonic) || A64_ANY_LANES.test(mnemonic)) return 'any';
  const x86 = X86_SAME_LANES.exec(mnemonic);
  if (x86) return LANE_BYTES[x86[1] ?? x86[2]];
  const shape = A64_SAME_LANES.test(mnemonic) && /\.\d+([bhsd])\b/.exec(`${mnemonic} ${operands[0]}`);
  return shape ? A64_LANE_BYTES[shape[1]] : null;
}

const immediate = (operand = ''): number =>
  /^[$#]?-?\d\w*$/.test(operand) ? Number(operand.replace(/[$#]/, '')) : NaN;

/** What each register gains in an iteration; NaN if it is not a constant. */
function registerSteps(operations: Operation[]): Map<string, number> {
  const steps = new Map<string, number>();
  const add = (register: string, step: number): void => void steps.set(register, (steps.get(register) ?? 0) + step);
  for (const { mnemonic, operands, reads, writes, memory, advances } of operations) {
    if (advances) add(advances, immediate(memory?.endsWith('!') ? /, ?(\S+)\]/.exec(memory)?.[1] : operands.at(-1)));
    const [, verb] = /^(add|sub|inc|dec)[lqs]?$/.exec(mnemonic) ?? [];
    const amount = verb === 'inc' || verb === 'dec' ? 1 : verb ? immediate(operands.at(-1)) : NaN;
    for (const register of writes)
      add(register, reads[0] !== register ? NaN : verb === 'sub' || verb === 'dec' ? -amount : amount);
  }
  return steps;
}

function strideOf({ memory, address }: Operation, steps: Map<string, number>): number {
  const [, factor, prefix, shift] = /[,*](\d)[)\]+ ]|(\d)\*|lsl #?(\d)/.exec(memory ?? '') ?? [];
  const scale = shift ? 2 ** Number(shift) : Number(factor ?? prefix ?? 1);
  return address.reduce(
    (sum, register, i) => sum + (steps.get(register) ?? 0) * (i === address.length - 1 ? scale : 1),
    0,
  );
}
