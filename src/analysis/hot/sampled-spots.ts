import type { HotSpots, Profile, Spot } from '../../model/hot-spots.ts';
import { type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { positionOf } from '../describe.ts';
import { shortName } from '../findings/headline.ts';
import { findingOfSite } from '../findings/records.ts';
import type { Program } from '../program/program.ts';
import type { LoopSite } from '../program/site.ts';
import { Callers, type OutsideTime } from '../samples/callers.ts';
import { loopNests } from '../samples/loop-nests.ts';
import { loopTimes, tripCountOf } from '../samples/loop-time.ts';
import { addTo, type CodePlace, sharesByPlace } from '../samples/places.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { compareText } from '../words.ts';
import { type Bottlenecks, verdictOf } from './summary.ts';

/** A spot, with what it was made of. */
export interface PlacedSpot {
  spot: Spot;
  location: LocationId;
  record: FindingRecord | null;
  /** How much of its time it spent under each other spot. */
  parents: Map<PlacedSpot, number>;
}

/** Divides the samples of the present build among its loops, its functions and the code outside. */
export class SampledSpots {
  /** Largest share first. */
  readonly spots: PlacedSpot[] = [];
  readonly split: HotSpots['split'] = { vectorLoops: 0, scalarLoops: 0, otherCode: 0, outside: 0 };
  readonly lines = new Map<LocationId, number>();
  private readonly callers: Callers;
  private readonly byKey = new Map<string | number, PlacedSpot>();

  constructor(
    private readonly program: Program,
    private readonly profile: Profile,
    private readonly external: boolean,
    private readonly bottlenecks: Bottlenecks,
  ) {
    this.callers = new Callers(program, profile, external);
    for (const [place, share] of sharesByPlace(profile)) {
      if (this.callers.isOwn(place)) this.add(this.spotsAround(place), place, share);
    }
    for (const time of this.callers.outsideTimes())
      this.add(
        [this.outsideSpot(time), ...(time.caller ? this.spotsAround(time.caller) : [])],
        time.caller,
        time.share,
      );
    this.finish();
  }

  /** The first of `nest` gets the share itself, and those around it have it in their totals. */
  private add(nest: PlacedSpot[], place: CodePlace | null, share: number): void {
    nest[0].spot.share += share;
    nest.forEach(({ spot, parents }, i) => {
      spot.totalShare += share;
      if (nest[i + 1]) addTo(parents, nest[i + 1], share);
    });
    const { evidence } = this.program;
    const location = place ? this.callers.locationOf(place) : NO_LOCATION;
    const line = evidence.hasLine(location) ? location : nest[0].location;
    if (evidence.hasLine(line)) addTo(this.lines, evidence.lineOf(line), share);
  }

  private finish(): void {
    const { spots, split } = this;
    spots.sort(
      ({ spot: a }, { spot: b }) =>
        b.share - a.share ||
        b.totalShare - a.totalShare ||
        compareText(a.function, b.function) ||
        (a.line ?? 0) - (b.line ?? 0),
    );
    const positions = new Map(spots.map((placed, i) => [placed, i]));
    const isUnder = (at: number | null, outer: number): boolean =>
      at !== null && (at === outer || isUnder(spots[at].spot.parent, outer));
    spots.forEach(({ spot, parents, record }, i) => {
      // Recursion can put two loops in each other.
      const candidates = [...parents].sort(([, a], [, b]) => b - a).map(([parent]) => positions.get(parent) ?? i);
      spot.parent = candidates.find((parent) => !isUnder(parent, i)) ?? null;
      const vector = record?.site?.kind === 'loop' ? (loopTimes(this.program).get(record.site)?.vector ?? 0) : 0;
      spot.vectorShare = vector;
      split.vectorLoops += vector;
      split[spot.kind === 'loop' ? 'scalarLoops' : spot.kind === 'function' ? 'otherCode' : 'outside'] += Math.max(
        0,
        spot.share - vector,
      );
    });
  }

  /** Innermost first: the loops around an instruction, and then the function that the outermost is written in. */
  private spotsAround(place: CodePlace): PlacedSpot[] {
    const loops = loopNests(this.program)(place)
      .filter(({ isUser }) => isUser || this.external)
      .map(this.loopSpot);
    const outermost = loops.at(-1)?.record;
    if (outermost) return [...loops, this.functionSpot(outermost.symbol, outermost.definition)];
    const { evidence, build } = this.program;
    const { definitions } = evidence.functions;
    const location = this.callers.locationOf(place);
    const framed = build.code?.frames.function(this.callers.frameOf(place)) || place.function.symbol;
    // An inlined function's frame may have only its plain name.
    const known = evidence.hasLine(definitions.of(framed)) ? framed : place.function.symbol;
    const holder = evidence.hasLine(location) ? definitions.holding(location, known) : null;
    return [
      holder
        ? this.functionSpot(definitions.symbolOf(holder, known), holder.location)
        : this.functionSpot(framed, definitions.of(framed)),
    ];
  }

  private readonly loopSpot = memo((site: LoopSite): PlacedSpot => {
    const { build } = this.program;
    const record = findingOfSite(build, this.external, site) as FindingRecord;
    const placed = this.newSpot('loop', record.symbol, record.location);
    Object.assign(placed.spot, verdictOf(build, record, this.bottlenecks), {
      tripCount: tripCountOf(this.profile, site),
    });
    placed.record = record;
    return placed;
  });

  private functionSpot(symbol: StringId, definition: LocationId): PlacedSpot {
    const { evidence } = this.program;
    // The instantiations and clones of a function are one spot.
    const key = evidence.hasLine(definition) ? evidence.lineOf(evidence.canonical(definition)) : `function ${symbol}`;
    const placed = this.byKey.get(key) ?? this.newSpot('function', symbol, definition);
    placed.spot.summary = 'outside its loops';
    this.byKey.set(key, placed);
    return placed;
  }

  private outsideSpot({ binary, symbol, caller }: OutsideTime): PlacedSpot {
    const { evidence, build } = this.program;
    const location = caller ? evidence.lineOf(this.callers.locationOf(caller)) : NO_LOCATION;
    const library = this.profile.samples.binaries[binary].path.replace(/^.*\//, '');
    const name = evidence.pools.strings.intern(symbol || library);
    const key = `${library} ${location} ${shortName(build, name)}`;
    const placed = this.byKey.get(key) ?? this.newSpot('outside', name, location);
    const home = library
      .replace(
        /^\[(kernel|vdso)\]$/,
        symbol
          ? 'the kernel, for its system calls and page faults'
          : caller
            ? 'the kernel, for page faults and interrupts'
            : 'the kernel',
      )
      .replace('[unknown]', 'code that no file holds');
    Object.assign(placed.spot, {
      library,
      summary: this.profile.images[binary] ? `library code in ${home}` : `in ${home}`,
    });
    this.byKey.set(key, placed);
    return placed;
  }

  private newSpot(kind: Spot['kind'], symbol: StringId, location: LocationId): PlacedSpot {
    const { build, evidence } = this.program;
    const at = positionOf(build, location);
    const spot: Spot = {
      kind,
      share: 0,
      totalShare: 0,
      vectorShare: 0,
      file: at?.file ?? null,
      line: at?.line || null,
      function: build.demangle(evidence.pools.text(symbol)),
      shortFunction: shortName(build, symbol),
      library: null,
      parent: null,
      finding: null,
      summary: '',
      tripCount: null,
      inRemainder: false,
    };
    const placed = { spot, location, record: null, parents: new Map() };
    this.spots.push(placed);
    return placed;
  }
}
