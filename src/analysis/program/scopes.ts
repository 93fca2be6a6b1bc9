import { type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import { type FrameId, type FrameTable, NO_FRAME } from '../../model/machine-code.ts';
import { memoById, memoInArray } from '../../model/memo.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import type { Evidence } from './evidence.ts';

/**
 * A function or a source loop, as inlined in one place. Scopes form a tree: for `for (…) blur(row);` with `blur` inlined,
 * the path is `main`, the `for`, `blur`, and then any loop in `blur`.
 */
export class Scope {
  readonly depth: number;
  /** The nearest scope that is a loop: this one, or one further out, even in a caller. */
  readonly loopScope: Scope | null;
  private children: Map<unknown, Scope> | null = null;

  constructor(
    readonly parent: Scope | null,
    /** The call that inlined its function; NO_FRAME in the compiled function itself. */
    readonly call: FrameId,
    readonly loop: SourceLoop | null,
    /** For instructions at line 0, which may be anywhere in the parent. */
    readonly isUnknown: boolean,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
    this.loopScope = loop ? this : (parent?.loopScope ?? null);
  }

  child(key: unknown, call: FrameId, loop: SourceLoop | null, isUnknown = false): Scope {
    this.children ??= new Map();
    let child = this.children.get(key);
    if (!child) {
      child = new Scope(this, call, loop, isUnknown);
      this.children.set(key, child);
    }
    return child;
  }

  /** The scope on the way to this one that lies at `depth`; null if this one is not so deep. */
  ancestorAt(depth: number): Scope | null {
    let scope: Scope | null = this;
    while (scope && scope.depth > depth) scope = scope.parent;
    return scope?.depth === depth ? scope : null;
  }

  isWithin(other: Scope): boolean {
    return this.ancestorAt(other.depth) === other;
  }
}

/** Joins the inline chains of the machine code to the source. */
export class Scopes {
  readonly root = new Scope(null, NO_FRAME, null, false);
  readonly of: (frame: FrameId) => Scope;

  constructor(
    private readonly evidence: Evidence,
    readonly frames: FrameTable,
  ) {
    this.of = memoInArray(frames.length, (frame: FrameId) => this.find(frame));
  }

  locationOf(frame: FrameId): LocationId {
    return frame === NO_FRAME ? NO_LOCATION : this.evidence.canonical(this.frames.location(frame));
  }

  /** The innermost frame of a chain that is on one of the user's lines, or NO_FRAME. */
  readonly userFrame = memoById((frame: FrameId): FrameId => {
    if (frame === NO_FRAME || this.evidence.isUserLine(this.frames.location(frame))) return frame;
    return this.userFrame(this.frames.caller(frame));
  }) as (frame: FrameId) => FrameId;

  private find(frame: FrameId): Scope {
    if (frame === NO_FRAME) return this.root.child(null, NO_FRAME, null, true);
    const { frames, evidence } = this;
    const call = frames.caller(frame);
    const around = call === NO_FRAME ? this.root : this.of(call);
    if (around.isUnknown) return around;
    // One position can call several functions, as a macro does.
    let scope = around.child(keyOf(call, frames.function(frame)), call, null);
    const location = this.locationOf(frame);
    if (!evidence.hasLine(location)) return scope.child(null, call, null, true);
    const loops = evidence.isInUserFile(location) ? evidence.syntax.loopsAround(location) : [];
    for (let i = loops.length - 1; i >= 0; i--) scope = scope.child(loops[i], call, loops[i]);
    return scope;
  }

  /** The frame of a chain whose position lies in the function of `scope`, which must be on that chain. */
  frameIn(scope: Scope, frame: FrameId): FrameId {
    let at = frame;
    while (at !== NO_FRAME && this.frames.caller(at) !== scope.call) at = this.frames.caller(at);
    return at;
  }
}

const keyOf = (call: FrameId, callee: StringId): number => call * 2 ** 26 + callee;
