// A value from `-DKEY=…` or `env!` ends up in the operands of instructions, and would be published with them.
import type { Build } from '../model/build.ts';
import { mayHoldSecrets } from '../model/secret-values.ts';

/** Takes the instructions of one function or loop, and gives them with `…` for each number that is not to be published. */
export type ConstantFilter = (instructions: readonly string[]) => string[];

/** A number by itself, as opposed to the digits in a register, a label or a name. */
const NUMBER = /(?<![\w.%@])(-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?))(?![\w.]*[\w@])/gi;
/** The rest of a string lies within so many instructions of a piece that is long enough to tell. */
const REACH = 16;

/** The bytes of a number, lowest first, without the zeros at either end. */
function bytesOf(digits: string): string {
  if (!/^(0x[\da-f]+|\d+)$/i.test(digits)) return '';
  const hexadecimal = BigInt(digits).toString(16);
  const bytes = Buffer.from(hexadecimal.padStart(hexadecimal.length + (hexadecimal.length % 2), '0'), 'hex');
  return bytes.toString('latin1').replace(/^\0+|\0+$/g, '');
}

const isText = (bytes: string): boolean => /^[ -~]+$/.test(bytes);
const isImmediate = (instruction: string, at: number): boolean => /[$#]/.test(instruction[at - 1]);

/** A mask of one or two repeated bytes is no text. AArch64 builds a constant from pieces of two bytes. */
function spellsText(instruction: string): boolean {
  if (!/[$#](0x[\da-f]{4}|\d{4})/i.test(instruction)) return false;
  return [...instruction.matchAll(NUMBER)].some(({ 1: digits, index }) => {
    const bytes = isImmediate(instruction, index) ? bytesOf(digits) : '';
    const distinct = new Set(bytes).size;
    return isText(bytes) && (instruction.startsWith('movk') ? distinct === 2 : distinct >= 3 && bytes.length >= 4);
  });
}

/** Hides the pieces of strings that a compiler copies or compares in operands, down to their last byte. */
export const withoutText: ConstantFilter = (instructions) => {
  const shown = [...instructions];
  const hideAround = (center: number): void => {
    for (let i = Math.max(0, center - REACH); i <= Math.min(center + REACH, shown.length - 1); i++) {
      if (!/^(mov|cmp|ccmp|xor|eor|sub|push)/.test(shown[i]) || /\br?sp,|%rsp$/.test(shown[i])) continue;
      shown[i] = shown[i].replace(NUMBER, (digits, _, at, text) =>
        isImmediate(text, at) && !text.startsWith('lsl #', at - 5) && isText(bytesOf(digits)) ? '…' : digits,
      );
    }
  };
  instructions.forEach((instruction, i) => {
    if (!spellsText(instruction)) return;
    shown[i] = shown[i].replace(NUMBER, (digits, _, at, text) =>
      isImmediate(text, at) && bytesOf(digits).length > 1 ? '…' : digits,
    );
    hideAround(i);
  });
  return shown;
};

const SHIFT = /^(v?ps[lr][la]|s[ah][lr]|ro[lr]|[la]s[lr]|[su]sh[lr])/;
const STEP = /^(add|sub|lea|ld|st)/;
const MAX_STEP = 256;
const MAX_FIELD_OFFSET = 1024;

/** Whether a number only says how the code walks through memory, or is too common to give anything away. */
function isStructural(instruction: string, digits: string, at: number): boolean {
  const value = Math.abs(Number(digits.replace('-', '')));
  const [before, after] = [instruction.slice(0, at), instruction.slice(at + digits.length)];
  // A scale, a lane or a shift of another operand.
  if (value <= 1 || /^[)}]/.test(after) || /(\[|\*|(lsl|[su]xt[bhwx]) #?)$/.test(before)) return true;
  if (after.startsWith('(%rsp') || /\[(sp|x29), #?$/.test(before)) return true;
  if (after.startsWith('(') || after.startsWith(']'))
    return instruction.startsWith('lea') ? value <= 8 : value % 4 === 0 && value < MAX_FIELD_OFFSET;
  if (SHIFT.test(instruction)) return value < 64;
  return STEP.test(instruction) && value <= MAX_STEP && Number.isInteger(Math.log2(value));
}

/** The optimizer folds a value into others and hands it on to callees, so any number can give it away. */
export const withoutNumbers: ConstantFilter = (instructions) =>
  instructions.map((instruction) =>
    instruction.replace(NUMBER, (digits, _, at) => (isStructural(instruction, digits, at) ? digits : '…')),
  );

export const NUMBERS_HIDDEN = 'numbers are hidden: `-D` or `env!` gave the build a value that may be secret';

export const constantFilterOf = ({ captures }: Build): ConstantFilter =>
  mayHoldSecrets(captures) ? withoutNumbers : withoutText;
