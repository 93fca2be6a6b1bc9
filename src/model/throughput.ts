import type { Verdict } from './finding.ts';
import type { Flow } from './instructions/opcode.ts';

/**
 * What a machine loop is to its source loop. A `remainder` is the scalar loop beside a vector body. `simd` is a loop
 * that was not vectorized but has vector instructions, from intrinsics or from statements packed within an iteration.
 */
export type RegionRole = 'vector' | 'vector-remainder' | 'remainder' | 'scalar' | 'simd' | 'marked';

export type CpuSource = 'requested' | 'build' | 'host' | 'assumed';

/** `mixed`: no one limit explains the figure. `call`: llvm-mca's fixed charge for a call swamps the rest. */
export type Limit = 'port' | 'dependency' | 'dispatch' | 'mixed' | 'call';

/** One instruction as llvm-mca counts them. */
export interface Statement {
  /** The number in its file of the line that it is on. */
  instruction: number;
  text: string;
  flow: Flow;
}

export interface SimulatedInstruction {
  latency: number;
  /** The cycles between two of them at best. */
  throughput: number | null;
  uops: number;
  mayLoad: boolean;
  /** By port: the cycles for which it keeps that port busy in one iteration. */
  pressure: number[];
}

/** The cycles in which one run of an instruction passed each stage. */
export type Stages = [dispatched: number, ready: number, issued: number, executed: number, retired: number];

/** llvm-mca's figures for one block of instructions on one CPU. */
export interface Simulation {
  cyclesPerIteration: number;
  ipc: number;
  /** In one iteration. */
  uops: number;
  dispatchWidth: number;
  /** The ports and other resources in use, each with its busy cycles in one iteration. */
  ports: { name: string; pressure: number }[];
  instructions: SimulatedInstruction[];
  /** The first iterations, instruction after instruction; empty unless it was asked for. */
  timeline: Stages[];
}

/** An inner loop or a marked region, simulated on one CPU. The figures are null if llvm-mca could not run it. */
export interface Region {
  /** A marker's name, or a loop's label. */
  name: string;
  role: RegionRole;
  function: string;
  /** The function without its parameters. */
  shortFunction: string;
  symbol: string;
  file: string | null;
  line: number | null;
  /** The verdict on its source loop. */
  finding: { id: string; verdict: Verdict } | null;
  cpu: string;
  cpuSource: CpuSource;
  assembly: string[];
  /** By instruction: the user's line that it comes from. */
  sourceLines: ({ file: string; line: number } | null)[];
  cyclesPerIteration: number | null;
  elementsPerIteration: number | null;
  cyclesPerElement: number | null;
  ipc: number | null;
  uops: number | null;
  limit: Limit | null;
  /** The limit in plain words. */
  bottleneck: string | null;
  /** The instructions of the slowest chain that carries a value from one iteration to the next, in their order. */
  criticalChain: number[];
  /** False if it holds a call or could not be simulated. */
  modelApplies: boolean;
  /** Whether it has several paths, which llvm-mca runs one after the other. */
  sumsPaths: boolean;
  warnings: string[];
  simulation: Simulation | null;
}

export const THROUGHPUT_NAME = 'optlens-throughput.json';

/** What `optlens build` leaves in a capture. */
export interface StoredThroughput {
  regions: Region[];
  /** How many of the user's inner loops were not simulated. */
  unsimulated: number;
  /** Why nothing was simulated, with the next step. */
  problem: string | null;
  /** That of the manifest, since an interrupted build can leave the figures of the one before. */
  fingerprint?: string;
}
