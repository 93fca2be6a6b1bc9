import * as aarch64 from './aarch64.ts';
import { aarch64Operands } from './aarch64-operands.ts';
import { blankOperands, classifier, type Decoder, type Flow, makeOpcode } from './opcode.ts';
import * as x86 from './x86.ts';
import { x86Operands } from './x86-operands.ts';

/** The instructions of an `other` architecture are not decoded, so they decide no verdict. */
export type Dialect = 'x86-att' | 'x86-intel' | 'aarch64' | 'other';

/** For a target triple, or the architecture that starts one. */
export function dialectOfTarget(target: string): Dialect {
  if (/^(x86[_-]64|amd64|i[3-6]86)/.test(target)) return 'x86-att';
  return /^(aarch64|arm64)/.test(target) ? 'aarch64' : 'other';
}

/** The usual names on RISC-V, s390x, PowerPC and 32-bit Arm: enough to tell which calls and loops are left. */
const otherFlow = classifier<Flow>([
  ['call', 'call|jalr?|bl|blx|brasl|basr|bctrl'],
  ['return', 'ret|blr|br|bx'],
  ['jump', 'j|jg|jr|b|tail|bctr'],
  ['branch', 'b(eq|ne|lt|le|gt|ge|hi|hs|lo|ls|mi|pl|dnz|dz|c)[uz]?|j[a-z]{1,3}|brctg?|cl?g?[ri]j[a-z]*|cbn?z'],
]);
const otherFlowOf = (mnemonic: string): Flow => otherFlow(mnemonic) ?? 'next';

export const DECODERS: Record<Dialect, Decoder> = {
  'x86-att': { ...x86, operandsOf: (opcode, text) => x86Operands(opcode, text, false) },
  'x86-intel': { ...x86, operandsOf: (opcode, text) => x86Operands(opcode, text, true) },
  aarch64: { ...aarch64, operandsOf: aarch64Operands },
  other: {
    flowOf: otherFlowOf,
    isPlain: () => true,
    shapeOf: () => '',
    opcodeOf: (mnemonic) => makeOpcode(mnemonic, 'other', { flow: otherFlowOf(mnemonic) }),
    operandsOf: () => blankOperands([]),
  },
};
