import type { Span } from './span.ts';

interface OpenGroup {
  depthBefore: number;
  depthAfterFirstArm: number;
  arms: Span[];
  armStart: number;
  /** Whether the current arm is under `#if 0`. */
  isDead: boolean;
  isExclusive: boolean;
}

const MAX_HEADER_ARM = 300;
const CLOSING_PARENTHESIS = 41;

/**
 * Follows `#if` groups. Most arms hold whole statements, and can be parsed one after another.
 * Arms that each open the same block, or each give the same loop a header, exclude one another.
 */
export class Conditionals {
  /** The arms of each group of which only one can be parsed at a time. */
  readonly exclusive: Span[][] = [];
  private readonly open: OpenGroup[] = [];

  constructor(private readonly code: Uint8Array) {}

  /** Takes a directive and the depth of brackets before it, and gives the depth after it. */
  follow(text: string, directive: Span, depth: number): number {
    const { 1: keyword, 2: zero } = /^#\s*(if|el(?=se|if)|endif)\w*\s*(0\s*$)?/.exec(text) ?? [];
    const group = this.open.at(-1);
    if (keyword === 'if') {
      this.open.push({
        depthBefore: depth,
        depthAfterFirstArm: depth,
        arms: [],
        isExclusive: false,
        armStart: directive.end,
        isDead: zero !== undefined,
      });
    }
    if (!group || keyword === undefined || keyword === 'if') return depth;
    this.closeArm(group, directive.start, depth);
    if (keyword === 'el') {
      group.armStart = directive.end;
      group.isDead = zero !== undefined;
      return group.depthBefore;
    }
    this.open.pop();
    if (group.isExclusive && group.arms.length > 1) this.exclusive.push(group.arms);
    return group.depthAfterFirstArm;
  }

  private closeArm(group: OpenGroup, end: number, depth: number): void {
    const start = group.armStart;
    if (group.isDead) {
      this.code.fill(32, start, end);
      return;
    }
    if (group.arms.push({ start, end }) === 1) group.depthAfterFirstArm = depth;
    const isHeader =
      end - start < MAX_HEADER_ARM &&
      this.code.subarray(start, end).findLast((byte) => byte > 32) === CLOSING_PARENTHESIS;
    group.isExclusive ||= depth !== group.depthBefore || isHeader;
  }
}
