import { expect, test } from 'vitest';
import { withoutTextConstants } from './text-constants.ts';

const secret = Buffer.from('ghp_9xQz');

test.each([
  [`movabsq $${secret.readBigUInt64LE()}, %rax`, 'movabsq $…, %rax'],
  [`cmpl $0x${secret.readUInt32LE().toString(16)}, 8(%rdi)`, 'cmpl $…, 8(%rdi)'],
  [`movk x8, #${secret.readUInt16LE()}, lsl #16`, 'movk x8, #…, lsl #16'],
])('a piece of a string is hidden: %s', (instruction, shown) => {
  expect(withoutTextConstants(instruction)).toBe(shown);
});

test.each(['imull $16777619, %eax', 'orl $0x20202020, %eax', 'cmpq $25000, %rax', 'addq $-1094861636, %rax'])(
  'a number stays: %s',
  (instruction) => expect(withoutTextConstants(instruction)).toBe(instruction),
);
