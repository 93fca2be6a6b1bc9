import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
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
export function moveGccRecord(from: string, to: string, copy: string | null): void {
  if (copy) {
    const [text, prefix] = [gunzipSync(readFileSync(from)), Buffer.from(copy)];
    let [read, written] = [0, 0];
    for (let at = text.indexOf(prefix); at >= 0; at = text.indexOf(prefix, read)) {
      written += text.copy(text, written, read, at);
      read = at + prefix.length;
    }
    written += text.copy(text, written, read);
    writeFileSync(to, gzipSync(text.subarray(0, written), { level: 1 }));
  } else copyFileSync(from, to);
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
