import { haveSameBase, noOverlap } from '../c-semantics/aliasing.ts';
import type { Variable } from '../c-semantics/c-function.ts';
import { type CLoop, counted, isInnermost, offsetFrom, requireFixedRange } from '../c-semantics/c-loop.ts';
import { type Effects, effectsOf, requireKnown, requireNoJumps } from '../c-semantics/effects.ts';
import { movesWithIndex } from '../c-semantics/independence.ts';
import { braced, excerpt, expand, headOf, isBlock, trimmed } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';

/** Takes the statements that can run in lanes out of a loop whose other statements depend on earlier iterations. */
export const splitLoop: Rewrite<CLoop> = {
  id: 'split-loop',
  title: 'Split the loop in two',
  propose(site) {
    const { fn, loop, body } = site;
    const range = counted(site);
    if (!range || !isBlock(body) || !isInnermost(site)) return null;
    const isSerial = (statement: SyntaxNode): boolean => {
      const { accesses, assigned } = effectsOf(fn, statement);
      const carries = accesses.some(
        (write) =>
          write.isWrite &&
          (!movesWithIndex(range, write) ||
            accesses.some((read) => haveSameBase(read, write) && read.node.key !== write.node.key)),
      );
      return carries || [...assigned].some(({ type, name }) => type.kind === 'float' && !body.holds(name));
    };
    const kinds = body.children.map(isSerial);
    const cut = kinds.findIndex((kind) => kind !== kinds[0]);
    if (cut < 0) return null;
    const [first, second] = [body.children.slice(0, cut), body.children.slice(cut)].map((part) =>
      effectsOf(fn, ...part),
    );
    const parallel = kinds[0] ? second : first;
    if (!parallel.accesses.some(({ isWrite }) => isWrite)) return null;

    for (const part of [first, second]) {
      requireKnown(part);
      requireNoJumps(part);
    }
    requireFixedRange(range);
    const shared = [
      ...sharedVariables(first, second),
      ...sharedVariables(second, first),
      ...[...second.read, ...second.assigned].filter(({ name }) => body.holds(name)),
    ];
    precondition(shared.length === 0, `both halves need ${quote(shared[0]?.name ?? '')}`);
    for (const early of first.accesses) {
      for (const late of second.accesses.filter(
        (access) => haveSameBase(access, early) && (access.isWrite || early.isWrite),
      )) {
        // The second half may use what the first made on this iteration or before, never on a later one.
        const [from, to] = [early, late].map((access) =>
          access.subscripts.length === 1 && movesWithIndex(range, access)
            ? offsetFrom(range.name, access.subscripts[0])
            : null,
        );
        precondition(
          from !== null && to !== null && to <= from,
          `splitting would reorder ${quote(early.node)} and ${quote(late.node)}`,
        );
      }
    }
    const lineEnd = fn.file.lines.endOf(fn.file.lines.lineAt(body.children[cut - 1].end));
    const middle = Math.min(lineEnd, body.children[cut].start);
    const [head, tail] = [
      { start: body.start + 1, end: middle },
      { start: middle, end: body.end - 1 },
    ].map((span) => braced(loop, headOf(loop), excerpt(fn.file, trimmed(fn.file, span))));
    return {
      edits: expand(loop, { text: head, after: [tail] }),
      assumes: noOverlap(fn, first.accesses, second.accesses),
    };
  },
};

const sharedVariables = (writer: Effects, other: Effects): Variable[] =>
  [...writer.assigned].filter((variable) => other.read.has(variable) || other.assigned.has(variable));
