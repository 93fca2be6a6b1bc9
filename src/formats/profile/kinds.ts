import { constants, gunzipSync } from 'node:zlib';
import type { ReadAt } from '../binary/object-file.ts';

const HEAD_BYTES = 64;
/** Enough of a compressed file to give its first bytes. */
const COMPRESSED_HEAD_BYTES = 1024;

const STARTS = [
  ['perf', /^PERFILE2/],
  ['callgrind', /^(\xEF\xBB\xBF)?(# callgrind format|version: 1\r?\ncreator: callgrind)/],
  // Any of its keys can come first, since JSON tools reorder them.
  [
    'samply',
    /^(\xEF\xBB\xBF)?\s*\{\s*"(meta|libs|threads|shared|pages|counters|profil(erOverhead|ingLog|eGatheringLog))"\s*:/,
  ],
  ['stored', /^\{"format":"optlens-profile"/],
] as const;

export type ProfileKind = (typeof STARTS)[number][0];

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;

export const profileKindOf = (head: Buffer): ProfileKind | null =>
  STARTS.find(([, start]) => start.test(head.toString('latin1', 0, HEAD_BYTES)))?.[0] ?? null;

/** The same for a whole file, which samply may have compressed. */
export function profileKindIn(readAt: ReadAt): ProfileKind | null {
  const head = readAt(0, COMPRESSED_HEAD_BYTES);
  if (!isGzip(head)) return profileKindOf(head);
  try {
    return profileKindOf(gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH })) === 'samply' ? 'samply' : null;
  } catch {
    return null;
  }
}
