// The `ar` format, in its GNU, BSD and thin forms. An .rlib is one too.
import { damaged, type ReadAt, readWhole, stringAt } from './object-file.ts';

const HEADER_BYTES = 60;
const MAGIC_BYTES = 8;

export interface Member {
  name: string;
  /** Null in a thin archive, where the name is the path of a file. */
  readAt: ReadAt | null;
}

const partOf =
  (readAt: ReadAt, start: number, size: number): ReadAt =>
  (offset, length) =>
    readAt(start + offset, Math.max(0, Math.min(length, size - offset)));

export function membersOf(readAt: ReadAt): Member[] {
  const isThin = readAt(0, MAGIC_BYTES).includes('thin');
  const members: Member[] = [];
  let longNames: Buffer = Buffer.alloc(0);
  for (let at = MAGIC_BYTES; readAt(at, 1).length > 0; at += at % 2) {
    const header = readWhole(readAt, at, HEADER_BYTES, 'its list of members').toString('latin1');
    const [field, size] = [header.slice(0, 16).trim(), Number(header.slice(48, 58))];
    if (!header.endsWith('`\n') || !Number.isInteger(size) || size < 0) throw damaged('its list of members');
    const start = at + HEADER_BYTES;
    const isTable = ['/', '//', '/SYM64/'].includes(field);
    at = start + (isThin && !isTable ? 0 : size);
    if (at > start) readWhole(readAt, at - 1, 1, 'its last member');
    if (field === '//') longNames = readAt(start, size);
    if (isTable) continue;
    const inlineLength = Number(/^#1\/(\d+)$/.exec(field)?.[1] ?? 0);
    const listedAt = Number(/^\/(\d+)/.exec(field)?.[1] ?? -1);
    const name = inlineLength
      ? stringAt(readAt(start, inlineLength), 0)
      : listedAt >= 0
        ? longNames.toString('utf8', listedAt, longNames.indexOf('\n', listedAt))
        : Buffer.from(field, 'latin1').toString();
    members.push({
      name: name.replace(/\/$/, ''),
      readAt: isThin ? null : partOf(readAt, start + inlineLength, size - inlineLength),
    });
  }
  return members;
}
