import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCode } from '../../../test/support/assembly.ts';
import { holds, instructionsOf } from '../../model/machine-code.ts';
import { loopContents } from './contents.ts';
import { elementsOfParts, loopRoles } from './loop-roles.ts';
import { loopWork, rangeWork } from './loop-work.ts';
import { reaches } from './reaches.ts';

const X86 = `movups (%rdi,%rax,4), %xmm0; addps %xmm0, %xmm1; movups %xmm1, 16(%rsi); addq $16, %rsi; incq %rax; addss %xmm0, %xmm2
shufps $85, %xmm0, %xmm0; movq %xmm0, (%rdx); movq %rax, 8(%rsp); movq 8(%rsp), %rcx; divq %rcx; callq sqrt; callq abort; callq *%rbx
subpd %xmm2, %xmm0; punpckldq %xmm1, %xmm0; vgatherdps (%rdi,%ymm1,4), %ymm0{%k1}; sqrtsd %xmm0, %xmm0; ud2; retq; jmp *%rax; addps; movq (, ,`;
const AARCH64 = `ldp q0, q1, [x0], #32; fadd v2.4s, v2.4s, v0.4s; str q2, [x1, x8]; add x8, x8, #16; mov s3, v0.s[1]; fadd s4, s4, s3
ld1w {z0.s}, p0/z, [x0, x8, lsl #2]; fadda s0, p0, s0, z0.s; incw x8; cnt v0.8b, v0.8b; addv b0, v0.8b; stp x8, x9, [sp, #16]
ldr x8, [sp, #16]; sdiv x8, x8, x9; bl abort; blr x8; br x9; brk #1; ret; ldr; ld2 {v0.4s - v1.4s}, [x0], x9; str q0, [`;

test.each([
  ['.att_syntax', X86, ['jne', 'jmp']],
  ['.arch armv8-a', AARCH64, ['b.ne', 'b']],
])('any instructions in any flow graph give answers that fit together: %s', (directive, choices, jumps) => {
  const instruction = fc.constantFrom(...choices.split(/; |\n/));
  const block = fc.tuple(fc.array(instruction, { maxLength: 8 }), fc.constantFrom(jumps[0], ...jumps), fc.nat(5));
  const property = fc.property(fc.array(block, { minLength: 6, maxLength: 6 }), (blocks) => {
    const text = blocks.map(([body, jump, target], i) => `.L${i}:\n ${body.join('\n ')}\n ${jump} .L${target}\n`);
    const { code, image, named } = readCode(`${directive}\nf:\n${text.join('')} ret\n`);
    const { loops } = named('f');
    for (const loop of loops) {
      const { inLanes, kind, serial, vectorBits } = loopWork(loop);
      expect([kind !== null, vectorBits > 0, inLanes && serial !== null]).toEqual([inLanes, inLanes, false]);
      expect(loopContents(code, loop).every(({ instruction }) => holds(loop.ownBlocks, instruction))).toBe(true);
      const { answer, path } = reaches(code, loop, 'panic');
      expect(path.length === 0).toBe(answer === 'no');
    }
    const copies = loopRoles(loops).map(({ parts }) => parts.map(({ loop }) => loop));
    expect(
      copies
        .flat()
        .map(({ header }) => header)
        .sort(),
    ).toEqual(loops.map(({ header }) => header).sort());
    for (const count of copies.flatMap((parts) => elementsOfParts(parts, null))) expect(count ?? 1).toBeGreaterThan(0);
    expect(rangeWork(image, instructionsOf([named('f')])).elementsPerIteration).toBeNull();
  });
  fc.assert(property, { numRuns: 300, seed: 1 });
});
