import type { Build } from '../../model/build.ts';
import type { Ids, LocationId, Row, StringId } from '../../model/ids.ts';
import { type FrameId, type MachineCode, type MachineLoop, NO_FRAME } from '../../model/machine-code.ts';
import type { Capture } from '../../model/manifest.ts';
import { memoPerObject } from '../../model/memo.ts';
import { EventKind } from '../remarks/events.ts';
import { type LoopEvent, reachedVectorizer } from '../remarks/loop-event.ts';
import { CallsFromCode } from './calls-from-code.ts';
import { CallsFromRemarks } from './calls-from-remarks.ts';
import { Evidence } from './evidence.ts';
import { LoopEvents } from './loop-events.ts';
import { LoopsFromCode } from './loops-from-code.ts';
import { LoopsFromRemarks } from './loops-from-remarks.ts';
import { Scopes } from './scopes.ts';
import type { CallSite, LoopSite } from './site.ts';
import { vanishedLoops } from './vanished-loops.ts';

/** A build's loops and calls, each tied to its source, its machine code and its remarks. */
export class Program {
  readonly evidence: Evidence;
  readonly loops: readonly LoopSite[];
  readonly calls: readonly CallSite[];
  /** Calls within libraries that were inlined, and have no site. */
  readonly countedCalls: number;
  private readonly scopes: Scopes | null;
  private readonly byMachineLoop: ReadonlyMap<MachineLoop, LoopSite>;

  /** Sites outside the user's code are only counted, unless `external` asks for them. */
  constructor(
    readonly build: Build,
    external: boolean,
  ) {
    const evidence = new Evidence(build, external);
    const events = new LoopEvents(evidence);
    const inliner = evidence.events.all(EventKind.Inlined, EventKind.NoDefinition);
    const { code } = build;
    this.evidence = evidence;
    this.scopes = code && new Scopes(evidence, code.frames);
    if (!code || !this.scopes) {
      const calls = new CallsFromRemarks(evidence, inliner);
      this.loops = new LoopsFromRemarks(evidence, events, events.all).sites;
      this.calls = calls.sites;
      this.countedCalls = calls.counted;
      this.byMachineLoop = new Map();
      return;
    }

    const lacksCode = lacksCodeTest(evidence, code);
    const machine = new LoopsFromCode(evidence, this.scopes, events, code);
    const judged = [...machine.sites, ...vanishedLoops(evidence, this.scopes, events, code, machine)];
    this.byMachineLoop = machine.byMachineLoop;
    this.loops = [...judged, ...this.loopsWithoutCode(events, judged, lacksCode)];

    const isWithoutCode = (row: Row): boolean =>
      lacksCode(evidence.userLocationOf(row), evidence.remarks.function(row));
    const uncovered: Ids<Row> = inliner.filter(isWithoutCode);
    const fromCode = new CallsFromCode(evidence, this.scopes, code, inliner).sites;
    const fromRemarks = new CallsFromRemarks(evidence, uncovered);
    const placed = new Set(uncovered.length > 0 ? fromCode.map(({ location }) => location) : []);
    this.calls = [
      ...fromCode,
      ...fromRemarks.sites.filter(
        ({ location, leftIn, inlinedIn }) => !placed.has(location) && leftIn.length + inlinedIn.length > 0,
      ),
    ];
    this.countedCalls = fromRemarks.counted;
  }

  /** Those in files whose code was not read, and those that the compiler removed without a trace. */
  private loopsWithoutCode(
    events: LoopEvents,
    judged: LoopSite[],
    lacksCode: ReturnType<typeof lacksCodeTest>,
  ): LoopSite[] {
    const { evidence } = this;
    const isRemoved = (event: LoopEvent): boolean =>
      !reachedVectorizer(event) &&
      evidence.isUserLine(event.userStart) &&
      evidence.functions.mayBeShipped(event.function);
    const wanted = events.all.filter((event) => lacksCode(event.userStart, event.function) || isRemoved(event));
    const sources = new Set(judged.map(({ source }) => source));
    const lines = new Set(judged.map(({ location }) => evidence.lineOf(location)));
    return new LoopsFromRemarks(evidence, events, wanted).sites.filter(({ source, location }) =>
      source ? !sources.has(source) : !lines.has(evidence.lineOf(location)),
    );
  }

  siteOfLoop(loop: MachineLoop): LoopSite | null {
    return this.byMachineLoop.get(loop) ?? null;
  }

  /** The innermost position of an inline chain that is on one of the user's lines; else NO_LOCATION. */
  userLocationOf(frame: FrameId): LocationId {
    const scopes = this.scopes as Scopes;
    return scopes.locationOf(frame === NO_FRAME ? frame : scopes.userFrame(frame));
  }
}

/**
 * Tells whether a remark is about code that was not read, as opposed to code that the compiler or the linker removed.
 * That is so for a function that was folded into an identical one, and for a file that no instruction comes from,
 * unless a capture has every unit in its binaries.
 */
function lacksCodeTest(
  evidence: Evidence,
  { frames, files }: MachineCode,
): (location: LocationId, inFunction: StringId) => boolean {
  const { pools, build, functions } = evidence;
  const folded = new Set(files.flatMap(({ aliases }) => [...aliases.keys()]));
  const isLinkedWhole = ({ manifest }: Capture): boolean =>
    new Set(manifest.binaries.flatMap(({ code, units }) => (code ? units : []))).size === manifest.units.length;
  const isWhole =
    build.captures.length > 0 &&
    build.captures.every(isLinkedWhole) &&
    build.files.every(({ unit, linkTime }) => unit || linkTime);
  const paths = new Set<StringId>();
  for (let frame = 1 as FrameId; frame < frames.length && !isWhole; frame++)
    paths.add(pools.pathAt(frames.location(frame)));
  return (location, inFunction) => {
    if (folded.has(inFunction)) return evidence.isUsers(location, inFunction);
    if (isWhole || functions.hasCode(inFunction)) return false;
    const home = evidence.isInUserFile(location) ? location : functions.definitions.of(inFunction);
    return evidence.isInUserFile(home) && !paths.has(pools.pathAt(home));
  };
}

const programsOf = memoPerObject((_: Build) => new Map<boolean, Program>());

/** The one model that every command reads. With `external` once asked for, that model serves from then on. */
export function programOf(build: Build, external = false): Program {
  const programs = programsOf(build);
  const program = programs.get(true) ?? programs.get(external) ?? new Program(build, external);
  programs.set(program.evidence.external, program);
  return program;
}
