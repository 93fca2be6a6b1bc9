// The shipped compile keeps the user's legacy symbols, since their order changes the code. The second has v0 symbols,
// which carry type arguments. Debug information calls a function the same in both, and that pairs them.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Disassembly } from '../../formats/binary/disassembly.ts';
import type { StringId } from '../../model/ids.ts';
import { append } from '../../model/multimap.ts';
import { StringTable } from '../../model/string-table.ts';
import { readInLines } from '../../system/read-in-lines.ts';

const SUBPROGRAM = /!DISubprogram\(name: "([^"]*)", linkageName: "(_R\w+)", scope: !\d+, file: !(\d+), line: (\d+)/g;
const FILE = /^!(\d+) = !DIFile\(filename: "([^"]*)"/gm;
const LEGACY = /^(_ZN.*)17h[\da-f]{16}E$/;

/** IR spells all but printable ASCII as `\XX`. */
const unescaped = (text: string): string =>
  text.includes('\\')
    ? Buffer.from(
        text.replace(/\\([\dA-F]{2})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
        'latin1',
      ).toString()
    : text;

/** `name` has the type arguments, as in `sum<u32>`. Only the end of the path is spelled alike everywhere. */
const keyOf = (name: string, path: string, line: number | string): string =>
  `${path.split('/').slice(-2).join('/')}:${line} ${name}`;

/** Lists the functions of the second compile's IR, less those that one macro made under one name. */
export async function writeSymbolTable(irFile: string, tableFile: string): Promise<void> {
  const files = new Map<string, string>();
  const subprograms: string[][] = [];
  for await (const lines of readInLines(irFile)) {
    for (const [, id, path] of lines.matchAll(FILE)) files.set(id, unescaped(path));
    for (const found of lines.matchAll(SUBPROGRAM)) subprograms.push(found.slice(1));
  }
  const symbols = new Map<string, string>();
  for (const [name, symbol, file, line] of subprograms) {
    const key = keyOf(unescaped(name), files.get(file) ?? '', line);
    symbols.set(key, (symbols.get(key) ?? symbol) === symbol ? symbol : '');
  }
  writeFileSync(tableFile, JSON.stringify([...symbols].filter(([, symbol]) => symbol)));
}

/** Each legacy symbol of a binary with the v0 symbol of the same function, where `tableFiles` leave no doubt. */
export function pairSymbols({ strings, tables }: Disassembly, tableFiles: readonly string[]): [string, string][] {
  const second = new Map<string, string>(tableFiles.flatMap((file) => JSON.parse(readFileSync(file, 'utf8'))));
  const table = new StringTable(strings);
  const text = (id: number): string => table.text(id as StringId);
  const { name, sourceName, file, line } = tables.subprograms;
  const shipped = new Map<string, string[]>();
  for (let i = 1; i < name.length; i++) {
    if (LEGACY.test(text(name[i]))) append(shipped, keyOf(text(sourceName[i]), text(file[i]), line[i]), text(name[i]));
  }
  const pairs = new Map<string, string>();
  for (const [key, symbols] of shipped) {
    const paired = second.get(key);
    // Several crates can each have a copy of one instance, under hashes of their own.
    const isOneItem = new Set(symbols.map((symbol) => LEGACY.exec(symbol)?.[1])).size === 1;
    if (paired && isOneItem) for (const symbol of symbols) pairs.set(symbol, paired);
  }
  // LTO adds a suffix to a local symbol.
  for (const symbol of Array.from([...tables.functions.name, ...tables.aliases.name], text)) {
    const paired = pairs.get(symbol.replace(/(?<=E)\..*$/, ''));
    if (paired) pairs.set(symbol, paired);
  }
  return [...pairs];
}
