import { existsSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { memo } from '../../model/memo.ts';
import { pathWithin } from '../../system/paths.ts';
import { readInLines } from '../../system/read-in-lines.ts';
import { writeWhole } from '../../system/replace-file.ts';
import { type CompiledUnit, digestOf } from '../capture/unit-cache.ts';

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

/** Functions that were merged into an identical one have no lines, but rustc counts them among its own items. */
function ownItems({ folder, unit }: CompiledUnit): Set<string> {
  const items: { name: string }[] = JSON.parse((unit.mono && readFileSync(join(folder, unit.mono), 'utf8')) || '[]');
  return new Set(
    items
      .filter(({ name }) => !/^(std::|core::|alloc::|<)/.test(name))
      .map(({ name }) => basename(name.replaceAll('::', '/'))),
  );
}

/** The libraries' public functions, as `name (file:line)`, of which no crate of this build holds a single instruction. */
export async function uncompiledFunctions(
  crates: readonly CompiledUnit[],
  root: string,
  workFolder: string,
): Promise<string[]> {
  const file = join(workFolder, 'uncompiled.json');
  const key = digestOf(crates.map(({ digest, inputs }) => [digest, inputs]));
  const saved = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : null;
  if (saved?.key === key) return saved.names;

  const candidates = crates.filter(isLibrary).flatMap((crate) => {
    const compiled = ownItems(crate);
    const paths = Object.keys(crate.inputs).filter((path) => path.endsWith('.rs') && existsSync(path));
    return paths.flatMap((path) =>
      publicFunctions(readFileSync(path, 'utf8'))
        .filter(({ name }) => !compiled.has(name))
        .map((found) => ({ ...found, path: resolve(path) })),
    );
  });
  const lines = new Set<string>();
  if (candidates.length > 0) for (const crate of crates) await addLinesWithCode(crate, lines);
  const uncompiled = candidates
    .filter(({ path, firstLine, lastLine }) => {
      for (let line = firstLine; line <= lastLine; line++) if (lines.has(`${path}:${line}`)) return false;
      return true;
    })
    .map(({ name, path, firstLine }) => `${name} (${pathWithin(root, path) ?? path}:${firstLine})`);
  const names = [...new Set(uncompiled)];
  await writeWhole(file, JSON.stringify({ key, names }));
  return names;
}
