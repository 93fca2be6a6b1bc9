import {
  KERNEL,
  MAX_STACK_DEPTH,
  NO_STACK,
  type SampleCollector,
  type SampledBinary,
  type StackId,
  UNKNOWN_BINARY,
} from '../../model/samples.ts';
import type { AddressSpaces, Mapping } from './address-spaces.ts';
import type { FrameRule } from './call-frames.ts';
import { counterBytes, FIELD, type PerfEvent, u16, u32, u64 } from './perf-layout.ts';

/** Gives the rule that leads to the caller from each file offset of a binary; null if the binary is not at hand. */
export type Unwinding = (binary: SampledBinary) => ((fileOffset: number) => FrameRule | null) | null;

const USER_MODE = 2;
/** The high word of a kernel address, or of a marker between the parts of a call chain, is at least this. */
const FIRST_KERNEL_WORD = 0xff000000;
const [FRAME_POINTER, STACK_POINTER, INSTRUCTION_POINTER] = [6, 7, 8];
const ABI_64 = 2;

/** Turns perf's samples into stacks, from the kernel's call chain or from a copy of the top of the stack. */
export class PerfStacks {
  private readonly binaries = new Int32Array(MAX_STACK_DEPTH);
  private readonly addresses = new Float64Array(MAX_STACK_DEPTH);
  private readonly rules = new Map<number, ReturnType<Unwinding>>();
  private readonly kernel: number;
  private readonly unknown: number;
  private depth = 0;
  private pid = 0;
  private time = Infinity;

  constructor(
    private readonly collector: SampleCollector,
    private readonly spaces: AddressSpaces,
    private readonly unwinding: Unwinding,
  ) {
    this.kernel = collector.binary(KERNEL);
    this.unknown = collector.binary(UNKNOWN_BINARY);
  }

  stackOf(event: PerfEvent, bytes: Buffer, start: number): StackId {
    const { offsets } = event;
    this.depth = 0;
    this.pid = u32(bytes, start + offsets.tid);
    this.time = offsets.time ? u64(bytes, start + offsets.time) : Infinity;
    const isUser = (bytes[start + 4] & 7) === USER_MODE;
    if (!isUser) this.push(this.kernel, 0);
    else if (!this.pushAddress(u64(bytes, start + offsets.ip))) this.push(this.unknown, 0);
    if (event.fields & FIELD.callchain) this.addCallers(event, bytes, start, isUser);
    let stack = NO_STACK;
    for (let i = this.depth - 1; i >= 0; i--)
      stack = this.collector.stacks.internStack(this.binaries[i], this.addresses[i], stack);
    return stack;
  }

  private push(binary: number, address: number): void {
    this.binaries[this.depth] = binary;
    this.addresses[this.depth++] = address;
  }

  private pushAddress(address: number): Mapping | null {
    const mapping = this.depth < MAX_STACK_DEPTH ? this.spaces.find(this.pid, this.time, address) : null;
    if (mapping) this.push(mapping.binary, address - mapping.start + mapping.fileOffset);
    return mapping;
  }

  private addCallers(event: PerfEvent, bytes: Buffer, start: number, isUser: boolean): void {
    const { fields } = event;
    const end = start + u16(bytes, start + 6);
    let at = start + event.offsets.rest;
    if (fields & FIELD.read) at += counterBytes(event, bytes, at);
    const chainEnd = at + 8 + 8 * u64(bytes, at);
    if (chainEnd > end) return;
    if (!(fields & FIELD.userStack && fields & FIELD.userRegisters && event.registerCount)) {
      this.followChain(bytes, at + 8, chainEnd, isUser);
      return;
    }
    at = chainEnd;
    if (fields & FIELD.raw) at += 4 + u32(bytes, at);
    if (fields & FIELD.branchStack) at += (event.hasBranchIndex ? 16 : 8) + 24 * u64(bytes, at);
    if (u64(bytes, at) !== ABI_64) return;
    const registers = at + 8;
    const copy = registers + 8 * event.registerCount + 8;
    const size = u64(bytes, copy - 8);
    if (size === 0 || copy + size + 8 > end) return;
    if (!isUser && !this.pushAddress(u64(bytes, registers + 8 * INSTRUCTION_POINTER))) return;
    this.unwind(bytes, registers, copy, Math.min(size, u64(bytes, copy + size)));
  }

  /** The chain's first user address is where the program was; the others are return addresses. */
  private followChain(bytes: Buffer, start: number, end: number, hasFirst: boolean): void {
    let isFirst = true;
    for (let at = start; at < end; at += 8) {
      if (u32(bytes, at + 4) >= FIRST_KERNEL_WORD) continue;
      if (!(isFirst && hasFirst) && !this.pushAddress(u64(bytes, at) - (isFirst ? 0 : 1))) return;
      isFirst = false;
    }
  }

  private unwind(bytes: Buffer, registers: number, copy: number, size: number): void {
    const top = u64(bytes, registers + 8 * STACK_POINTER);
    let stackPointer = top;
    let framePointer = u64(bytes, registers + 8 * FRAME_POINTER);
    for (;;) {
      const rule = this.rulesOf(this.binaries[this.depth - 1])?.(this.addresses[this.depth - 1]);
      if (!rule) return;
      const frame = (rule.usesFramePointer ? framePointer : stackPointer) + rule.frameOffset;
      if (frame - 8 < stackPointer || frame - top > size) return;
      // In an epilogue the saved value is already popped, and so lies above the copy.
      const saved = frame + rule.savedFramePointer - top;
      if (rule.savedFramePointer < 0 && saved >= 0) framePointer = u64(bytes, copy + saved);
      stackPointer = frame;
      if (!this.pushAddress(u64(bytes, copy + frame - 8 - top) - 1)) return;
    }
  }

  private rulesOf(binary: number): ReturnType<Unwinding> {
    if (!this.rules.has(binary)) this.rules.set(binary, this.unwinding(this.collector.binaries[binary]));
    return this.rules.get(binary) ?? null;
  }
}
