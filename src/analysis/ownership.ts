import type { RemarkSet } from '../model/build.ts';
import {
  type ArgumentId,
  type ArgumentListId,
  type FileId,
  type LocationId,
  NO_ARGUMENTS,
  NO_LOCATION,
  type Row,
  type StringId,
  type TypeId,
} from '../model/ids.ts';
import { memoById, memoPerObject } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';

/** Remarks of these passes stand at their function's definition. */
const AT_DEFINITION = /^(prolog-?epilog|stack-frame-layout|asm-printer)$/;

/** The key of every entry in an `inlining` list that is no chain, but the user's lines that the remark may belong to. */
export const POSSIBLE_CALLER = 'PossibleCaller';

// The evidence on whose a function is, weakest first.
const NO_EVIDENCE = 0;
const HAS_EXTERNAL_LINES = 1;
const HAS_USER_LINES = 2;
const DEFINED_EXTERNALLY = 3;
const DEFINED_BY_USER = 4;

export interface Ownership {
  isUserLocation(location: LocationId): boolean;
  isUserFunction(symbol: StringId): boolean;
  /** Where a function is defined, if any remark says. */
  definitionOf(symbol: StringId): LocationId;
  /** The innermost place on a remark's inlining chain that is in the user's code; failing that, its own location. */
  userLocation(row: Row): LocationId;
  /** The user's lines that a remark may belong to, where the evidence does not settle on one; otherwise none. */
  possibleUserLocations(row: Row): LocationId[];
  /** A remark in a library header, inside one of the user's functions, is the user's too. */
  isUserRemark(row: Row): boolean;
}

export interface UserPlaces {
  isUserLocation(location: LocationId): boolean;
  innermost(own: LocationId, chain: ArgumentListId): LocationId;
  possible(chain: ArgumentListId): LocationId[];
}

/** Finds the user's places among a remark's own and its inlining chain. It needs no rows, so it serves a stream too. */
export function userPlaces(pools: Pools, sources: RemarkSet['sources']): UserPlaces {
  const isUserFile = memoById((file: FileId) => file !== 0 && sources.get(pools.pathOf(file))?.owner === 'user');
  const isUserLocation = (location: LocationId): boolean => isUserFile(pools.fileAt(location)) === 1;
  const isPossibility = memoById((argument: ArgumentId) => pools.text(pools.argumentKey(argument)) === POSSIBLE_CALLER);

  function innermost(own: LocationId, chain: ArgumentListId): LocationId {
    if (chain === NO_ARGUMENTS || isUserLocation(own)) return own;
    const { items, offsets } = pools.argumentLists;
    for (let at = offsets[chain]; at < offsets[chain + 1]; at++) {
      const site = pools.argumentLocation(items[at] as ArgumentId);
      if (isUserLocation(site) && !isPossibility(items[at] as ArgumentId)) return site;
    }
    return own;
  }

  const possible = (chain: ArgumentListId): LocationId[] =>
    chain === NO_ARGUMENTS
      ? []
      : Array.from(
          pools.argumentsIn(chain).filter((argument) => isPossibility(argument) === 1),
          (argument) => pools.argumentLocation(argument),
        );
  return { isUserLocation, innermost, possible };
}

export const ownershipOf = memoPerObject((set: RemarkSet): Ownership => {
  const { remarks, sources } = set;
  const { isUserLocation, innermost, possible } = userPlaces(remarks.pools, sources);
  let surveyed: FunctionSurvey | undefined;
  const functions = (): FunctionSurvey => (surveyed ??= surveyFunctions(set, isUserLocation));
  const userLocation = (row: Row): LocationId => innermost(remarks.location(row), remarks.inlining(row));

  // A function with no location anywhere was built without debug information, and may well be the user's.
  const isUserFunction = (symbol: StringId): boolean => functions().evidence[symbol] % 2 === 0;
  return {
    isUserLocation,
    isUserFunction,
    definitionOf: (symbol) => (functions().definitions[symbol] ?? NO_LOCATION) as LocationId,
    userLocation,
    possibleUserLocations: (row) => possible(remarks.inlining(row)),
    isUserRemark: (row) => isUserLocation(userLocation(row)) || isUserFunction(remarks.function(row)),
  };
});

// What a type of remark tells of where functions are defined.
const NO_DEFINITION = 0;
const OWN_DEFINITION = 1;
const NAMED_DEFINITIONS = 2;

function whatItTells(pools: Pools, type: TypeId): number {
  const pass = pools.text(pools.passOf(type));
  if (AT_DEFINITION.test(pass) && pools.text(pools.nameOf(type)) !== 'InstructionMix') return OWN_DEFINITION;
  return pass === 'inline' ? NAMED_DEFINITIONS : NO_DEFINITION;
}

/** By symbol. */
interface FunctionSurvey {
  evidence: Uint8Array;
  definitions: Int32Array;
}

function surveyFunctions({ remarks }: RemarkSet, isUserLocation: (location: LocationId) => boolean): FunctionSurvey {
  const { pools } = remarks;
  const [caller, callee] = [pools.strings.intern('Caller'), pools.strings.intern('Callee')];
  const evidence = new Uint8Array(pools.strings.length).fill(NO_EVIDENCE);
  const definitions = new Int32Array(pools.strings.length);
  const tells = Uint8Array.from({ length: pools.types.length }, (_, type) => whatItTells(pools, type as TypeId));

  function define(symbol: StringId, location: LocationId): void {
    const strength = isUserLocation(location) ? DEFINED_BY_USER : DEFINED_EXTERNALLY;
    if (location === NO_LOCATION || strength <= evidence[symbol]) return;
    evidence[symbol] = strength;
    definitions[symbol] = location;
  }

  function defineNamed(list: ArgumentListId): void {
    const { items, offsets } = pools.argumentLists;
    // The callee and the caller are among the first four arguments.
    for (let at = offsets[list], end = Math.min(at + 4, offsets[list + 1]); at < end; at++) {
      const argument = items[at] as ArgumentId;
      const key = pools.argumentKey(argument);
      if (key === caller || key === callee) define(pools.argumentValue(argument), pools.argumentLocation(argument));
    }
  }

  for (let row = 0 as Row; row < remarks.length; row++) {
    const symbol = remarks.function(row);
    const told = tells[remarks.type(row)];
    if (told === OWN_DEFINITION) define(symbol, remarks.location(row));
    else if (told === NAMED_DEFINITIONS) defineNamed(remarks.arguments(row));
    if (evidence[symbol] >= HAS_USER_LINES) continue;
    const location = remarks.location(row);
    if (location !== NO_LOCATION) evidence[symbol] = isUserLocation(location) ? HAS_USER_LINES : HAS_EXTERNAL_LINES;
  }
  return { evidence, definitions };
}
