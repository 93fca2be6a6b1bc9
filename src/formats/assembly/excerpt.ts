import type { AssemblyFile } from '../../model/machine-code.ts';
import type { Statement } from '../../model/throughput.ts';
import { bareInstruction, flowOf } from './instruction-set.ts';
import { lineEnd } from './tokens.ts';

/** Prefixes that only pad a thread-local access for the linker. */
const PADDING = /^((data16|rex64)( |$))+/;
// GCC's Intel syntax has one name for two instructions, and brackets that LLVM does not take.
const WIDE_MOVSX = /^movsx(?= r\w+, (DWORD|e\w\w$|r\d+d$))/;
const BRACKETED_TARGET = /\[(QWORD PTR .*)\]$/;

/**
 * The text of some instructions; `bytes` holds the file from offset `base` on. Inline assembly can put
 * several on a line, or a prefix on a line of its own, which llvm-mca would count as an instruction.
 */
export function statementsOf(file: AssemblyFile, instructions: number[], bytes: Buffer, base: number): Statement[] {
  const statements: Statement[] = [];
  let prefix = '';
  for (const instruction of instructions) {
    const start = file.offsets[instruction] - base;
    const line = bareInstruction(bytes.toString('utf8', start, lineEnd(bytes, start)), file.dialect);
    for (const part of line.split(';')) {
      const text = part.trim().replace(PADDING, '').replace(WIDE_MOVSX, 'movsxd').replace(BRACKETED_TARGET, '$1');
      if (!/^[a-z{]/i.test(text)) continue;
      const flow = text
        .split(' ', 3)
        .map(flowOf)
        .find((kind) => kind !== 'prefix');
      if (flow) statements.push({ instruction, text: prefix + text, flow });
      prefix = flow ? '' : `${prefix}${text} `;
    }
  }
  return statements;
}
