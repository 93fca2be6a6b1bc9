import { existsSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { symbolPath } from '../../analysis/symbols/symbol-path.ts';
import type { Disassembly } from '../../formats/binary/disassembly.ts';
import type { StringId } from '../../model/ids.ts';
import { memo, memoById } from '../../model/memo.ts';
import { StringTable } from '../../model/string-table.ts';
import { pathWithin } from '../../system/paths.ts';
import { readInLines } from '../../system/read-in-lines.ts';
import { writeWhole } from '../../system/replace-file.ts';
import { type CompiledUnit, digestOf } from '../capture/unit-cache.ts';
import type { StoredCode } from '../project.ts';

export interface PublicFunction {
  name: string;
  firstLine: number;
  lastLine: number;
}

const SIGNATURE = /^\s*(?:#\[.*?\]\s*)*pub\s+(?:(?:const|async|unsafe|extern(?:\s+"[^"]*")?)\s+)*fn\s+(\w+)/;

/** The `pub fn`s of a file that have a body and are under no `#[cfg]`. */
export function publicFunctions(text: string): PublicFunction[] {
  // Comments and literals can hold brackets, so only their line breaks are kept.
  const code = text.replace(
    /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.)'/g,
    (skipped) => (skipped.startsWith('/') ? skipped.replace(/[^\n]/g, '') : `"${skipped.replace(/[^\n]/g, '')}"`),
  );
  const lines = code.split('\n');
  const found: PublicFunction[] = [];
  for (let line = 0; line < lines.length; line++) {
    const name = SIGNATURE.exec(lines[line])?.[1];
    const isConditional = /^\s*(#\[cfg\(|macro_rules!)/.test(lines[line]);
    if (!name && !isConditional) continue;
    const { last, hasBody } = itemEnd(lines, line);
    if (name && hasBody && !isConditional) found.push({ name, firstLine: line + 1, lastLine: last + 1 });
    line = last;
  }
  return found;
}

function itemEnd(lines: string[], first: number): { last: number; hasBody: boolean } {
  let depth = 0;
  for (let last = first; last < lines.length; last++) {
    for (const [mark] of lines[last].matchAll(/[[\](){};]/g)) {
      depth += '[({'.includes(mark) ? 1 : mark === ';' ? 0 : -1;
      if (depth <= 0 && (mark === '}' || mark === ';')) return { last, hasBody: mark === '}' };
    }
  }
  return { last: lines.length - 1, hasBody: false };
}

/** Adds `path:line` for each line outside the standard library that the assembly's comments name, inlined or not. */
async function addLinesWithCode({ folder, unit }: CompiledUnit, lines: Set<string>): Promise<void> {
  const pathOf = memo((name: string) => resolve(unit.directory, name));
  for await (const text of readInLines(join(folder, unit.assembly ?? ''))) {
    for (const [, name, line] of text.matchAll(/[#/;[] (?!library\/)([^\n[]+?\.rs):(\d+)/g)) {
      lines.add(`${pathOf(name)}:${line}`);
    }
  }
}

export const isLibrary = ({ unit }: CompiledUnit): boolean => /--crate-type[ =]r?lib\b/.test(unit.flags.join(' '));

/** The last names of the functions that rustc made code for, even if it then merged them into an identical one. */
function ownItems({ folder, unit }: CompiledUnit): string[] {
  const items: { name: string }[] = JSON.parse((unit.mono && readFileSync(join(folder, unit.mono), 'utf8')) || '[]');
  return items
    .filter(({ name }) => !/^(std::|core::|alloc::|<)/.test(name))
    .map(({ name }) => basename(name.replaceAll('::', '/')));
}

/** The lines of these files that have code in a binary, inlined or not, and the last names of its merged functions. */
function addFromBinary(
  { strings, tables }: Disassembly,
  paths: Set<string>,
  lines: Set<string>,
  merged: Set<string>,
): void {
  const table = new StringTable(strings);
  const pathOf = memo((file: number) => resolve(table.text(file as StringId)));
  const isWanted = memoById((file: number) => paths.has(pathOf(file)));
  for (const { file, line } of [tables.instructions, tables.scopes]) {
    for (let i = 0; i < file.length; i++) if (isWanted(file[i])) lines.add(`${pathOf(file[i])}:${line[i]}`);
  }
  for (const name of [
    ...tables.aliases.name,
    ...Array.from(tables.aliases.function, (i) => tables.functions.name[i]),
  ]) {
    merged.add(symbolPath(table.text(name as StringId)).at(-1) ?? '');
  }
}

/** The libraries' public functions, as `name (file:line)`, of which the build holds not a single instruction. */
export async function uncompiledFunctions(
  crates: readonly CompiledUnit[],
  code: readonly StoredCode[],
  root: string,
  workFolder: string,
): Promise<string[]> {
  const file = join(workFolder, 'uncompiled.json');
  const key = digestOf(
    crates.map(({ digest, inputs }) => [digest, inputs]),
    code.map(({ name }) => name),
  );
  const saved = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : null;
  if (saved?.key === key) return saved.names;

  const inputs = crates.filter(isLibrary).flatMap((crate) => Object.keys(crate.inputs));
  const paths = new Set(inputs.filter((path) => path.endsWith('.rs') && existsSync(path)).map((path) => resolve(path)));
  const candidates = [...paths].flatMap((path) =>
    publicFunctions(readFileSync(path, 'utf8')).map((found) => ({ ...found, path })),
  );
  const [lines, merged] = [new Set<string>(), new Set<string>()];
  if (candidates.length > 0) {
    for (const { read } of code) addFromBinary(read(), paths, lines, merged);
    for (const crate of crates.filter((crate) => !code.some(({ units }) => units.includes(crate)))) {
      if (!crate.unit.assembly) return [];
      await addLinesWithCode(crate, lines);
      for (const name of ownItems(crate)) merged.add(name);
    }
  }
  const uncompiled = candidates
    .filter(({ name, path, firstLine, lastLine }) => {
      for (let line = firstLine; line <= lastLine; line++) if (lines.has(`${path}:${line}`)) return false;
      return !merged.has(name);
    })
    .map(({ name, path, firstLine }) => `${name} (${pathWithin(root, path) ?? path}:${firstLine})`);
  const names = [...new Set(uncompiled)];
  await writeWhole(file, JSON.stringify({ key, names }));
  return names;
}
