import type { Profile } from '../../model/hot-spots.ts';
import { EMPTY_STRING, type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { type FrameId, type MachineCode, NO_FRAME } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { KERNEL, NO_STACK, type StackId } from '../../model/samples.ts';
import type { Program } from '../program/program.ts';
import { type CodePlace, placeOf, placeOfStack } from './places.ts';

/** Time in code that is not the user's. */
export interface OutsideTime {
  /** A position in `Samples.binaries`. */
  binary: number;
  /** The function by which that code was entered, or else the one that was sampled; empty if neither is known. */
  symbol: string;
  /** The user's nearest instruction on the stack. */
  caller: CodePlace | null;
  share: number;
}

/** Tells the user's code from the rest, and leads from the rest to the user's line that called it. */
export class Callers {
  private readonly code: MachineCode;

  /** With `external`, all code with line tables counts as the user's. */
  constructor(
    private readonly program: Program,
    private readonly profile: Profile,
    private readonly external: boolean,
  ) {
    this.code = program.build.code as MachineCode;
  }

  /** The user's innermost frame at an instruction, perhaps without a line; NO_FRAME if the code is not theirs. */
  readonly frameOf = memo(({ function: machine, instruction }: CodePlace): FrameId => {
    const { evidence } = this.program;
    const { frames } = this.code;
    const chainAt = (at: number): FrameId[] => frames.chain(machine.file.frames[at]);
    const isOwn = (frame: FrameId): boolean => evidence.isInUserFile(frames.location(frame));
    const hasLine = (frame: FrameId): boolean => evidence.hasLine(frames.location(frame));
    const chain = chainAt(instruction);
    const own = chain.filter(isOwn);
    const found = own.find(hasLine) ?? own[0] ?? chainAt(machine.start).findLast(isOwn);
    return found ?? (this.external ? (chain.findLast(hasLine) ?? chainAt(machine.start).at(-1)) : NO_FRAME) ?? NO_FRAME;
  });

  locationOf(place: CodePlace): LocationId {
    const frame = this.frameOf(place);
    return frame === NO_FRAME ? NO_LOCATION : this.program.evidence.canonical(this.code.frames.location(frame));
  }

  isOwn(place: CodePlace): boolean {
    if (this.frameOf(place) !== NO_FRAME) return true;
    return place.loop !== null && this.program.siteOfLoop(place.loop)?.isUser === true;
  }

  outsideTimes(): OutsideTime[] {
    const { stacks, weights, total } = this.profile.samples;
    // Callers come first, so each stack can build on its caller's answer.
    const nearestOwn = new Int32Array(stacks.length);
    const times = new Map<CodePlace | null, Map<string, OutsideTime>>();
    for (let stack = 1 as StackId; stack < stacks.length; stack++) {
      const place = placeOfStack(this.profile, stack);
      nearestOwn[stack] = place && this.isOwn(place) ? stack : nearestOwn[stacks.caller(stack)];
      if (weights[stack] === 0 || nearestOwn[stack] === stack) continue;
      const caller = this.callingPlace(nearestOwn[stack] as StackId);
      const [binary, symbol] = [stacks.binary(stack), this.entrySymbol(stack, nearestOwn[stack] as StackId)];
      const ofCaller = times.get(caller) ?? new Map<string, OutsideTime>();
      const time = ofCaller.get(`${binary} ${symbol}`) ?? { binary, symbol, caller, share: 0 };
      time.share += weights[stack] / total;
      times.set(caller, ofCaller.set(`${binary} ${symbol}`, time));
    }
    return [...times.values()].flatMap((ofCaller) => [...ofCaller.values()]);
  }

  /** A tail call, or a chain of frame pointers, leaves out the function that really made the call. */
  private callingPlace(stack: StackId): CodePlace | null {
    const place = placeOfStack(this.profile, stack);
    const skipped = place && this.calleeOf(place);
    return skipped && this.isOwn(skipped) ? skipped : place;
  }

  private readonly targetOf = memo(
    ({ function: machine, instruction }: CodePlace): StringId =>
      machine.calls.find((call) => call.instruction === instruction)?.target ?? EMPTY_STRING,
  );

  /** The first instruction of the function that a call goes to, if that is in the same binary. */
  private readonly calleeOf = memo((place: CodePlace): CodePlace | null => {
    const callee = this.code.functionsNamed(this.targetOf(place)).find(({ file }) => file === place.function.file);
    return callee ? placeOf(callee, callee.start) : null;
  });

  /** `malloc` says more than `_int_malloc`, and a stripped library has no names for its insides. */
  private entrySymbol(sampled: StackId, own: StackId): string {
    const { stacks, binaries } = this.profile.samples;
    const isKernel = binaries[stacks.binary(sampled)].path === KERNEL;
    let entry = sampled;
    while (isKernel && entry !== NO_STACK && stacks.binary(entry) === stacks.binary(sampled))
      entry = stacks.caller(entry);
    if (entry === own) return '';
    const inner = entry;
    if (own === NO_STACK) return this.symbolAt(inner);
    while (stacks.caller(entry) !== own && stacks.binary(stacks.caller(entry)) === stacks.binary(inner))
      entry = stacks.caller(entry);
    const call = placeOfStack(this.profile, stacks.caller(entry));
    const imported = call && !this.calleeOf(call) ? this.textOf(this.targetOf(call)) : '';
    return imported || this.symbolAt(entry) || this.symbolAt(inner);
  }

  private symbolAt(stack: StackId): string {
    const place = placeOfStack(this.profile, stack);
    return place ? this.textOf(place.function.symbol) : (this.profile.samples.symbols.get(stack) ?? '');
  }

  private readonly textOf = memo((symbol: StringId): string => this.program.evidence.pools.text(symbol));
}
