import { CONTENT_KINDS, FREQUENCIES } from '../../model/contents.ts';
import { EMPTY_STRING, type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import {
  type FrameId,
  holds,
  type MachineCode,
  type MachineFunction,
  type MachineLoop,
} from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { type Content, functionContents, loopContents } from '../machine/contents.ts';
import { functionPaths } from '../machine/paths.ts';
import type { Evidence } from '../program/evidence.ts';
import type { LoopCopy, LoopSite } from '../program/site.ts';
import type { ContentRecord } from './finding-record.ts';

/** What is worth knowing to have left a loop. */
const HOISTABLE = ['bounds-check', 'panic', 'division'];

/** Puts what the machine loops of a site contain on the user's expressions. */
export class SiteContents {
  constructor(
    private readonly evidence: Evidence,
    private readonly code: MachineCode,
  ) {}

  /** Each thing once, as often as it happens in the copy where that is most. */
  readonly of = memoPerObject((site: LoopSite): ContentRecord[] => {
    const { pools } = this.evidence;
    const copies = site.copies.filter(
      ({ loops }) => loops.length > 0 && loops[0].loop.function.file.dialect !== 'other',
    );
    const all = copies.flatMap((copy) => [...this.inCopy(site, copy), ...this.hoistedFrom(site, copy.loops[0].loop)]);
    all.sort((a, b) => FREQUENCIES.indexOf(a.when) - FREQUENCIES.indexOf(b.when));
    const distinct = new Map<string, ContentRecord>();
    for (const record of all) {
      const key = `${record.kind} ${record.location} ${record.callee}`;
      if (!distinct.has(key)) distinct.set(key, record);
    }
    return [...distinct.values()].sort(
      (a, b) =>
        CONTENT_KINDS.indexOf(a.kind) - CONTENT_KINDS.indexOf(b.kind) ||
        pools.lineAt(a.location) - pools.lineAt(b.location) ||
        pools.columnAt(a.location) - pools.columnAt(b.location),
    );
  });

  inCopy(site: LoopSite, { loops }: Pick<LoopCopy, 'loops'>): ContentRecord[] {
    const placed = loops.flatMap(({ loop, role }) =>
      loopContents(this.code, loop).map((content): ContentRecord => {
        const { kind, callee } = content;
        const isLeftOver = (role === 'remainder' || role === 'vector-epilogue') && content.when !== 'cold';
        // A spill belongs to no expression, but to the loop as a whole.
        const location = kind === 'spill' ? site.location : this.locationOf(site, loop.function, content);
        return {
          kind,
          location,
          callee,
          mnemonic: this.mnemonicOf(loop.function, content),
          when: isLeftOver ? 'remainder' : content.when,
          frame: content.frame,
        };
      }),
    );
    // Unrolling can lose the position of one repetition. The others then stand for it.
    for (const lost of placed.filter(({ location }) => location === NO_LOCATION)) {
      const twin = placed.find(
        ({ kind, callee, location }) => kind === lost.kind && callee === lost.callee && location,
      );
      lost.location = twin?.location ?? site.location;
    }
    return placed;
  }

  /** What the source has in the loop's body, and the machine code has before the loop. */
  private hoistedFrom(site: LoopSite, loop: MachineLoop): ContentRecord[] {
    const { pools, syntax } = this.evidence;
    const { source } = site;
    if (!source) return [];
    const { function: machine, parent } = loop;
    const { blocks } = machine.file;
    return this.hoistable(machine).flatMap(({ content, around }): ContentRecord | [] => {
      const location = around === parent ? this.locationOf(site, machine, content) : NO_LOCATION;
      if (pools.pathAt(location) !== pools.pathAt(site.location) || !syntax.holds(source.body, location)) return [];
      const { order } = functionPaths(machine);
      const isBefore = order.indexOf(blocks.at(content.instruction)) < order.indexOf(blocks.at(loop.header));
      return isBefore
        ? {
            kind: content.kind,
            location,
            callee: content.callee,
            mnemonic: this.mnemonicOf(machine, content),
            when: 'hoisted',
            frame: content.frame,
          }
        : [];
    });
  }

  private mnemonicOf({ file }: MachineFunction, { kind, instruction }: Content): StringId {
    const { mnemonic, flow } = file.instructions.opcode(instruction);
    return flow === 'next' && kind !== 'spill' && kind !== 'panic'
      ? this.evidence.pools.strings.intern(mnemonic)
      : EMPTY_STRING;
  }

  private readonly hoistable = memoPerObject((machine: MachineFunction) =>
    functionContents(this.code, machine)
      .filter(({ kind, when }) => HOISTABLE.includes(kind) && when !== 'cold')
      .map((content) => ({
        content,
        around: machine.loops.find(({ ownBlocks }) => holds(ownBlocks, content.instruction)) ?? null,
      })),
  );

  /**
   * A check's branch may have become the loop's own, so Rust's call to the handler has the better position.
   * C++ libraries pass their handlers no position of the user's, and so compilers merge those calls.
   */
  private locationOf({ isUser }: LoopSite, { file }: MachineFunction, { frame, handler, callee }: Content): LocationId {
    const isRust = /^_R|17h[\da-f]{16}E/.test(file.nameOf(callee));
    const frames = handler === null ? [frame] : isRust ? [file.frames[handler], frame] : [frame, file.frames[handler]];
    const [exact, rough] = [true, false].map((isExact) =>
      frames.map((at) => this.positionIn(at, isUser, isExact)).find(Boolean),
    );
    return exact ?? rough ?? NO_LOCATION;
  }

  /** The innermost line of a chain, or of the user's. An exact one lies past no line of the user's that was lost. */
  private positionIn(frame: FrameId, isUsers: boolean, isExact: boolean): LocationId {
    const { evidence, code } = this;
    for (const link of code.frames.chain(frame)) {
      const location = code.frames.location(link);
      if (isUsers ? evidence.isUserLine(location) : evidence.hasLine(location)) return evidence.canonical(location);
      if (isExact && evidence.isInUserFile(location)) break;
    }
    return NO_LOCATION;
  }
}
