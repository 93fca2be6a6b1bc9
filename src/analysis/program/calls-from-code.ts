import { EMPTY_STRING, type Ids, type LocationId, type Row, type StringId } from '../../model/ids.ts';
import {
  type FrameId,
  type MachineCall,
  type MachineCode,
  type MachineFunction,
  NO_FRAME,
} from '../../model/machine-code.ts';
import { append } from '../../model/multimap.ts';
import { EventKind } from '../remarks/events.ts';
import type { Evidence } from './evidence.ts';
import type { Scopes } from './scopes.ts';
import type { CallInstruction, CallSite } from './site.ts';

interface GrowingSite extends CallSite {
  callee: StringId;
  calls: CallInstruction[];
  leftIn: StringId[];
  inlinedIn: StringId[];
  misses: Row[];
  inlinings: Row[];
  /** The callee's name, the same whether it comes from a symbol or from line tables. */
  name: string;
}

/** A call that the compiler merged from several lines, and that has none. */
interface UnplacedCall extends CallInstruction {
  frame: FrameId;
  /** Whether a remark has told one of its lines. */
  isClaimed: boolean;
}

const addOnce = <Item>(list: Item[], item: Item): void => {
  if (list.at(-1) !== item && !list.includes(item)) list.push(item);
};

/**
 * A site for every call instruction, and for every call of the user's that an inline chain passes through.
 * The inliner's remarks are only attached, to say why.
 */
export class CallsFromCode {
  readonly sites: GrowingSite[] = [];
  private readonly byLocation = new Map<LocationId, GrowingSite[]>();
  /** By the call instruction's own position, which is in a library if that makes the call on the user's behalf. */
  private readonly byInstruction = new Map<LocationId, GrowingSite[]>();
  /** By function. */
  private readonly unplaced = new Map<StringId, UnplacedCall[]>();

  constructor(
    private readonly evidence: Evidence,
    private readonly scopes: Scopes,
    code: MachineCode,
    rows: Ids<Row>,
  ) {
    const lastSeenIn = new Int32Array(code.frames.length);
    let visit = 0;
    for (const { functions } of code.files) {
      for (const machine of functions) {
        this.addInlined(machine, lastSeenIn, ++visit);
        for (const call of machine.calls)
          if (!evidence.functions.isScaffolding(call.target)) this.addLeft(machine, call);
      }
    }
    for (let i = 0; i < rows.length; i++) {
      if (evidence.events.kindOf(rows[i]) === EventKind.Inlined) this.attachInlining(rows[i]);
      else this.attachMiss(rows[i]);
    }
    for (const calls of this.unplaced.values()) {
      for (const call of calls) if (!call.isClaimed) this.leave(this.siteOfUnplaced(call), call);
    }
  }

  private siteAt(location: LocationId, callee: StringId, inFunction: StringId, frame: FrameId): GrowingSite {
    const { evidence } = this;
    const name = evidence.functions.plainName(callee);
    const isOwn = (site: GrowingSite): boolean =>
      site.name === name && (evidence.hasLine(location) || site.function === inFunction);
    let site = this.byLocation.get(location)?.find(isOwn);
    if (!site) {
      const isUser = evidence.isInUserFile(location);
      site = {
        kind: 'call',
        location,
        function: inFunction,
        frame,
        isUser,
        basis: 'machine-code',
        callee,
        calls: [],
        leftIn: [],
        inlinedIn: [],
        misses: [],
        inlinings: [],
        name,
      };
      append(this.byLocation, location, site);
      this.sites.push(site);
    } else if (site.calls.length + site.inlinings.length === 0) this.nameCallee(site, callee, false);
    return site;
  }

  /**
   * A call in a template has a callee for each instantiation. A call instruction names it best, then a remark, then a
   * frame. Among equals the first by name is taken, so that the order of the functions makes no difference.
   */
  private nameCallee(site: GrowingSite, callee: StringId, isBetter: boolean): void {
    const { pools } = this.evidence;
    if (isBetter || (callee !== site.callee && pools.text(callee) < pools.text(site.callee))) site.callee = callee;
  }

  private addInlined({ file, start, end, symbol }: MachineFunction, lastSeenIn: Int32Array, visit: number): void {
    const { scopes, evidence } = this;
    const { frames } = scopes;
    for (let instruction = start; instruction < end; instruction++) {
      let frame = file.frames[instruction];
      for (; lastSeenIn[frame] !== visit && scopes.userFrame(frame) !== NO_FRAME; frame = frames.caller(frame)) {
        lastSeenIn[frame] = visit;
        const call = frames.caller(frame);
        const location = scopes.locationOf(call);
        if (evidence.isUserLine(location))
          addOnce(this.siteAt(location, frames.function(frame), symbol, call).inlinedIn, symbol);
      }
    }
  }

  private addLeft(machine: MachineFunction, { instruction, target }: MachineCall): void {
    const { scopes, evidence } = this;
    const { frames } = scopes;
    const { functions } = evidence;
    let own = machine.file.frames[instruction];
    // GCC inlines the first test of a function, and calls the rest as `f.part.0` from within that.
    const isRest = frames.caller(own) !== NO_FRAME && evidence.pools.text(target).includes('.part.');
    if (isRest && functions.plainName(frames.function(own)) === functions.plainName(target)) own = frames.caller(own);
    const frame = scopes.userFrame(own) || own;
    const call = { function: machine, instruction, target };
    const isPlaced =
      evidence.hasLine(scopes.locationOf(own)) || (!evidence.isInUserFile(scopes.locationOf(own)) && frame !== own);
    if (!isPlaced) {
      append(this.unplaced, machine.symbol, { ...call, frame, isClaimed: false });
      return;
    }
    const site = this.siteAt(scopes.locationOf(frame), target, machine.symbol, frame);
    this.nameCallee(site, target, site.calls.length === 0);
    this.leave(site, call);
    const others = this.byInstruction.get(scopes.locationOf(own));
    if (others?.at(-1) !== site) append(this.byInstruction, scopes.locationOf(own), site);
  }

  private leave(site: GrowingSite, call: CallInstruction): void {
    site.calls.push(call);
    if (site.isUser || this.evidence.external) addOnce(site.leftIn, call.function.symbol);
  }

  /** Without a line, a call stands at the start of its function. */
  private siteOfUnplaced({ function: { symbol }, frame, target }: UnplacedCall): GrowingSite {
    const { evidence, scopes } = this;
    const own = scopes.locationOf(frame);
    const holder = frame === NO_FRAME ? symbol : scopes.frames.function(frame);
    const definition = evidence.canonical(evidence.functions.definitions.of(holder));
    const site = this.siteAt(evidence.hasLine(own) ? own : definition || own, target, symbol, frame);
    if (site.calls.length === 0) site.callee = target;
    return site;
  }

  /** The sites at a remark's position with its callee's name. GCC's column can differ from the instruction's. */
  private sitesFor(sites: Map<LocationId, GrowingSite[]>, row: Row): GrowingSite[] {
    const { evidence } = this;
    const name = evidence.functions.plainName(evidence.calleeOf(row));
    return sites.get(evidence.locationOf(row))?.filter((site) => site.name === name) ?? [];
  }

  private attachInlining(row: Row): void {
    const { evidence } = this;
    const location = evidence.locationOf(row);
    if (!evidence.isUserLine(location)) return;
    const [callee, caller] = [evidence.calleeOf(row), evidence.remarks.function(row)];
    const { functions } = evidence;
    let [site] = this.sitesFor(this.byLocation, row);
    // The remark may be from another compile, and the shipped function still have the call, without a line.
    if (!site && this.unplacedCall(caller, callee)) return;
    // A small function can vanish in its caller, without an instruction of its own.
    if (!site && functions.mayBeShipped(caller)) site = this.siteAt(location, callee, caller, NO_FRAME);
    if (!site) return;
    if (site.calls.length === 0) this.nameCallee(site, callee, site.inlinings.length === 0);
    if (site.calls.length === 0 && site.inlinedIn.length === 0) site.inlinedIn.push(caller);
    if (site.calls.length > 0)
      for (const holder of this.holdersOf(row)) if (!site.leftIn.includes(holder)) addOnce(site.inlinedIn, holder);
    site.inlinings.push(row);
  }

  /** The compiled functions that have the code of a remark's function. GCC's records are too few to follow it. */
  private holdersOf(row: Row): StringId[] {
    const { functions, remarks, events } = this.evidence;
    const caller = remarks.function(row);
    if (functions.hasCode(caller) || events.isFromGcc(row)) return [caller];
    return [...functions.allThatInlined(caller)].filter((holder) => functions.hasCode(holder));
  }

  private unplacedCall(caller: StringId, callee: StringId): UnplacedCall | undefined {
    const { plainName } = this.evidence.functions;
    return this.unplaced.get(caller)?.find(({ target }) => plainName(target) === plainName(callee));
  }

  private attachMiss(row: Row): void {
    const { evidence } = this;
    const location = evidence.locationOf(row);
    const [callee, caller] = [evidence.calleeOf(row), evidence.remarks.function(row)];
    const isUsers = evidence.isUserLine(location);
    if (evidence.functions.isScaffolding(callee)) return;
    const named = this.sitesFor(this.byInstruction, row).filter(
      (site) =>
        (site.isUser || evidence.external) && (isUsers || site.misses.length === 0 || site.leftIn.includes(caller)),
    );
    for (const site of named) site.misses.push(row);
    if (named.length > 0 || !isUsers) return;

    const name = evidence.functions.plainName(callee);
    const merged = this.unplacedCall(caller, callee);
    if (merged) {
      merged.isClaimed = true;
      const site = this.siteAt(location, callee, caller, NO_FRAME);
      site.callee = merged.target;
      site.misses.push(row);
      if (!site.leftIn.includes(caller)) this.leave(site, merged);
      return;
    }
    // The callee may have been folded into an identical function, or its address loaded into a register beforehand.
    const renamed = this.byInstruction
      .get(location)
      ?.find((site) => site.misses.length === 0 && this.mayBe(site, callee));
    if (!renamed) return;
    renamed.callee = callee;
    renamed.name = name;
    renamed.misses.push(row);
  }

  private mayBe({ callee: target, calls: [call] }: GrowingSite, callee: StringId): boolean {
    if (target === EMPTY_STRING) return call.function.addressed.includes(callee);
    const { code } = this.evidence.build;
    return code?.functionsNamed(callee).some((machine) => code.functionsNamed(target).includes(machine)) === true;
  }
}
