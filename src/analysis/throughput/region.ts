import type { Build } from '../../model/build.ts';
import { NO_FRAME } from '../../model/machine-code.ts';
import type { CpuSource, Region, Simulation, Statement } from '../../model/throughput.ts';
import { positionOf } from '../describe.ts';
import { shortName } from '../findings/headline.ts';
import { ownershipOf } from '../ownership.ts';
import { userSite } from '../remarks/attribution.ts';
import { idOf } from '../topics/finding-record.ts';
import { bottleneckOf, criticalChain } from './bottleneck.ts';
import type { Subject } from './subject.ts';

export interface Run {
  cpu: string;
  cpuSource: CpuSource;
  /** Or why there is none; null if there was nothing to run. */
  outcome: Simulation | string | null;
}

/** All that is known of a subject on one CPU. */
export function describeRegion(build: Build, subject: Subject, statements: Statement[], run: Run): Region {
  const { finding, function: machine } = subject;
  const symbol = build.remarks.pools.text(machine.symbol);
  const position = positionOf(build, subject.location);
  const simulation = typeof run.outcome === 'string' ? null : run.outcome;
  const { instructions } = machine.file;
  const calls = statements.filter(({ flow }) => flow === 'call').length;
  const forks = forksIn(subject, statements);
  const chain =
    simulation && calls === 0
      ? criticalChain(
          statements.map(({ instruction }) => instructions.operands(instruction)),
          simulation,
        )
      : null;
  const mnemonics = statements.map(({ instruction }) => instructions.opcode(instruction).mnemonic);
  const bottleneck = simulation && (chain ? bottleneckOf(mnemonics, simulation, chain) : CALL);
  const { elements } = subject;
  const warnings = [
    typeof run.outcome === 'string' && `The model does not apply: ${run.outcome}.`,
    calls > 0 && 'The model does not apply: llvm-mca does not see the code that is called.',
    forks > 0 && 'All paths summed: it has branches inside, and llvm-mca runs every path in each iteration.',
  ];
  return {
    name: subject.name,
    role: subject.role,
    function: build.demangle(symbol),
    shortFunction: shortName(build, machine.symbol),
    symbol,
    file: position?.file ?? null,
    line: position?.line || null,
    finding: finding && { id: idOf(finding), verdict: finding.verdict },
    cpu: run.cpu,
    cpuSource: run.cpuSource,
    assembly: statements.map(({ text }) => text),
    sourceLines: statements.map(({ instruction }) => sourceLineOf(build, subject, instruction)),
    cyclesPerIteration: simulation?.cyclesPerIteration ?? null,
    elementsPerIteration: elements,
    cyclesPerElement: simulation && elements ? simulation.cyclesPerIteration / elements : null,
    ipc: simulation?.ipc ?? null,
    uops: simulation?.uops ?? null,
    limit: bottleneck?.limit ?? null,
    bottleneck: bottleneck?.words ?? null,
    criticalChain: chain?.instructions ?? [],
    modelApplies: chain !== null,
    sumsPaths: forks > 0,
    warnings: [...subject.warnings, ...warnings.filter((warning) => warning !== false)],
    simulation,
  };
}

const CALL = { limit: 'call', words: 'unknown: calls are not modelled' } as const;

/** The places where control can take several ways within the subject: branches that stay in it, and switches. */
function forksIn({ exits, function: { file } }: Subject, statements: Statement[]): number {
  const leaving = new Set(exits);
  const isFork = ({ flow, instruction }: Statement): boolean =>
    flow === 'branch'
      ? !leaving.has(instruction)
      : flow === 'jump' && file.blocks.successors(file.blocks.at(instruction)).length > 1;
  return statements.filter(isFork).length;
}

function sourceLineOf(build: Build, subject: Subject, instruction: number): Region['sourceLines'][number] {
  const frame = subject.function.file.frames[instruction];
  const site = userSite(subject, frame, ownershipOf(build).isUserLocation);
  const position = positionOf(build, subject.frames.location(site === NO_FRAME ? frame : site));
  return position?.line ? { file: position.file, line: position.line } : null;
}
