// What a machine loop's own instructions show to be in the way of vectors.
import { EMPTY_STRING, type StringId } from '../../../model/ids.ts';
import { computes } from '../../../model/instructions/opcode.ts';
import { holds, instructionsOf, type MachineCode, type MachineLoop } from '../../../model/machine-code.ts';
import { groupBy } from '../../../model/multimap.ts';
import { isInlinedGrowth, isMath, lacksInstructionFor } from '../../advice/facts/library-functions.ts';
import type { LoopCauseId } from '../../advice/loop-causes.ts';
import { onlyMovesMemory } from '../../machine/block-operations.ts';
import { jobOf } from '../../machine/callees.ts';
import { type Content, loopContents } from '../../machine/contents.ts';
import type { Step } from '../../machine/data-flow.ts';
import { isZero, only } from '../../machine/induction.ts';
import type { SerialWork } from '../../machine/serial-work.ts';
import { formatCount } from '../../words.ts';
import { Evolution, type Recurrence, Varies } from './evolution.ts';
import { type Branch, difference, type MemoryAccess, type Value } from './iteration.ts';

export interface Sign {
  cause: LoopCauseId;
  /** Where it shows, best first; the first with a line of the user's is taken. */
  instructions: number[];
  detail: string;
  callees: StringId[];
  /** `firm` rules vectors out. `costly` only makes them dear, and `possible` needs a remark to confirm it. */
  weight: 'firm' | 'costly' | 'possible';
  /** Each iteration of a strided access touches another cache line. */
  isLongStride?: boolean;
}

export interface CodeSigns {
  signs: Sign[];
  /** Whether its values were followed. Only then does the lack of a sign about them refute a remark. */
  isFollowed: boolean;
  hasStores: boolean;
  hasLoads: boolean;
}

/** Following values takes time that grows with the square of a loop's size. */
const MAX_FOLLOWED = 1500;
/** From this stride on, each iteration touches another cache line. */
const CACHE_LINE = 64;
export const CONDITIONAL_STORE = 'a store happens only on some iterations';
const UNFORESEEABLE = Varies.WithData | Varies.WithRecurrence;

const sign = (cause: LoopCauseId, weight: Sign['weight'], instructions: number[], detail = ''): Sign => ({
  cause,
  weight,
  instructions,
  detail,
  callees: [],
});

/** `versions` are the other machine loops of the same source loop. With `onlyCalls`, no value is followed. */
export function signsInCode(
  code: MachineCode,
  loop: MachineLoop,
  versions: readonly MachineLoop[],
  onlyCalls = false,
): CodeSigns {
  const contents = loopContents(code, loop);
  const { file } = loop.function;
  // A container's growth can be inlined, with its calls and its checks.
  const grows = ({ callee, frame }: Content): boolean =>
    [
      callee,
      ...code.frames
        .chain(frame)
        .map((link) => code.frames.function(link))
        .slice(0, -1),
    ].some((symbol) => jobOf(file, symbol) === 'growth' || isInlinedGrowth(file.nameOf(symbol)));
  const checks = contents.filter((content) => content.handler !== null);
  const ownChecks = checks.filter((check) => !grows(check));
  const signs = callSigns(loop, contents, grows);
  const strings = instructionsOf(loop.ownBlocks).filter((at) => file.instructions.opcode(at).operation === 'string');
  if (strings.length > 0)
    signs.push(sign('scalar-operation', 'firm', strings, `\`${file.instructions.opcode(strings[0]).mnemonic}\``));
  const unfollowed = (more: Sign[]): CodeSigns => ({
    signs: [...signs, ...more, ...checkSigns(ownChecks, () => true)],
    isFollowed: false,
    hasStores: true,
    hasLoads: true,
  });
  if (onlyCalls || loop.instructionCount > MAX_FOLLOWED) return unfollowed([]);

  const evolution = new Evolution(loop);
  const varies = (branch: Branch): number => evolution.variationOf(branch.condition);
  const isCheck = ({ step }: Branch): boolean => checks.some(({ instruction }) => instruction === step.instruction);
  // Once a flag is set, the compiler can go on in a version of the loop that knows it.
  const { blocks } = file;
  const entersVersion = ({ step }: Branch): boolean =>
    blocks
      .successors(blocks.at(step.instruction))
      .filter((next) => !holds(loop.blocks, blocks.start(next)))
      .flatMap((next) => (blocks.successors(next).length === 1 ? [next, ...blocks.successors(next)] : [next]))
      .some((next) => versions.some((version) => holds(version.blocks, blocks.start(next))));
  const exits = evolution.branches.filter(
    (branch) => branch.leavesLoop && !isCheck(branch) && !(varies(branch) & UNFORESEEABLE && entersVersion(branch)),
  );
  // One pass through a nested loop shows what the exits around it depend on, but not how values and addresses advance.
  if (!loop.isInner)
    return unfollowed(exitSigns(loop, evolution, exits, false).filter(({ weight }) => weight === 'firm'));
  const isUnforeseeable = (check: Content): boolean =>
    evolution.branches.some(
      (branch) => branch.step.instruction === check.instruction && varies(branch) & ~Varies.WithCounter,
    );
  const hasStores = evolution.accesses.some(({ stored }) => stored);
  const hasCalls =
    strings.length > 0 || contents.some(({ isCall, callee }) => isCall && !isMath(loop.function.file.nameOf(callee)));
  const isWide = ({ step, stored }: MemoryAccess): boolean =>
    stored !== null && (step.operands.address?.bytes ?? 0) >= VECTOR_BYTES;
  if (evolution.accesses.some(isWide) && onlyMovesMemory(loop)) signs.push(sign('whole-values', 'possible', []));
  signs.push(
    ...exitSigns(loop, evolution, exits, hasStores || hasCalls),
    ...checkSigns(ownChecks, isUnforeseeable),
    // A call reads and writes registers and memory in ways that do not show.
    ...(hasCalls ? [] : [...evolution.recurrences().map(recurrenceSign), ...memorySigns(evolution)]),
    ...branchSigns(evolution),
  );
  return { signs, isFollowed: !hasCalls, hasStores, hasLoads: evolution.accesses.some(({ stored }) => !stored) };
}

/** Why a loop that was given vector form still does its main work a lane at a time. */
export function serialSign(
  { function: { file } }: MachineLoop,
  { cause, instruction }: SerialWork,
  { signs }: CodeSigns,
): Sign {
  const shown = (...causes: LoopCauseId[]): Sign | undefined => signs.find((found) => causes.includes(found.cause));
  const { operation } = file.instructions.opcode(instruction);
  if (cause === 'in-order-sum') return sign('float-order', 'firm', [instruction]);
  const plain = sign('lane-at-a-time', 'costly', [instruction]);
  if (cause === 'scalar-call') return shown('missing-instruction', 'call-in-loop') ?? plain;
  if (operation === 'divide') return shown('division') ?? plain;
  const moving = signs.find(({ detail }) => detail === CONDITIONAL_STORE) ?? shown('indirect-access', 'strided-access');
  return computes(operation) ? plain : (moving ?? plain);
}

function callSigns(
  { function: { file } }: MachineLoop,
  contents: readonly Content[],
  grows: (content: Content) => boolean,
): Sign[] {
  const causeOf = (content: Content): LoopCauseId | null => {
    const { kind, callee, isCall, instruction } = content;
    if (kind === 'atomic') return 'volatile-or-atomic';
    if (kind === 'division' && !isCall) return file.instructions.opcode(instruction).isFloat ? null : 'division';
    if (!isCall) return null;
    if (grows(content)) return 'growth';
    return file.dialect !== 'aarch64' && lacksInstructionFor(file.nameOf(callee))
      ? 'missing-instruction'
      : 'call-in-loop';
  };
  const isWarm = (content: Content): boolean =>
    content.when !== 'cold' || grows(content) || isMath(file.nameOf(content.callee));
  const warm = contents.filter(isWarm).toSorted((a, b) => Number(a.when !== 'always') - Number(b.when !== 'always'));
  return [...groupBy(warm, causeOf)].flatMap(([cause, members]) => {
    if (!cause) return [];
    const callees = [...new Set(members.filter(({ isCall }) => isCall).map(({ callee }) => callee))];
    const weight = cause === 'division' ? 'costly' : 'firm';
    return { ...sign(cause, weight, [members[0].instruction]), callees };
  });
}

/** LLVM copes with a check on a counter, which it turns into a bound. */
function checkSigns(checks: readonly Content[], isUnforeseeable: (check: Content) => boolean): Sign[] {
  return [...groupBy(checks, ({ kind }) => kind)].map(([kind, all]) => {
    const firm = all.filter(isUnforeseeable);
    const [{ instruction, handler }] = firm.length > 0 ? firm : all;
    const found = sign(kind === 'bounds-check' ? kind : 'may-panic', firm.length > 0 ? 'firm' : 'possible', [
      handler as number,
      instruction,
    ]);
    return {
      ...found,
      callees: [...new Set(all.map(({ callee }) => callee))].filter((callee) => callee !== EMPTY_STRING),
    };
  });
}

function exitSigns(loop: MachineLoop, evolution: Evolution, exits: readonly Branch[], mayWrite: boolean): Sign[] {
  const varies = ({ condition }: Branch): number => evolution.variationOf(condition);
  const open = exits.filter((exit) => varies(exit) & UNFORESEEABLE);
  const counted = exits.filter((exit) => !open.includes(exit) && varies(exit) & Varies.WithCounter);
  const at = (some: readonly Branch[]): number[] => some.map(({ step }) => step.instruction);
  if (open.length > 0 && counted.length > 0) return [sign('early-exit', 'firm', at(open))];
  if (counted.length === 0) {
    const last = open.find(({ step }) => loop.latches.includes(step.instruction));
    return [sign('unknown-trip-count', 'firm', at(last ? [last, ...open] : open))];
  }
  const reloaded = counted.filter((exit) => varies(exit) & Varies.WithReload);
  if (reloaded.length > 0 && mayWrite) return [sign('reloaded-bound', 'firm', at(reloaded))];
  // The compiler can copy one test of the counter to the end of each path. None of those is then on every path.
  const hasSecondTest = counted.length > 1 && counted.some(({ step }) => !step.isConditional);
  return hasSecondTest ? [sign('early-exit', 'possible', at(counted))] : [];
}

const OF_RECURRENCE = {
  'float-sum': 'float-order',
  'float-extreme': 'float-min-max',
  serial: 'carried-value',
} as const;

const recurrenceSign = ({ kind, step }: Recurrence): Sign =>
  sign(OF_RECURRENCE[kind], 'firm', step ? [step.instruction] : []);

function memorySigns(evolution: Evolution): Sign[] {
  const { accesses } = evolution;
  const signs: Sign[] = [];
  const add = (cause: LoopCauseId, weight: Sign['weight'], access?: MemoryAccess, detail = ''): void => {
    if (access) signs.push(sign(cause, weight, [access.step.instruction], detail));
  };
  const [stores, loads] = [accesses.filter(({ stored }) => stored), accesses.filter(({ stored }) => !stored)];
  const isFixed = ({ address }: MemoryAccess): boolean => (evolution.variationOf(address) & ~Varies.WithReload) === 0;
  const isChosen = ({ address }: MemoryAccess): boolean =>
    address.names.some((name) => isChoiceOfFixed(evolution, name));
  const isLookup = (access: MemoryAccess): boolean =>
    !isChosen(access) && (evolution.variationOf(access.address) & Varies.WithData) !== 0;
  const isSame = (a: MemoryAccess, b: MemoryAccess): boolean => isZero(difference(a.address, b.address));

  add(
    'dependence',
    'firm',
    loads.find((load) => stores.some((store) => isReadSoonAfter(evolution, store, load))),
  );
  add(
    'dependence',
    'firm',
    stores.find((store) => isLookup(store) && loads.some((load) => isSame(load, store))),
  );
  add('chosen-pointer', 'possible', stores.find(isChosen));
  add(
    'carried-value',
    'firm',
    stores.find((store) => isFixed(store) && evolution.isRecomputed(store)),
  );
  if (loads.length > 0 && staysInOwnElement(evolution)) add('mixed-sizes', 'possible', stores[0]);
  add('same-address', 'possible', stores.find(isFixed));
  const isReloaded = ({ address }: MemoryAccess): boolean =>
    address.names.some(
      (name) => evolution.term(name).address !== null && evolution.variationOf(only(name)) === Varies.WithReload,
    );
  if (stores.length > 0) add('may-overlap', 'possible', accesses.find(isReloaded) ?? accesses.find(isLookup));
  add('indirect-access', 'costly', accesses.find(isLookup));

  if (hasNarrowIndex(evolution))
    add(
      'wrapping-index',
      'possible',
      accesses.find((access) => !isFixed(access)),
    );
  return [...signs, ...strideSigns(evolution)];
}

/** Whether all that an iteration loads and stores lies within its own step along one array. */
function staysInOwnElement(evolution: Evolution): boolean {
  const [first] = evolution.accesses;
  const stride = evolution.strideOf(first.address);
  const offsets = evolution.accesses.map(({ address }) => difference(address, first.address));
  if (!stride || [stride, ...offsets].some((value) => value.names.length > 0)) return false;
  const constants = offsets.map(({ constant }) => constant);
  return Math.max(...constants) - Math.min(...constants) < Math.abs(stride.constant);
}

/** Whether an x86-64 loop works an address out in 32 bits, as it must where an unsigned index may wrap around. */
function hasNarrowIndex({ steps }: Evolution): boolean {
  const isNarrow = ({ opcode, operands, inputs }: Step): boolean =>
    /^(lea|imul|mov)l$/.test(opcode.mnemonic) && !operands.loads && inputs.some((input) => !input.operands.loads);
  const feeds = ({ addressInputs }: Step): Step[] => addressInputs.flatMap((input) => [input, ...input.inputs]);
  return steps.flatMap(feeds).some(isNarrow);
}

/** The access with the longest gaps, if any leaves some. */
function strideSigns(evolution: Evolution): Sign[] {
  const signs = evolution.accesses.flatMap((access) => {
    const stride = evolution.strideOf(access.address);
    if (!stride || isZero(stride)) return [];
    const at = [access.step.instruction];
    if (stride.names.length > 0)
      return { ...sign('strided-access', 'costly', at, 'their distance is known only at run time'), gap: Infinity };
    const stream = evolution.accesses.filter(
      ({ address, stored }) => !stored === !access.stored && difference(address, access.address).names.length === 0,
    );
    const bytes = Math.abs(stride.constant);
    const placesWithin = (period: number): number =>
      new Set(stream.map(({ address }) => ((address.constant % period) + period) % period)).size;
    if (placesWithin(bytes) * Math.max(...stream.map(({ step }) => step.operands.address?.bytes ?? 0)) >= bytes)
      return [];
    // An unrolled loop takes several steps in one iteration.
    const steps =
      [8, 6, 4, 3, 2].find(
        (times) => bytes % times === 0 && placesWithin(bytes / times) * times === placesWithin(bytes),
      ) ?? 1;
    return { ...sign('strided-access', 'costly', at, `${formatCount(bytes / steps)} bytes apart`), gap: bytes / steps };
  });
  const [longest] = signs.sort((a, b) => b.gap - a.gap || 0);
  return longest ? [{ ...longest, isLongStride: longest.gap >= CACHE_LINE }] : [];
}

/** Whether a term picks one of several fixed values, as when two stores were merged into one. */
function isChoiceOfFixed(evolution: Evolution, name: string): boolean {
  const { kind, step, inputs } = evolution.term(name);
  const choices = kind === 'choice' ? inputs : step?.opcode.operation === 'select' ? inputs.slice(0, 2) : [];
  return choices.length > 0 && choices.every((value: Value) => (evolution.variationOf(value) & UNFORESEEABLE) === 0);
}

/** The narrowest vector, in bytes. A dependence over a greater distance is no obstacle. */
const VECTOR_BYTES = 16;

function isReadSoonAfter(evolution: Evolution, store: MemoryAccess, load: MemoryAccess): boolean {
  const [gap, stride] = [difference(store.address, load.address), evolution.strideOf(store.address)];
  if (!stride || stride.names.length > 0 || gap.names.length > 0 || Math.abs(gap.constant) >= VECTOR_BYTES)
    return false;
  const distance = gap.constant / stride.constant;
  return Number.isInteger(distance) && distance > 0 && load.step.position < store.step.position;
}

function branchSigns(evolution: Evolution): Sign[] {
  const forks = evolution.branches.filter(({ leavesLoop }) => !leavesLoop);
  const hasCalls = evolution.steps.some(({ opcode }) => opcode.flow === 'call');
  // What is loaded again may be what the loop itself, or a function that it calls, has stored there.
  const isFixed = ({ condition }: Branch): boolean => {
    const variation = evolution.variationOf(condition);
    return variation === 0 || (variation === Varies.WithReload && !hasCalls && !evolution.isRewritten(condition));
  };
  const at = (found: { step: { instruction: number } }[]): number[] => found.map(({ step }) => step.instruction);
  const tables = evolution.branches.filter(({ step }) => step.opcode.flow === 'jump');
  const stores = evolution.accesses.filter(({ stored, conditions }) => stored && conditions.length > 0);
  const floats = evolution.steps.filter(
    ({ opcode, isConditional }) =>
      isConditional && opcode.isFloat && computes(opcode.operation) && opcode.operation !== 'logic',
  );
  return [
    sign('fixed-condition', 'costly', at(forks.filter(isFixed))),
    sign('switch', 'costly', at(tables)),
    sign(
      'trapping-math',
      'possible',
      floats.map(({ instruction }) => instruction),
    ),
    sign('branches', 'costly', at(stores), CONDITIONAL_STORE),
    sign('branches', 'costly', at(forks.filter((fork) => !isFixed(fork)))),
  ].filter(({ instructions }) => instructions.length > 0);
}
