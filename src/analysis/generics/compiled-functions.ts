import type { GenericInstance } from '../../model/generics.ts';
import type { LocationId, StringId } from '../../model/ids.ts';
import { append } from '../../model/multimap.ts';
import type { Pools } from '../../model/pools.ts';

/** The functions that the compiler is known to have made. Static functions of different files share a symbol. */
export class CompiledFunctions {
  readonly instances: GenericInstance[] = [];
  /** Where each is defined. */
  readonly locations: LocationId[] = [];
  /** The bytes of the binaries' text that are in no function. */
  padding = 0;
  private readonly bySymbol = new Map<StringId, number[]>();

  constructor(private readonly pools: Pools) {}

  /** Null if there is none, or several. */
  only(symbol: StringId): GenericInstance | null {
    const indexes = this.bySymbol.get(symbol);
    return indexes?.length === 1 ? this.instances[indexes[0]] : null;
  }

  has(symbol: StringId): boolean {
    return this.bySymbol.has(symbol);
  }

  /** The function of this name in this file, or else the only one of this name. */
  find(symbol: StringId, location: LocationId): GenericInstance | null {
    return this.inFile(symbol, location) ?? this.only(symbol);
  }

  /** The function of this name in this file, which is added if it is new. */
  at(symbol: StringId, location: LocationId): GenericInstance {
    const known = this.inFile(symbol, location);
    if (known) return known;
    const costs = { copies: 0, instructions: null, irLines: null, bytes: null };
    const instance = { symbol: this.pools.text(symbol), crate: null, ...costs };
    append(this.bySymbol, symbol, this.instances.push(instance) - 1);
    this.locations.push(location);
    return instance;
  }

  private inFile(symbol: StringId, location: LocationId): GenericInstance | undefined {
    const { pools, locations } = this;
    const index = this.bySymbol.get(symbol)?.find((index) => pools.pathAt(locations[index]) === pools.pathAt(location));
    return this.instances[index ?? -1];
  }
}
