import type { Cost, Profile } from '../../model/hot-spots.ts';
import type { LocationId, StringId } from '../../model/ids.ts';
import type { MachineCode } from '../../model/machine-code.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import type { Program } from '../program/program.ts';
import type { CallInstruction, CallSite, LoopSite } from '../program/site.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { callOverheads } from './call-overhead.ts';
import { Callers } from './callers.ts';
import { survives } from './loop-nests.ts';
import { isInRemainder, loopTimes } from './loop-time.ts';
import { addTo, type CodePlace, placeOf, sharesByPlace } from './places.ts';
import { SiteKeys } from './site-keys.ts';

const NO_COST: Cost = { share: 0, kind: 'own' };

/** Gives what a profile says of each of `records`. */
export function costsIn(
  program: Program,
  profile: Profile,
  records: readonly FindingRecord[],
): (record: FindingRecord) => Cost {
  const { code } = program.build;
  if (code && !profile.carried) {
    const costs = new SampledCosts(program, profile, code);
    return (record) => costs.of(record);
  }
  const keys = new SiteKeys(program.evidence, records);
  const carried = new Map<FindingRecord | null, Cost>();
  for (const { site, ...cost } of profile.carried?.findings ?? []) {
    const record = keys.find(site);
    carried.set(record, { ...cost, share: cost.share + (carried.get(record)?.share ?? 0) });
  }
  return (record) => carried.get(record) ?? NO_COST;
}

class SampledCosts {
  private readonly overheads: Map<CodePlace, number>;
  private readonly inLibraries = new Map<CodePlace, number>();
  /** By position: the time in its loads from memory other than the stack. */
  private readonly loads = new Map<LocationId, number>();
  /** By the line of a loop: the time in its accesses to the stack. */
  private readonly spills = new Map<LocationId, number>();
  /** The time in what is left of a source loop outside its own machine loops, with the library code that it calls. */
  private readonly straight = new Map<SourceLoop | null, number>();
  /** By the position of a call: the time in the code that was inlined there. */
  private readonly inlined = new Map<LocationId, number>();
  private readonly calling: Set<CodePlace['function']>;

  constructor(
    private readonly program: Program,
    private readonly profile: Profile,
    code: MachineCode,
  ) {
    const { evidence } = program;
    const callers = new Callers(program, profile, false);
    const loopAround = (place: CodePlace): SourceLoop | null => evidence.syntax.loopAround(callers.locationOf(place));
    this.overheads = callOverheads(profile, code);
    for (const { caller, share } of callers.outsideTimes()) {
      if (!caller) continue;
      addTo(this.inLibraries, caller, share);
      addTo(this.straight, loopAround(caller), share);
    }
    this.calling = new Set([...this.overheads.keys(), ...this.inLibraries.keys()].map((place) => place.function));
    for (const [place, share] of sharesByPlace(profile)) {
      if (!callers.isOwn(place)) continue;
      addTo(this.straight, loopAround(place), share);
      this.addAccess(callers, place, share);
      const calls = code.frames.chain(place.function.file.frames[place.instruction]).slice(1);
      for (const call of new Set(calls.map((frame) => evidence.canonical(code.frames.location(frame)))))
        addTo(this.inlined, call, share);
    }
  }

  /** A sample lands just after the instruction that took the time, whereas a count is exact. */
  private addAccess(callers: Callers, { function: machine, instruction }: CodePlace, share: number): void {
    const { evidence } = this.program;
    const lag = this.profile.samples.unit === 'samples' && instruction > machine.start ? 1 : 0;
    const place = placeOf(machine, instruction - lag);
    const { address, loads, stores } = machine.file.instructions.operands(place.instruction);
    const site = place.loop && this.program.siteOfLoop(place.loop);
    if (address?.base !== 'sp') {
      if (loads) addTo(this.loads, callers.locationOf(place), share);
    } else if (site && (loads || stores) && !address.index) addTo(this.spills, evidence.lineOf(site.location), share);
  }

  of(record: FindingRecord): Cost {
    const { evidence } = this.program;
    const { site, topic, location, outcomes, depth } = record;
    if (site) return site.kind === 'loop' ? this.ofLoop(site) : this.ofCall(site);
    if (topic === 'registers')
      return { share: (depth > 0 && this.spills.get(evidence.lineOf(location))) || 0, kind: 'spills' };
    const loads = [...new Set(outcomes.map((row) => evidence.userLocationOf(row)))];
    const share = loads.reduce((sum, load) => sum + (this.loads.get(load) ?? 0), 0);
    // Several stores can be in the way of one load, whose time counts once.
    for (const load of loads) this.loads.delete(load);
    return { share, kind: 'loads' };
  }

  private ofLoop(site: LoopSite): Cost {
    if (!survives(site)) return { share: (site.source && this.straight.get(site.source)) ?? 0, kind: 'own' };
    const time = loopTimes(this.program).get(site);
    if (!time) return NO_COST;
    return {
      share: time.vector + time.remainder + time.scalar,
      kind: isInRemainder(this.profile, time) ? 'remainder' : 'own',
    };
  }

  private ofCall({ calls, location }: CallSite): Cost {
    if (calls.length === 0) return { share: this.inlined.get(location) ?? 0, kind: 'inlined' };
    const sampled = calls.filter((call) => this.calling.has(call.function));
    const [overhead, inLibrary] = [this.costOf(sampled, 'overhead'), this.costOf(sampled, 'library')];
    // A library's own entry and exit are in both sums.
    return inLibrary.share > 2 * overhead.share ? inLibrary : overhead;
  }

  private costOf(calls: CallInstruction[], kind: 'overhead' | 'library'): Cost {
    const shares = kind === 'library' ? this.inLibraries : this.overheads;
    const byCallee = new Map<StringId, number>();
    for (const call of calls) addTo(byCallee, call.target, shares.get(placeOf(call.function, call.instruction)) ?? 0);
    const cost: Cost = { share: 0, kind };
    let most = 0;
    for (const [callee, share] of byCallee) {
      cost.share += share;
      if (share > most) [most, cost.callee] = [share, this.program.evidence.pools.text(callee)];
    }
    return cost;
  }
}
