import { join } from 'node:path';
import type { LeftOut } from '../analysis/select.ts';
import { type RegionSelection, selectSubjects } from '../analysis/throughput/select.ts';
import { storedThroughput } from '../load/stored-throughput.ts';
import type { Build } from '../model/build.ts';
import { type Region, type StoredThroughput, THROUGHPUT_NAME } from '../model/throughput.ts';
import { UserError } from '../model/user-error.ts';
import { writeWhole } from '../system/replace-file.ts';
import { type SimulationOptions, simulate } from '../toolchain/mca/simulate.ts';

export type { Region, RegionRole as Role, Simulation, StoredThroughput } from '../model/throughput.ts';
export type { RegionSelection, SimulationOptions };
export { storedThroughput };

export interface ThroughputOptions extends RegionSelection, SimulationOptions {
  /** How many source loops to simulate, most promising first; by default, all. Marked regions are never cut. */
  top?: number;
}

export interface Throughput {
  /** Marked regions first. With several CPUs, each comes once for each of them in a row. */
  regions: Region[];
  /** How many machine loops `top` cut off. */
  unsimulated: number;
  leftOut: LeftOut[];
}

/** Runs llvm-mca on the marked regions and the inner loops of a build that has assembly. */
export async function throughput(build: Build, options: ThroughputOptions = {}): Promise<Throughput> {
  const { marked, loops, leftOut } = selectSubjects(build, options);
  const { top = Infinity } = options;
  const regions = await simulate(build, [...marked, ...loops.slice(0, top).flat()], options);
  return { regions, unsimulated: loops.slice(top).flat().length, leftOut };
}

export interface BudgetOptions extends Pick<ThroughputOptions, 'external' | 'llvmMca' | 'jobs' | 'progress'> {
  /** How long it may take. The first 400 instructions are simulated even so, and Infinity takes all loops. */
  budgetMs: number;
}

/** More than this many would be a long list that nobody asked for. */
const MAX_BUDGETED_LOOPS = 200;
/** The rest of a budget is for describing and storing the results. */
const SIMULATING_SHARE = 0.8;

/** Simulates the most promising loops for a report. If llvm-mca is missing or fails, the result says so. */
export async function simulateWithin(
  build: Build,
  options: BudgetOptions,
  earlier: readonly Region[] = [],
): Promise<StoredThroughput> {
  const deadline = performance.now() + options.budgetMs * SIMULATING_SHARE;
  const { marked, loops } = selectSubjects(build, options);
  const wanted = [...marked, ...loops.slice(0, Number.isFinite(deadline) ? MAX_BUDGETED_LOOPS : Infinity).flat()];
  const total = marked.length + loops.flat().length;
  try {
    const regions = await simulate(build, wanted, { ...options, timeline: true }, { deadline, earlier });
    return { regions, unsimulated: total - regions.length, problem: null };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { regions: [], unsimulated: total, problem: error.message };
  }
}

/** Does the same for a capture, and keeps the result in it. Loops that have not changed are not simulated again. */
export async function simulateCapture(build: Build, folder: string, options: BudgetOptions): Promise<StoredThroughput> {
  const simulated = await simulateWithin(build, options, storedThroughput(build.captures[0])?.regions);
  const stored = { ...simulated, fingerprint: build.captures[0].manifest.fingerprint };
  await writeWhole(join(folder, THROUGHPUT_NAME), JSON.stringify(stored));
  return stored;
}
