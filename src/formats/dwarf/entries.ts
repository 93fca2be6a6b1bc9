import { type Cursor, type Encoding, FORM, sizeOfForm, VARIABLE_SIZE } from './cursor.ts';

export const TAG = {
  compileUnit: 0x11,
  inlinedSubroutine: 0x1d,
  subprogram: 0x2e,
  partialUnit: 0x3c,
  skeletonUnit: 0x4a,
};

/** The attributes that are read, as places in an `Entry`. Place 0 takes all others. */
export const AT = {
  name: 1,
  linkageName: 2,
  lowPc: 3,
  highPc: 4,
  ranges: 5,
  /** The abstract instance or the declaration that holds the rest of its attributes. */
  origin: 6,
  file: 7,
  line: 8,
  column: 9,
  lineTable: 10,
  directory: 11,
  splitName: 12,
  splitId: 13,
  stringsBase: 14,
  addressesBase: 15,
  rangeListsBase: 16,
  rangesBase: 17,
} as const;

const CODES: Record<keyof typeof AT, number[]> = {
  name: [0x03],
  linkageName: [0x6e, 0x2007],
  lowPc: [0x11],
  highPc: [0x12],
  ranges: [0x55],
  origin: [0x31, 0x47],
  // Of the call for an inlined subroutine, and of the declaration for a subprogram.
  file: [0x58, 0x3a],
  line: [0x59, 0x3b],
  column: [0x57],
  lineTable: [0x10],
  directory: [0x1b],
  splitName: [0x76, 0x2130],
  splitId: [0x2131],
  stringsBase: [0x72],
  addressesBase: [0x73, 0x2133],
  rangeListsBase: [0x74],
  rangesBase: [0x2132],
};
const PLACES = new Map(
  Object.entries(CODES).flatMap(([name, codes]) => codes.map((code) => [code, AT[name as keyof typeof AT]])),
);
const PLACE_COUNT = Object.keys(AT).length + 1;

export interface Abbreviation {
  tag: number;
  hasChildren: boolean;
  /** The bytes of its attributes, if all their forms have a fixed size. */
  size: number;
  /** A bit for each place that it fills. */
  places: number;
  attributes: { place: number; form: number; size: number; constant: number }[];
}

export function readAbbreviations(cursor: Cursor, encoding: Encoding): Abbreviation[] {
  const abbreviations: Abbreviation[] = [];
  for (let code = cursor.leb(); code !== 0; code = cursor.leb()) {
    const tag = cursor.leb();
    const entry: Abbreviation = { tag, hasChildren: cursor.byte() !== 0, size: 0, places: 0, attributes: [] };
    for (let name = cursor.leb(), form = cursor.leb(); name !== 0; name = cursor.leb(), form = cursor.leb()) {
      const [place, size] = [PLACES.get(name) ?? 0, sizeOfForm(form, encoding)];
      entry.attributes.push({ place, form, size, constant: form === FORM.implicitConst ? cursor.signedLeb() : 0 });
      entry.places |= 1 << place;
      entry.size += size;
    }
    if (entry.attributes.some(({ size }) => size === VARIABLE_SIZE)) entry.size = VARIABLE_SIZE;
    abbreviations[code] = entry;
  }
  return abbreviations;
}

/** The attributes of the debugging entry that was read last. */
export class Entry {
  readonly values = new Float64Array(PLACE_COUNT);
  readonly forms = new Uint16Array(PLACE_COUNT);
  private places = 0;

  read(cursor: Cursor, { attributes, places }: Abbreviation, encoding: Encoding): void {
    const { values, forms } = this;
    this.places = places;
    for (let i = 0; i < attributes.length; i++) {
      const { place, form, size, constant } = attributes[i];
      forms[place] = form;
      if (size > 0) values[place] = cursor.fixed(size);
      else if (size === 0) values[place] = constant;
      else if (form !== FORM.indirect) values[place] = cursor.variable(form);
      else {
        forms[place] = cursor.leb();
        values[place] = cursor.attribute(forms[place], encoding);
      }
    }
  }

  has(place: number): boolean {
    return (this.places & (1 << place)) !== 0;
  }

  /** 0 if it has no such attribute. */
  get(place: number): number {
    return this.has(place) ? this.values[place] : 0;
  }
}
