import { expect, test } from 'vitest';
import { withoutNumbers, withoutText } from './private-constants.ts';

const secret = Buffer.from('ghp_9xQz');

test.each([
  [`movabsq $${secret.readBigUInt64LE()}, %rax`, 'movabsq $…, %rax'],
  [`cmpl $0x${secret.readUInt32LE().toString(16)}, 8(%rdi)`, 'cmpl $…, 8(%rdi)'],
  [`movk x8, #${secret.readUInt16LE()}, lsl #32`, 'movk x8, #…, lsl #32'],
])('a piece of a string is hidden: %s', (instruction, shown) => {
  expect(withoutText([instruction])).toEqual([shown]);
});

test('so are the short pieces beside it', () => {
  const x86 = [`movl $${secret.readUInt32LE()}, (%rdi)`, 'movw $30777, 4(%rdi)', 'movb $81, 6(%rdi)', 'subq $40, %rsp'];
  expect(withoutText(x86)).toEqual(['movl $…, (%rdi)', 'movw $…, 4(%rdi)', 'movb $…, 6(%rdi)', 'subq $40, %rsp']);
  const arm = ['mov w8, #0x6867', 'movk w8, #0x5f70, lsl #16', 'mov w9, #0x51', 'add x0, x0, #64'];
  expect(withoutText(arm)).toEqual(['mov w8, #…', 'movk w8, #…, lsl #16', 'mov w9, #…', 'add x0, x0, #64']);
});

test('a number stays', () => {
  const instructions = ['imull $16777619, %eax', 'orl $0x20202020, %eax', 'cmpq $25000, %rax', 'cmpb $65, %al'];
  expect(withoutText(instructions)).toEqual(instructions);
});

test.each([
  'addq $32, %rax',
  'movups %xmm10, 16(%r8,%r11,4)',
  'movq 1032(%rsp), %rax',
  'shrl $13, %eax',
  'jne .L1cf80',
  'callq f2',
  'add v0.4s, v1.4s, v20.4s',
  'ldr q0, [x1, x8, lsl #4]',
  'ldp q0, q1, [x9], #32',
  'mov w8, v0.s[3]',
])('where a value may be secret, the shape of the code stays: %s', (instruction) => {
  expect(withoutNumbers([instruction])).toEqual([instruction]);
});

test.each([
  ['imull $-48213, %eax', 'imull $…, %eax'],
  ['leal 48(%rdi), %eax', 'leal …(%rdi), %eax'],
  ['movzbl table+4821(%rip), %eax', 'movzbl table+…(%rip), %eax'],
  ['cmpb $64, 3(%rdi)', 'cmpb $…, …(%rdi)'],
  ['movb $104, 8(%rsp)', 'movb $…, 8(%rsp)'],
  ['movk w8, #0x12, lsl #16', 'movk w8, #…, lsl #16'],
  ['mov w0, 48213', 'mov w0, …'],
  ['fmov s0, #2.75000000', 'fmov s0, #…'],
  ['lui a0, 4821', 'lui a0, …'],
])('and no other number: %s', (instruction, shown) => expect(withoutNumbers([instruction])).toEqual([shown]));
