// Compilers copy and compare a short string in immediate operands, so one that came from `-DKEY=…` or `env!` would be
// published with the machine code.
const IMMEDIATE = /([$#])(-?(?:0x[\da-f]{4,}|\d{4,}))\b/gi;

/** The characters that a number holds, if it holds nothing else. */
function charactersOf(digits: string): string {
  if (digits.startsWith('-')) return '';
  const bytes = Buffer.from(BigInt(digits).toString(16).padStart(16, '0'), 'hex').toString('latin1');
  return /^\0*([ -~]+)$/.exec(bytes)?.[1] ?? '';
}

/** An instruction with `…` for each constant that spells text. A mask of one or two repeated bytes stays. */
export function withoutTextConstants(instruction: string): string {
  // AArch64 builds a constant from pieces of two bytes.
  const leastDistinct = instruction.startsWith('movk') ? 2 : 3;
  return instruction.replace(IMMEDIATE, (whole, sign, digits) => {
    const characters = charactersOf(digits);
    const isText = new Set(characters).size >= leastDistinct && (leastDistinct === 2 || characters.length >= 4);
    return isText ? `${sign}…` : whole;
  });
}
