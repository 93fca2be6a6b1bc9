import type { FrameId } from '../../model/machine-code.ts';
import type { SourceFunction } from '../../model/source-index.ts';
import type { LoopScope, Vote } from './loop-scope.ts';
import type { Scope, Scopes } from './scopes.ts';
import type { Syntax } from './syntax.ts';

/** Compilers thread a `goto` into the branches of a loop before it, so the loop that it makes can pass for that one. */
export class GotoLoops {
  private readonly hasGoto = new Map<SourceFunction, boolean>();

  constructor(
    private readonly syntax: Syntax,
    private readonly scopes: Scopes,
  ) {}

  /**
   * Whether a nested machine loop, given by its votes, comes from another child of `scope` than `next`, in a function that
   * has a `goto`. The machine loop that holds it then covers more than `next`.
   */
  liesBeside(votes: Vote[], scope: Scope, next: Scope): boolean {
    const stepOf = (vote: Vote): Scope | null => vote.scope.ancestorAt(scope.depth + 1);
    if (scope.depth === 0 || votes.some((vote) => stepOf(vote) === next)) return false;
    const beside = votes.find((vote) => vote.scope.isWithin(scope) && stepOf(vote)?.isUnknown === false);
    return beside !== undefined && this.nearestWithGoto(this.scopes.frameIn(scope, beside.frame)) !== undefined;
  }

  /** Moves a loop out of the inlined functions that have neither a loop statement around it nor a `goto`. */
  inFunctionWithGoto(found: LoopScope): LoopScope {
    const own = this.scopes.frameIn(found.scope, found.body[0].frame);
    const holder = this.nearestWithGoto(own) ?? own;
    const scope = holder === own ? found.scope : this.scopes.of(holder);
    return scope.loopScope === found.scope.loopScope ? { ...found, scope } : found;
  }

  private nearestWithGoto(innermost: FrameId): FrameId | undefined {
    return this.scopes.frames.chain(innermost).find((frame) => {
      const location = this.scopes.locationOf(frame);
      const holder = this.syntax.functionAt(location);
      if (holder && !this.hasGoto.has(holder))
        this.hasGoto.set(holder, /\bgoto\b/.test(this.syntax.indexAt(location)?.code(holder.body) ?? ''));
      return holder && this.hasGoto.get(holder);
    });
  }
}
