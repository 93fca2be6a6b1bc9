import type { Build } from '../../model/build.ts';
import { type LocationId, NO_ARGUMENTS, NO_LOCATION, type TypeId } from '../../model/ids.ts';
import { type FrameId, type FrameTable, type MachineCode, NO_FRAME } from '../../model/machine-code.ts';
import { memo, memoById } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import { ownershipOf, POSSIBLE_CALLER } from '../ownership.ts';
import { type Route, routeFinder } from './inline-routes.ts';

// What a remark's subject leaves in the machine code. What is gone cannot be told from a survivor at the same place.
const SURVIVES = 0;
const LOOP_IS_GONE = 1;
const IS_GONE = 2;

/**
 * Gives the remarks that lie outside the user's code the calls through which they got into their function.
 * A remark names only its innermost position; the assembly has the whole chain for each instruction.
 */
export function attributeRemarks(build: Build, code: MachineCode): void {
  const { remarks } = build;
  const { pools } = remarks;
  const { isUserLocation } = ownershipOf(build);
  const isOutside = (location: LocationId): boolean => pools.lineAt(location) > 0 && !isUserLocation(location);
  const rows = remarks
    .rows()
    .filter((row) => isOutside(remarks.location(row)) && remarks.inlining(row) === NO_ARGUMENTS);
  if (rows.length === 0) return;
  const routesTo = routeFinder(build, code, rows);

  const fateOf = memoById((type: TypeId) => fateOfSubject(pools, type));
  const loopSites = memo((machine: MachineCode) => survivingLoopSites(machine, isUserLocation));
  const chainFor = [SURVIVES, LOOP_IS_GONE, IS_GONE].map((fate) =>
    memo((routes: Route[]) => {
      const isLoop = ({ frame }: Route): boolean => loopSites(code).has(userSite(code, frame, isUserLocation));
      const possible = fate === LOOP_IS_GONE ? routes.filter((route) => !isLoop(route)) : routes;
      const chain = chainOf(pools, code, possible, isUserLocation, fate !== IS_GONE);
      return pools.internArgumentList(Int32Array.from(chain), chain.length);
    }),
  );
  for (const row of rows) {
    const routes = routesTo(row);
    if (routes) remarks.setInlining(row, chainFor[fateOf(remarks.type(row))](routes));
  }
}

function fateOfSubject(pools: Pools, type: TypeId): number {
  const [pass, name] = [pools.text(pools.passOf(type)), pools.text(pools.nameOf(type))];
  if (pass === 'loop-delete' || name === 'FullyUnrolled') return LOOP_IS_GONE;
  return pass === 'gvn' && pools.kindOf(type) === 'passed' ? IS_GONE : SURVIVES;
}

type IsUser = (location: LocationId) => boolean;

/** The innermost frame of a chain that is in the user's code, or NO_FRAME. */
export function userSite({ frames }: { frames: FrameTable }, frame: FrameId, isUserLocation: IsUser): FrameId {
  let site = frame;
  while (site !== NO_FRAME && !isUserLocation(frames.location(site))) site = frames.caller(site);
  return site;
}

function survivingLoopSites(code: MachineCode, isUserLocation: IsUser): Set<FrameId> {
  const loops = code.files.flatMap((file) => file.functions).flatMap((machine) => machine.loops);
  return new Set(
    loops.flatMap(({ function: { file }, latches, exits }) =>
      [...latches, ...exits].map((instruction) => userSite(code, file.frames[instruction], isUserLocation)),
    ),
  );
}

/** The calls that all routes share, from the user's line outwards at least; or else each user line as a possibility. */
function chainOf(pools: Pools, { frames }: MachineCode, routes: Route[], isUser: IsUser, isCertain: boolean): number[] {
  const argument = (key: string, call: FrameId, location = frames.location(call)): number =>
    pools.internArgument(pools.strings.intern(key), frames.function(call), location);
  const lineOf = (location: LocationId): LocationId =>
    pools.internLocation(pools.fileAt(location), pools.lineAt(location), 0);
  const siteOf = ({ calls }: Route): FrameId => calls.find((call) => isUser(frames.location(call))) ?? NO_FRAME;
  const sites = new Map(routes.map(siteOf).map((site) => [frames.location(site), site]));
  const lines = new Map([...sites].map(([location, site]) => [lineOf(location), site]));
  if (lines.size !== 1 || !isCertain) {
    lines.delete(NO_LOCATION);
    const inOrder = [...lines].sort(([a], [b]) => pools.lineAt(a) - pools.lineAt(b));
    return inOrder.filter(([line]) => pools.lineAt(line) > 0).map(([, site]) => argument(POSSIBLE_CALLER, site));
  }
  const [[line, site]] = lines;
  if (site === NO_FRAME || pools.lineAt(line) === 0) return [];
  if (sites.size > 1) return [argument('Caller', site, line)];

  const [{ calls }] = routes;
  const at = calls.indexOf(site);
  const agreeAt = (offset: number): boolean =>
    routes.every((route) => {
      const other = route.calls[route.calls.indexOf(siteOf(route)) + offset];
      return other !== undefined && frames.location(other) === frames.location(calls[at + offset]);
    });
  let [inner, outer] = [0, 0];
  while (at + inner > 0 && agreeAt(inner - 1)) inner--;
  while (at + outer + 1 < calls.length && agreeAt(outer + 1)) outer++;
  return calls.slice(at + inner, at + outer + 1).map((call) => argument('Caller', call));
}
