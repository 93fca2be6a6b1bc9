declare const brand: unique symbol;

/** An index into one table, which the type checker keeps apart from indexes into the others. */
type Id<Table extends string> = number & { readonly [brand]: Table };

export type StringId = Id<'string'>;
export type FileId = Id<'file'>;
export type LocationId = Id<'location'>;
export type ArgumentId = Id<'argument'>;
export type ArgumentListId = Id<'argument list'>;
export type TypeId = Id<'type'>;
export type HotnessId = Id<'hotness'>;
/** A distinct remark in a `RemarkTable`. */
export type Row = Id<'row'>;

// Entry 0 of every pool stands for "absent", so that columns need no nulls.
export const EMPTY_STRING = 0 as StringId;
export const NO_LOCATION = 0 as LocationId;
export const NO_ARGUMENTS = 0 as ArgumentListId;
export const NO_HOTNESS = 0 as HotnessId;

/** A typed array whose elements keep their brand. */
export interface Ids<T extends number> extends Iterable<T> {
  readonly length: number;
  [index: number]: T;
  subarray(start?: number, end?: number): Ids<T>;
  slice(start?: number, end?: number): Ids<T>;
  filter(keep: (id: T) => boolean): Ids<T>;
  sort(compare?: (a: T, b: T) => number): Ids<T>;
}

export const asIds = <T extends number>(values: Int32Array): Ids<T> => values as unknown as Ids<T>;
