// Compares two programs by GNU objdump's reading of them, which shares no code with optlens.
import { execFileSync } from 'node:child_process';

const PADDING = /^(int3|nop[lw]?|cs|data16|xchg)$/;

/** Each function's mnemonics, in the order of the symbols. ThinLTO's suffix on a symbol is a hash of its whole unit. */
export function functionBodies(path, sections = ['-j', '.text']) {
  const listing = execFileSync('objdump', ['-d', '--no-show-raw-insn', ...sections, path], {
    encoding: 'latin1',
    maxBuffer: 1 << 30,
  });
  const functions = listing.split('\n\n').flatMap((block) => {
    const symbol = /^[\da-f]+ <(.*?)(\.llvm\.\d+|\.\d+)?>:/.exec(block)?.[1];
    const mnemonics = [...block.matchAll(/:\t(\S+)/g)].map(([, name]) => name).filter((name) => !PADDING.test(name));
    return symbol ? { symbol, body: mnemonics.join(' ') } : [];
  });
  return functions.sort((a, b) => a.symbol.localeCompare(b.symbol) || a.body.localeCompare(b.body));
}

/** The share of the first program's functions that the second has with the same instructions. */
export function sameCodeShare(plain, other) {
  const keyOf = ({ symbol, body }) => `${symbol} ${body}`;
  const present = new Set(functionBodies(other).map(keyOf));
  const expected = functionBodies(plain);
  return expected.filter((each) => present.has(keyOf(each))).length / expected.length;
}
