import type { JumpTable, ListedFunction, Listing, Transfer } from './listing.ts';

/** A basic block, with the loop that holds it. */
export interface Block {
  start: number;
  /** The header of the innermost loop that holds it, or for a header, of the loop around its own. */
  within: Block | null;
  isHeader: boolean;
  label: string;
  name: string;
}

/** The blocks as LLVM's comments give them. */
export function annotatedBlocks({ labels }: Listing, code: ListedFunction): Block[] {
  const byNumber = new Map<number, Block>();
  const blocks = code.blocks.map(({ start, number, label, name, header }) => {
    const isHeader = header === number;
    const block = { start, within: null, isHeader, label: isHeader && label ? labels.name(label) : '', name };
    if (isHeader) byNumber.set(number, block);
    return block as Block;
  });
  code.blocks.forEach(({ header, outerHeader }, i) => {
    blocks[i].within = byNumber.get(blocks[i].isHeader ? outerHeader : header) ?? null;
  });
  return [...blocks, ...leavingJumps(labels, code, blocks)].sort((a, b) => a.start - b.start);
}

const loopsAround = (block: Block): Set<Block> => {
  const headers = new Set<Block>();
  for (let at = block.isHeader ? block : block.within; at && !headers.has(at); at = at.within) headers.add(at);
  return headers;
};

/** A block can end in a branch and then a jump. If the jump leaves the loop, it is no part of an iteration. */
function leavingJumps(labels: Listing['labels'], { transfers }: ListedFunction, blocks: Block[]): Block[] {
  const byStart = new Map(blocks.map((block) => [block.start, block]));
  const byEnd = new Map(
    blocks
      .slice(1)
      .map(({ start }, i) => [start, blocks[i]] as const)
      .reverse(),
  );
  return transfers.flatMap(({ instruction, flow, label }, i) => {
    const before = transfers[i - 1];
    if (flow !== 'jump' || !label || before?.flow !== 'branch' || before.instruction !== instruction - 1) return [];
    const [from, to] = [
      byEnd.get(instruction + 1) ?? blocks[blocks.length - 1],
      byStart.get(labels.instruction(label)),
    ];
    if (!to || from.start >= instruction) return [];
    const reached = loopsAround(to);
    const within = [...loopsAround(from)].find((header) => reached.has(header)) ?? null;
    return { start: instruction, within, isHeader: false, label: '', name: '' };
  });
}

interface Node extends Block {
  within: Node | null;
  successors: Node[];
  isVisited: boolean;
  /** Its depth on the path of the search, from 1; 0 when it is not on it. */
  pathDepth: number;
}

/** The assembly does not say which calls never return, and the code after one would seem to follow from it. */
const NEVER_RETURNS =
  /\b_?(abort|_?exit|__assert_fail|__assert_rtn|__stack_chk_fail|__cxa_(re)?throw|_Unwind_Resume|_?longjmp)\b|__throw_|9terminate|9panicking|_fail(ed)?(17h|@|$)|handle_(alloc_)?error/;
/** How many instructions before an indirect jump its table may be named. */
const TABLE_REACH = 8;

/** The blocks and their loops as the branches give them, for assembly without comments. */
export function tracedBlocks(listing: Listing, code: ListedFunction, tables: JumpTable[]): Block[] {
  const { labels } = listing;
  const nodes = new Map<number, Node>();
  const nodeAt = (start: number): Node[] => {
    if (start < code.start || start >= code.end) return [];
    const known = nodes.get(start);
    if (known) return [known];
    const node = {
      start,
      within: null,
      isHeader: false,
      label: '',
      name: '',
      successors: [],
      isVisited: false,
      pathDepth: 0,
    };
    nodes.set(start, node);
    return [node];
  };
  const nodeOf = (label: JumpTable['label']): Node[] => {
    const found = label === code.label ? [] : nodeAt(labels.instruction(label));
    for (const node of found) node.label ||= labels.name(label);
    return found;
  };

  nodeAt(code.start);
  const tablesOf = tableFinder(listing, code, tables);
  const successorsAfter = new Map<number, Node[]>();
  for (const transfer of code.transfers) {
    const { instruction, flow, label } = transfer;
    if (flow === 'call' && !NEVER_RETURNS.test(listing.line(instruction))) continue;
    const next = nodeAt(instruction + 1);
    const targets = [...(label ? [label] : []), ...tablesOf(transfer).flatMap((table) => table.targets)];
    const taken = flow === 'jump' || flow === 'branch' ? targets.flatMap(nodeOf) : [];
    successorsAfter.set(instruction, flow === 'branch' ? [...next, ...taken] : taken);
  }
  const blocks = [...nodes.values()].sort((a, b) => a.start - b.start);
  blocks.forEach((block, i) => {
    block.successors = successorsAfter.get((blocks[i + 1]?.start ?? code.end) - 1) ?? blocks.slice(i + 1, i + 2);
  });
  for (const block of blocks) if (!block.isVisited) findLoopsFrom(block);
  return blocks;
}

/** GCC puts a table right after its jump, and LLVM names it shortly before. Any other jump may use any other table. */
function tableFinder(listing: Listing, code: ListedFunction, tables: JumpTable[]): (jump: Transfer) => JumpTable[] {
  const { labels } = listing;
  const isIndirect = ({ flow, label, instruction }: Transfer): boolean =>
    tables.length > 0 && flow === 'jump' && (!label || /^\w+\s+[rx]\w\w?\b/.test(listing.line(instruction)));
  const byPosition = new Map(tables.map((table) => [table.position, table]));
  const byName = new Map(tables.map((table) => [labels.name(table.label), table]));
  const own = new Map<Transfer, JumpTable | undefined>();
  for (const jump of code.transfers.filter(isIndirect)) {
    let table = jump.instruction + 1 < code.end ? byPosition.get(jump.instruction + 1) : undefined;
    for (let at = jump.instruction; !table && at >= Math.max(code.start, jump.instruction - TABLE_REACH); at--) {
      table = byName.get(/\.?L(JTI\d+_)?\d+/.exec(listing.line(at))?.[0] ?? '');
    }
    own.set(jump, table);
  }
  const claimed = new Set(own.values());
  const unclaimed = tables.filter((table) => !claimed.has(table));
  return (jump) => {
    const table = own.get(jump);
    return table ? [table] : own.has(jump) ? unclaimed : [];
  };
}

/**
 * One depth-first search that also copes with loops of several entries:
 * Wei, Mao, Zou and Chen, "A New Algorithm for Identifying Loops in Decompilation" (2007).
 */
function findLoopsFrom(root: Node): void {
  const path: { node: Node; next: number }[] = [];
  const enter = (node: Node): void => {
    node.isVisited = true;
    node.pathDepth = path.push({ node, next: 0 });
  };
  enter(root);
  while (path.length > 0) {
    const step = path[path.length - 1];
    const successor = step.node.successors[step.next++];
    if (!successor) {
      path.pop();
      step.node.pathDepth = 0;
      if (path.length > 0) placeInLoop(path[path.length - 1].node, step.node.within);
    } else if (!successor.isVisited) enter(successor);
    else {
      let header: Node | null = successor;
      if (successor.pathDepth > 0) successor.isHeader = true;
      while (header && header.pathDepth === 0) header = header.within;
      placeInLoop(step.node, header);
    }
  }
}

/** Weaves `header` into the node's list of headers, which is ordered by depth on the path. */
function placeInLoop(node: Node, header: Node | null): void {
  let [inner, outer] = [node, header];
  while (outer && inner !== outer && inner.within !== outer) {
    const known: Node | null = inner.within;
    if (known && known.pathDepth >= outer.pathDepth) inner = known;
    else {
      inner.within = outer;
      [inner, outer] = [outer, known];
    }
  }
}
