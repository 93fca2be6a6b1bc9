// Every kind of instruction that outside tools can list, with what those tools know of it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as iced from 'iced-x86';
import { InstructionList } from '../../src/formats/code/instruction-list.ts';
import { scratch } from './files.ts';
import { output, run } from './run.ts';

export function decoded(dialect, text) {
  const list = new InstructionList(dialect);
  const bytes = Buffer.from(text);
  list.add(bytes, 0, bytes.length);
  const instructions = list.finish();
  return instructions.length === 1 ? { ...instructions.opcode(0), ...instructions.operands(0) } : null;
}

const SLOT = 16;
const upTo = (count) => Array.from({ length: count }, (_, i) => i);

/** The bytes before an opcode byte: legacy prefixes and escapes, VEX, XOP and EVEX. */
function x86Leads() {
  const leads = [];
  for (const [pp, prefix] of [[], [0x66], [0xf3], [0xf2]].entries()) {
    for (const w of [0, 1]) {
      for (const map of [[], [0x0f], [0x0f, 0x38], [0x0f, 0x3a]]) leads.push([...prefix, ...(w ? [0x48] : []), ...map]);
      for (const length of [0, 1])
        for (const map of [1, 2, 3]) leads.push([0xc4, 0xe0 | map, (w << 7) | 0x78 | (length << 2) | pp]);
      for (const length of [0, 1, 2])
        for (const map of [1, 2, 3, 5, 6])
          for (const mask of [0, 1]) leads.push([0x62, 0xf0 | map, (w << 7) | 0x7c | pp, (length << 5) | 8 | mask]);
    }
  }
  return leads;
}

/** A register form and a memory form of each encoding that iced-x86 decodes, in slots of 16 bytes padded with `nop`. */
export function x86Encodings() {
  const tails = upTo(8).flatMap((reg) => [[0xc3 | (reg << 3)], [0x04 | (reg << 3), 0x17]]);
  // Register 1 comes first: it differs from the other operands.
  tails.unshift(...tails.splice(2, 2));
  const factory = new iced.InstructionInfoFactory();
  const instruction = new iced.Instruction();
  const found = new Map();
  for (const lead of x86Leads()) {
    const bytes = new Uint8Array(256 * tails.length * SLOT).fill(1);
    for (const opcode of upTo(256))
      for (const [i, tail] of tails.entries())
        bytes.set([...lead, opcode, ...tail], (opcode * tails.length + i) * SLOT);
    const decoder = new iced.Decoder(64, bytes, iced.DecoderOptions.None);
    for (let at = 0; at < bytes.length; at += SLOT) {
      decoder.position = at;
      decoder.decodeOut(instruction);
      const { code } = instruction;
      const key = 2 * code + ((at / SLOT) % 2);
      if (
        code === iced.Code.INVALID ||
        found.has(key) ||
        (lead[0] !== 0xc4 && lead[0] !== 0x62 && isPrefixed(instruction, lead, bytes[at + lead.length]))
      )
        continue;
      found.set(key, { bytes: bytes.slice(at, at + instruction.length), ...factsOf(instruction, factory) });
    }
    decoder.free();
  }
  return [...found.values()];
}

/** An opcode byte that is itself a prefix would only repeat other encodings. */
const isPrefixed = (instruction, lead, opcode) =>
  (!lead.includes(0x0f) && /^(0f|26|2e|36|3e|4.|6[24-7]|c[45]|f[023])$/.test(opcode.toString(16).padStart(2, '0'))) ||
  instruction.hasLockPrefix;

function factsOf(instruction, factory) {
  const { OpAccess, OpKind, MemorySizeExt, RegisterExt } = iced;
  const info = factory.info(instruction);
  const operands = upTo(instruction.opCount).map((i) => ({
    isMemory: instruction.opKind(i) === OpKind.Memory,
    isRegister: instruction.opKind(i) === OpKind.Register,
    isVector: instruction.opKind(i) === OpKind.Register && RegisterExt.isVectorRegister(instruction.opRegister(i)),
    access: OpAccess[info.opAccess(i)],
  }));
  info.free();
  const { memorySize } = instruction;
  return {
    name: iced.Mnemonic[instruction.mnemonic].toLowerCase(),
    flow: iced.FlowControl[instruction.flowControl],
    isPrivileged: instruction.isPrivileged,
    features: Array.from(instruction.cpuidFeatures(), (feature) => iced.CpuidFeature[feature]),
    operands,
    memory: iced.MemorySize[memorySize],
    memoryBytes: MemorySizeExt.size(memorySize),
    isPacked: MemorySizeExt.isPacked(memorySize),
    elementBits: 8 * MemorySizeExt.elementSize(memorySize),
  };
}

/** The text that a disassembler gives each encoding; undefined where it knows none. */
export function x86Texts(encodings, [program, ...flags]) {
  const folder = scratch();
  const slots = encodings.map(({ bytes }) => `.byte ${bytes.join()}\n.fill ${2 * SLOT - bytes.length}, 1, 0x90\n`);
  writeFileSync(join(folder, 'all.s'), slots.join(''));
  output('clang-22', ['--target=x86_64-linux-gnu', '-c', 'all.s'], { cwd: folder });
  const listing = output(program, ['-d', '--no-show-raw-insn', ...flags, 'all.o'], { cwd: folder });
  const lines = new Map(
    Array.from(listing.matchAll(/^ +([\da-f]+):\s+(.*)/gm), ([, at, text]) => [Number.parseInt(at, 16), text]),
  );
  return encodings.map(({ bytes }, i) => {
    const [start, end] = [2 * SLOT * i, 2 * SLOT * i + bytes.length];
    const isWhole = lines.has(end) && upTo(bytes.length - 1).every((offset) => !lines.has(start + 1 + offset));
    return isWhole && !/bad|unknown/.test(lines.get(start)) ? lines.get(start) : undefined;
  });
}

/** One of each of LLVM's AArch64 opcodes that an even sweep of the encodings meets, with LLVM's name for it. */
export function aarch64Instructions() {
  const folder = scratch();
  // The low ten bits are mostly two registers. Of the other 22, every thirteenth value is enough to meet each field's values.
  const words = Uint32Array.from(
    upTo(2 ** 22 / 13),
    (i) => ((i * 13) << 10) | (i % 3 ? 0x040 : 0x3c0) | (i % 2 ? 0x4 : 0x10),
  );
  writeFileSync(join(folder, 'all.bin'), words);
  writeFileSync(join(folder, 'all.s'), '.incbin "all.bin"\n');
  output('clang-22', ['--target=aarch64-linux-gnu', '-c', 'all.s'], { cwd: folder });
  output('llvm-objcopy-22', ['--strip-all', 'all.o'], { cwd: folder });
  const kinds = new Map();
  for (const [, word, text] of output('llvm-objdump-22', ['-d', 'all.o'], { cwd: folder }).matchAll(
    /: ([\da-f]{8}) +\t(\w.*)/g,
  ))
    kinds.set(
      text
        .replace(/(?<![.\w])([a-z]?|za?)\d+|#\S+|0x\w+|\/\/.*|<.*/g, '$1')
        .replace(/^(msr|mrs|sys|prf\w+|hint)\s.*/, '$1'),
      word,
    );
  const input = Array.from(kinds.values(), (word) =>
    word
      .match(/../g)
      .reverse()
      .map((byte) => `0x${byte}`)
      .join(' '),
  ).join('\n');
  return [0, 1].flatMap((syntax) => {
    const flags = ['--disassemble', '--show-inst', '-triple=aarch64', '-mattr=+all', `--output-asm-variant=${syntax}`];
    const listed = run('llvm-mc-22', flags, { input }).stdout.matchAll(
      /^\t(\w[^\n]*?)\s*\/\/[^<]*<MCInst #\d+ (\w+)/gm,
    );
    return Array.from(listed, ([, text, name]) => ({ text, name }));
  });
}
