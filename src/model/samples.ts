import { grown } from './int-list.ts';
import { TupleTable } from './tuple-table.ts';

export const PROFILERS = ['perf', 'samply', 'callgrind'] as const;
export type Profiler = (typeof PROFILERS)[number];

/** The file in which `optlens profile` keeps its result. */
export const PROFILE_NAME = 'optlens-profile.json';

/** Frames beyond this many are dropped: the user's nearest line is all that a stack is needed for. */
export const MAX_STACK_DEPTH = 24;

export const KERNEL = '[kernel]';
/** Code that no file holds, such as a JIT compiler's. */
export const UNKNOWN_BINARY = '[unknown]';

export interface SampledBinary {
  /** As the profiler saw it, or a name in square brackets. */
  path: string;
  /** In hexadecimal; null where the profile does not say. */
  buildId: string | null;
}

declare const stackBrand: unique symbol;
export type StackId = number & { readonly [stackBrand]: true };
export const NO_STACK = 0 as StackId;

/** Places in binaries, each with the calls that led there. A caller's id is below its callees'. */
export class StackTable extends TupleTable<StackId> {
  internStack(binary: number, address: number, caller: StackId): StackId {
    return this.intern(binary + 1, address | 0, caller);
  }
  /** A position in `Samples.binaries`. */
  binary(stack: StackId): number {
    return this.get(stack, 0) - 1;
  }
  /** For a caller, some byte of its call instruction. */
  address(stack: StackId): number {
    return this.get(stack, 1) >>> 0;
  }
  caller(stack: StackId): StackId {
    return this.get(stack, 2) as StackId;
  }
}

/** How often a jump was taken. */
export interface Jump {
  binary: number;
  from: number;
  to: number;
  count: number;
}

/** What a profiler saw, summed by stack. */
export interface Samples {
  profiler: Profiler;
  unit: 'samples' | 'instructions';
  /** What an address counts from: the file's start, its first segment, or 0 as in a disassembly. */
  addressing: 'file' | 'base' | 'virtual';
  binaries: SampledBinary[];
  stacks: StackTable;
  /** By stack: what was spent in its innermost frame. They add up to `total`. */
  weights: Float64Array;
  total: number;
  /** The symbol of a stack's innermost frame, where it is known. */
  symbols: Map<StackId, string>;
  /** Only callgrind counts them. */
  jumps: Jump[];
  /** What is missing from the profile, as sentences. */
  warnings: string[];
}

/** Collects samples for the readers of profiles. */
export class SampleCollector {
  readonly binaries: SampledBinary[] = [];
  readonly stacks = new StackTable();
  readonly symbols = new Map<StackId, string>();
  readonly warnings: string[] = [];
  private readonly binaryIds = new Map<string, number>();
  private weights: Float64Array = new Float64Array(1024);

  binary(path: string, buildId: string | null = null): number {
    const key = `${buildId} ${path}`;
    if (!this.binaryIds.has(key)) this.binaryIds.set(key, this.binaries.push({ path, buildId }) - 1);
    return this.binaryIds.get(key) as number;
  }

  add(stack: StackId, weight: number): void {
    if (stack >= this.weights.length) this.weights = grown(this.weights, stack + 1);
    this.weights[stack] += weight;
  }

  finish(kind: Pick<Samples, 'profiler' | 'unit' | 'addressing'>, jumps: Jump[] = []): Samples {
    const { binaries, stacks, symbols, warnings } = this;
    const weights = new Float64Array(stacks.length);
    weights.set(this.weights.subarray(0, stacks.length));
    const total = Math.round(weights.reduce((sum, weight) => sum + weight, 0));
    return { ...kind, binaries, stacks, weights, total, symbols, jumps, warnings };
  }
}
