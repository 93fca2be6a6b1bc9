/** Where control goes after an instruction. */
export type Flow = 'next' | 'call' | 'jump' | 'branch' | 'return' | 'trap';

/** Operations that compute a new value, as opposed to moving one. */
const COMPUTING = [
  'add',
  'multiply',
  'multiply-add',
  'divide',
  'square-root',
  'min-max',
  'logic',
  'shift',
  'compare',
  'select',
  'convert',
  'round',
  'count-bits',
  /** Combines the lanes of one register. */
  'reduce',
  /** Adds the lanes of a register one after the other, as SVE's `fadda` does. */
  'ordered-sum',
  /** Any other arithmetic: averages, absolute values, ciphers. */
  'arithmetic',
] as const;

export type OperationClass =
  | (typeof COMPUTING)[number]
  /** A load, a store, or a copy between registers. */
  | 'move'
  /** Makes integers wider or narrower. */
  | 'resize'
  | 'address'
  | 'shuffle'
  | 'broadcast'
  | 'insert'
  | 'extract'
  | 'gather'
  | 'scatter'
  /** Works on a mask or predicate register, or makes a mask of a vector's lanes. */
  | 'mask'
  | 'atomic'
  /** Copies, fills or scans a whole block of memory, as `rep movsb` does. */
  | 'string'
  | 'stack'
  | 'control'
  | 'nop'
  | 'other';

const COMPUTING_SET = new Set<OperationClass>(COMPUTING);
export const computes = (operation: OperationClass): boolean => COMPUTING_SET.has(operation);

/** What all instructions with one mnemonic and one kind of register have in common. */
export interface Opcode {
  /** With its `lock` or `rep` prefix, and without the arrangement that Apple's syntax appends. */
  mnemonic: string;
  operation: OperationClass;
  flow: Flow;
  isFloat: boolean;
  /** The width of a lane, or of a scalar in a vector register. 0 where the instruction does not say, as in `pxor`. */
  elementBits: number;
  /** The width that it works on. 0 for a scalar instruction; 128, the least, for a scalable one. */
  vectorBits: number;
  /** 1 for a scalar instruction; 0 for a vector instruction whose lanes have no width. */
  lanes: number;
  isScalable: boolean;
}

/** The address in a memory operand: `symbol + offset + base + index * scale`. */
export interface Address {
  base: string | null;
  index: string | null;
  scale: number;
  offset: number;
  symbol: string;
  /** How much is read or written there; 0 if nothing is, or if that is not known. */
  bytes: number;
  /** What an AArch64 access adds to its own base register: a number, or another register. */
  advance: number | string | null;
}

/**
 * What one instruction reads and writes. A register has one name at every width: `a` for `%eax` and `%rax`, `x3` for
 * `w3`, `v0` for `%ymm0` and `s0`. The stack pointer is `sp`, and the condition codes are `flags`.
 */
export interface Operands {
  /** The destination first, in every dialect. */
  texts: string[];
  /** Without the registers of the address. */
  reads: string[];
  writes: string[];
  address: Address | null;
  loads: boolean;
  stores: boolean;
  /** Its constant operand, or NaN. */
  immediate: number;
}

export const FLAGS = 'flags';
export const isVectorRegister = (register: string): boolean => register[0] === 'v';

/** The knowledge of one instruction set. */
export interface Decoder {
  flowOf(mnemonic: string): Flow;
  /** Whether the mnemonic alone gives the opcode. */
  isPlain(mnemonic: string): boolean;
  /** What `opcodeOf` needs to know of an instruction's operands. Few instructions differ in it. */
  shapeOf(text: string): string;
  opcodeOf(mnemonic: string, shape: string): Opcode;
  operandsOf(opcode: Opcode, text: string): Operands;
}

/** Patterns for whole mnemonics, in order: the first that matches decides. */
export function classifier<Class extends string>(rules: [Class, string][]): (mnemonic: string) => Class | undefined {
  let compiled: (readonly [Class, RegExp])[] | undefined;
  return (mnemonic) => {
    compiled ??= rules.map(([name, pattern]) => [name, new RegExp(`^(?:${pattern})$`)] as const);
    return compiled.find(([, pattern]) => pattern.test(mnemonic))?.[0];
  };
}

export function makeOpcode(mnemonic: string, operation: OperationClass, fields: Partial<Opcode> = {}): Opcode {
  const { flow = 'next', isFloat = false, elementBits = 0, vectorBits = 0, isScalable = false } = fields;
  const lanes = vectorBits === 0 ? 1 : elementBits && vectorBits / elementBits;
  return { mnemonic, operation, flow, isFloat, elementBits, vectorBits, lanes, isScalable };
}

/** Splits at the commas outside brackets. */
export function splitOperands(text: string): string[] {
  const operands: string[] = [];
  let [start, depth] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '(' || character === '[' || character === '{') depth++;
    else if (character === ')' || character === ']' || character === '}') depth--;
    else if (character === ',' && depth === 0) {
      operands.push(text.slice(start, at).trim());
      start = at + 1;
    }
  }
  if (start < text.length) operands.push(text.slice(start).trim());
  return operands;
}

/** A decimal or hexadecimal constant, or NaN. Disassemblers print some negative ones as 64-bit unsigned numbers. */
export function constantOf(text: string): number {
  const parts = /^[$#]?(-?)(0x[\da-f]+|\d+)$/.exec(text);
  if (!parts) return Number.NaN;
  const value = parts[2].length < 18 ? Number(parts[2]) : Number(BigInt.asIntN(64, BigInt(parts[2])));
  return parts[1] ? -value : value;
}

/** Operands that read and write nothing, for a decoder to fill in. */
export const blankOperands = (texts: Operands['texts']): Operands => ({
  texts,
  reads: [],
  writes: [],
  address: null,
  loads: false,
  stores: false,
  immediate: NaN,
});
