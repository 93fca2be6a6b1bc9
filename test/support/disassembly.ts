import { output } from './run.ts';

/** The functions of x86-64 object files, archives or programs, as llvm-objdump shows them. */
export function disassemble(path) {
  const functions = new Map();
  let current = [];
  for (const line of output('llvm-objdump-22', ['-dr', '--no-show-raw-insn', path]).split('\n')) {
    const label = /^[\da-f]+ <(.*)>:$/.exec(line);
    const relocation = /^\s+[\da-f]+:\s+R_X86_64_\w+\s+(.*)/.exec(line);
    const instruction = /^\s+([\da-f]+):\s+(.*)/.exec(line);
    if (label) {
      current = [];
      functions.set(label[1], current);
    } else if (relocation) {
      // The address in an instruction that is still to be relocated means nothing.
      current.at(-1).text = `${current.at(-1).text.replace(/0x[\da-f]+ <.*>/, '')} <${relocation[1]}>`;
    } else if (instruction) current.push({ address: Number.parseInt(instruction[1], 16), text: instruction[2] });
  }
  return functions;
}

/** The instruction texts of each innermost cycle: from a backward jump's target to the jump. */
export function innerLoops(code) {
  const targetOf = ({ text }) => {
    const address = Number.parseInt(/^j\w+\s+0x([\da-f]+)/.exec(text)?.[1], 16);
    return code.findIndex((instruction) => instruction.address === address);
  };
  const successors = code.map((instruction, at) =>
    [targetOf(instruction), /^(jmp|ret|ud2)/.test(instruction.text) ? -1 : at + 1].filter((next) => next >= 0),
  );
  function reaches(first, last) {
    const seen = new Set([first]);
    for (const at of seen) for (const next of successors[at]) if (next >= first && next <= last) seen.add(next);
    return seen.has(last);
  }
  const cycles = code
    .map((instruction, last) => [targetOf(instruction), last])
    .filter(([first, last]) => first >= 0 && first <= last && reaches(first, last));
  return cycles
    .filter(([first, last]) => !cycles.some(([start, end]) => start > first && end <= last))
    .map(([first, last]) => code.slice(first, last + 1).map(({ text }) => text));
}

/** Arithmetic on all lanes of a register, or a store of all of them. Clearing or copying a register is neither. */
export const isPacked = (text) =>
  /^(p(add|sub|mul|cmp|and|or|xor|min|max|s[lr][la])|(add|sub|mul|div|sqrt|min|max|and|or|xor)p[sd])\w*\s/.test(text)
    ? !/(%xmm\d+), \1$/.test(text)
    : /^mov(up|ap|dq)\w+\s+%xmm\d+, [^%]*\((?!%rsp)/.test(text);

/** Whether a loop's main work is done in lanes: not if it calls for each lane, or adds them up one after the other. */
export function worksInLanes(loop) {
  const sums = loop.flatMap((text) => /^adds[sd]\s.*, (%xmm\d+)$/.exec(text)?.[1] ?? []);
  return loop.some(isPacked) && !loop.some((text) => text.startsWith('call')) && sums.length < 2;
}

/** Whether code calls a function, or takes its address, under its C name or within a mangled one. */
export const refersTo = (code, name) =>
  code.some(
    ({ text }) =>
      !/^j\w+\s.*\+0x[\da-f]+>$/.test(text) &&
      new RegExp(`<(.*[.\\d])?${name}(17h|[-.@>])|<.*_Z\\w*${name.length}${name}`).test(text),
  );
