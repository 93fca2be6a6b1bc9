import { copyFileSync, createReadStream, createWriteStream, existsSync, rmSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { rewriteGccJson } from '../../formats/gcc/rewrite.ts';
import type { Recording } from '../../model/manifest.ts';
import { realFile } from '../../system/paths.ts';
import { lastValue } from './command-line.ts';
import type { CompileCommand } from './invocation.ts';

export const GCC_RECORD = '.opt-record.json.gz';

const stemOf = (path: string): string => path.slice(0, path.length - extname(path).length);

/** GCC cannot be told where to put its record. From version 11 on it names it after the object, before that after the source. */
export function findGccRecord(file: string, output: string): string | undefined {
  const stems = [stemOf(output) + extname(file), join(dirname(output), basename(file))];
  return stems.map((stem) => stem + GCC_RECORD).find((path) => existsSync(path));
}

/** Moves a record, and gives its files the user's paths: GCC applies no prefix map to it. */
export async function moveGccRecord(
  from: string,
  to: string,
  copy: string | null,
  { allPasses }: Recording,
): Promise<void> {
  if (allPasses && !copy) copyFileSync(from, to);
  else
    await pipeline(
      createReadStream(from),
      createGunzip({ chunkSize: 1 << 18 }),
      (json) => rewriteGccJson(json, allPasses, (record) => (copy ? record.replaceAll(copy, '') : record)),
      createGzip({ level: 1 }),
      createWriteStream(to),
    );
  rmSync(from);
}

/** GCC finds a profile by the object's name. This is the one that it would find for the user's own compile. */
export function findGccProfile({ flags, output }: CompileCommand, directory: string): string | null {
  const folder = lastValue(flags, /^-fprofile-(?:use|dir)=(.*)/);
  const name = `${resolve(directory, stemOf(output))}.gcda`;
  const inFolder = [
    name.replaceAll('/', '#'),
    `${directory}/${stemOf(output)}.gcda`.replaceAll('/', '#').replaceAll('#..', '#^'),
    name,
    `${stemOf(output)}.gcda`,
  ];
  const places = folder
    ? [resolve(directory, folder), ...inFolder.map((each) => join(resolve(directory, folder), each))]
    : [name];
  return places.find((path) => path.endsWith('.gcda') && realFile(path)) ?? null;
}

/** Puts a profile where GCC looks for that of `output`, and returns the flags with which it looks there. */
export function placeGccProfile(profile: string, output: string, flags: readonly string[]): string[] {
  copyFileSync(profile, `${stemOf(output)}.gcda`);
  return flags
    .filter((flag) => !flag.startsWith('-fprofile-dir='))
    .map((flag) => flag.replace(/^(-fprofile-use)=.*/, '$1'));
}
