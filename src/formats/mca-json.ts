// The output of `llvm-mca --json`, which has had these keys since LLVM 14.
import type { Simulation, Stages } from '../model/throughput.ts';

interface McaRegion {
  Name: string;
  SummaryView: { Iterations: number; TotalCycles: number; TotaluOps: number; DispatchWidth: number; IPC: number };
  InstructionInfoView?: {
    InstructionList: { Latency: number; NumMicroOpcodes: number; RThroughput?: number; mayLoad: boolean }[];
  };
  ResourcePressureView?: {
    ResourcePressureInfo: { InstructionIndex: number; ResourceIndex: number; ResourceUsage: number }[];
  };
  TimelineView?: {
    TimelineInfo: Record<`Cycle${'Dispatched' | 'Ready' | 'Issued' | 'Executed' | 'Retired'}`, number>[];
  };
}

export interface McaOutput {
  cpu: string;
  byName: Map<string, Simulation>;
}

/** Null if the text is not llvm-mca's JSON with its summary and instruction views. */
export function readMcaJson(text: string): McaOutput | null {
  let output: { CodeRegions?: McaRegion[]; TargetInfo?: { CPUName: string; Resources: string[] } };
  try {
    output = JSON.parse(text);
  } catch {
    return null;
  }
  const { CodeRegions: regions, TargetInfo: target } = output;
  if (!target || !regions?.every((region) => region.SummaryView && region.InstructionInfoView)) return null;
  // The number of a unit within a resource comes as a raw byte.
  const resources = target.Resources.map((name) =>
    name.replace(/(?<=\.)\p{Cc}$/u, (unit) => String(unit.charCodeAt(0))),
  );
  return {
    cpu: target.CPUName,
    byName: new Map(regions.map((region) => [region.Name, simulationOf(region, resources)])),
  };
}

function simulationOf(region: McaRegion, resources: string[]): Simulation {
  const { Iterations, TotalCycles, TotaluOps, DispatchWidth, IPC } = region.SummaryView;
  const list = region.InstructionInfoView?.InstructionList ?? [];
  const usage = region.ResourcePressureView?.ResourcePressureInfo ?? [];
  // The row after the last instruction holds the totals.
  const totals = usage.filter(({ InstructionIndex }) => InstructionIndex === list.length);
  const portOf = new Map(totals.map(({ ResourceIndex }, port) => [ResourceIndex, port]));
  const instructions = list.map(({ Latency, RThroughput, NumMicroOpcodes, mayLoad }) => ({
    latency: Latency,
    throughput: RThroughput ?? null,
    uops: NumMicroOpcodes,
    mayLoad,
    pressure: totals.map(() => 0),
  }));
  for (const { InstructionIndex, ResourceIndex, ResourceUsage } of usage) {
    const port = portOf.get(ResourceIndex);
    if (port !== undefined && InstructionIndex < list.length)
      instructions[InstructionIndex].pressure[port] = ResourceUsage;
  }
  return {
    cyclesPerIteration: TotalCycles / Iterations,
    ipc: IPC,
    uops: TotaluOps / Iterations,
    dispatchWidth: DispatchWidth,
    ports: totals.map(({ ResourceIndex, ResourceUsage }) => ({
      name: resources[ResourceIndex],
      pressure: ResourceUsage,
    })),
    instructions,
    timeline: (region.TimelineView?.TimelineInfo ?? []).map(
      (run): Stages => [run.CycleDispatched, run.CycleReady, run.CycleIssued, run.CycleExecuted, run.CycleRetired],
    ),
  };
}
