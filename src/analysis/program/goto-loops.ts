// Compilers thread a `goto` into the branches of a loop before it, so the loop that it makes can pass for that one.
import type { FrameId } from '../../model/machine-code.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import type { SourceFunction, SourceIndex } from '../../model/source-index.ts';
import type { LoopScope, Vote } from './loop-scope.ts';
import type { Scope, Scopes } from './scopes.ts';
import type { Syntax } from './syntax.ts';

const hasGotoIn = memoPerObject((index: SourceIndex) =>
  memo(({ body }: SourceFunction) => /\bgoto\b/.test(index.code(body))),
);

function nearestWithGoto(syntax: Syntax, scopes: Scopes, innermost: FrameId): FrameId | undefined {
  return scopes.frames.chain(innermost).find((frame) => {
    const location = scopes.locationOf(frame);
    const [index, holder] = [syntax.indexAt(location), syntax.functionAt(location)];
    return index && holder && hasGotoIn(index)(holder);
  });
}

/**
 * Whether a nested machine loop, given by its votes, comes from another child of `scope` than `next`, in a function that
 * has a `goto`. The machine loop that holds it then covers more than `next`.
 */
export function liesBeside(syntax: Syntax, scopes: Scopes, votes: Vote[], scope: Scope, next: Scope): boolean {
  const stepOf = (vote: Vote): Scope | null => vote.scope.ancestorAt(scope.depth + 1);
  if (scope.depth === 0 || votes.some((vote) => stepOf(vote) === next)) return false;
  const beside = votes.find((vote) => vote.scope.isWithin(scope) && stepOf(vote)?.isUnknown === false);
  return beside !== undefined && nearestWithGoto(syntax, scopes, scopes.frameIn(scope, beside.frame)) !== undefined;
}

/** Moves a loop out of the inlined functions that have neither a loop statement around it nor a `goto`. */
export function inFunctionWithGoto(syntax: Syntax, scopes: Scopes, found: LoopScope): LoopScope {
  const own = scopes.frameIn(found.scope, found.body[0].frame);
  const holder = nearestWithGoto(syntax, scopes, own) ?? own;
  const scope = holder === own ? found.scope : scopes.of(holder);
  return scope.loopScope === found.scope.loopScope ? { ...found, scope } : found;
}
