// Reads what clang, rustc and GCC write with -S or --emit=asm: x86-64 in both syntaxes and AArch64, ELF and Mach-O.

import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { CodeImage } from '../../model/machine-code.ts';
import type { Unit } from '../../model/manifest.ts';
import { memo } from '../../model/memo.ts';
import { ImageBuilder } from '../code/image-builder.ts';
import type { ImageTarget } from '../dwarf/frames.ts';
import { dialectOf, isForMachO } from './dialect.ts';
import { Listing } from './listing.ts';
import { Positions } from './positions.ts';
import { scan } from './scanner.ts';
import { unquoted } from './tokens.ts';
import { linkTransfers } from './transfers.ts';

export function readAssembly(file: Buffer, path: string, unit: Unit | null, target: ImageTarget): CodeImage {
  const text = file.subarray(file[0] === 0xef ? 3 : 0);
  const bytes = text.includes('\n') ? text : Buffer.from(text.map((byte) => (byte === 0x0d ? 0x0a : byte)));
  const [dialect, isMachO] = [dialectOf(bytes, unit?.target), isForMachO(bytes)];
  const builder = new ImageBuilder({ path, unit, dialect, isMachO }, target.pools.strings);
  const listing = new Listing(bytes, builder, dialect, isMachO);
  scan(listing);

  const { labels } = listing;
  const symbolNamed = memo((token: string): StringId => {
    const name = token.startsWith('"')
      ? Buffer.from(unquoted(Buffer.from(token).toString('latin1')), 'latin1').toString()
      : token;
    return target.pools.strings.intern(name.replace(isMachO ? /^l?_/ : /^\.L|\$local$|\.localalias$/g, ''));
  });
  for (const { label, start, end } of listing.functions)
    builder.addFunction(symbolNamed(labels.name(label)), start, end);
  const jumpLabels = linkTransfers(listing, symbolNamed);
  const image = builder.finish((instruction) => jumpLabels.get(instruction) ?? '');
  for (const [alias, label] of listing.aliases)
    image.aliases.set(symbolNamed(labels.name(alias)), symbolNamed(labels.name(label)));

  const positions = new Positions(listing, target);
  image.frames = positions.frames(image.functions);
  image.markers = listing.markers.map(({ position, function: index, ...marker }) => {
    const code = image.functions[index] ?? null;
    return { ...marker, function: code, frame: positions.frame(position, code?.symbol ?? EMPTY_STRING) };
  });
  return image;
}
