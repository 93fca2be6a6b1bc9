import { type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import { type LoopEvent, reachedVectorizer } from '../remarks/loop-event.ts';
import { unitFacts } from '../remarks/unit-facts.ts';
import type { Evidence } from './evidence.ts';

/** A build's loop events, and the loop in the source that each is about as far as remarks and syntax tell. */
export class LoopEvents {
  readonly all: readonly LoopEvent[];
  private readonly bySourceLoop = new Map<SourceLoop, LoopEvent[]>();
  private readonly startsByLine = new Map<LocationId, LocationId>();

  constructor(private readonly evidence: Evidence) {
    const { syntax, build } = evidence;
    // `#pragma omp simd` makes loops of its own, over the lanes, which GCC then unrolls.
    const isOverLanes = (event: LoopEvent): boolean =>
      event.isFromGcc &&
      !reachedVectorizer(event) &&
      syntax.indexAt(event.start)?.isDirective(evidence.pools.lineAt(event.start)) === true;
    this.all = unitFacts(evidence, build.files)
      .flatMap(({ loops }) => loops)
      .filter((event) => !isOverLanes(event));
    if (!build.code) return;
    for (const event of this.all) {
      const loop = this.sourceLoopOf(event);
      if (loop) append(this.bySourceLoop, loop, event);
      if (this.isExact(event) && reachedVectorizer(event))
        this.startsByLine.set(evidence.lineOf(event.start), event.start);
    }
  }

  /** clang records where a loop starts. rustc and GCC give one of its branches, which can be anywhere in it. */
  isExact({ start, isFromGcc }: LoopEvent): boolean {
    return !isFromGcc && this.evidence.isUserLine(start) && this.evidence.languageAt(start) !== 'rust';
  }

  /** Where clang says that a loop starts on the line of `location`; else NO_LOCATION. */
  startOnLine(location: LocationId): LocationId {
    return this.startsByLine.get(this.evidence.lineOf(location)) ?? NO_LOCATION;
  }

  /** The loop statement that an event is about. Null for a loop in a library or a macro, or if nothing tells. */
  readonly sourceLoopOf = memo((event: LoopEvent): SourceLoop | null => {
    const { evidence } = this;
    const { syntax } = evidence;
    const { start, userStart } = event;
    if (evidence.isUserLine(start)) {
      const loop = syntax.loopAround(start);
      // A `continue` can split a loop in two, and the inner one then starts in the body. So does a macro's own loop.
      const isInBody = loop && this.isExact(event) && syntax.holds(loop.body, start);
      return isInBody && syntax.isMacroStatement(start) ? null : loop;
    }
    // An iterator's branch is called from the header of its `for`.
    const loop = syntax.loopAround(userStart);
    return loop && syntax.holds(loop.header, userStart) ? loop : null;
  });

  /** In any function. Only for a build with machine code. */
  about(loop: SourceLoop): readonly LoopEvent[] {
    return this.bySourceLoop.get(loop) ?? [];
  }

  /** Whether the vectorizer met a source loop as an innermost one. GCC also reports failures for outer loops. */
  wasInnermost(loop: SourceLoop, inFunction: StringId): boolean {
    return this.about(loop).some(
      (event) =>
        (event.fate === 'vectorized' || (event.fate === 'scalar' && !event.isFromGcc)) &&
        !(this.isExact(event) && this.evidence.syntax.holds(loop.body, event.start)) &&
        this.evidence.functions.isSame(event.function, inFunction),
    );
  }
}
