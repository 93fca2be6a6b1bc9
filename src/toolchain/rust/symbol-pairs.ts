// The shipped compile keeps the user's legacy symbols, since their order changes the code. The second has v0 symbols,
// which carry type arguments. Debug information calls a function the same in both, and that pairs them.
import { readFileSync, writeFileSync } from 'node:fs';
import { demangle } from '../../binary/demangler.ts';
import type { Disassembly } from '../../formats/binary/disassembly.ts';
import type { StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { StringTable } from '../../model/string-table.ts';
import { readInLines } from '../../system/read-in-lines.ts';

const SUBPROGRAM = /!DISubprogram\(name: "([^"]*)", linkageName: "(_R\w+)", scope: !\d+, file: !(\d+), line: (\d+)/g;
const FILE = /^!(\d+) = !DIFile\(filename: "([^"]*)"/gm;
const LEGACY = /^(_ZN.*)17h[\da-f]{16}E$/;

const itemOf = (legacy: string): string | undefined => LEGACY.exec(legacy)?.[1];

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

/** Lists the functions of the second compile's IR. */
export async function writeSymbolTable(irFile: string, tableFile: string): Promise<void> {
  const files = new Map<string, string>();
  const subprograms: string[][] = [];
  for await (const lines of readInLines(irFile)) {
    for (const [, id, path] of lines.matchAll(FILE)) files.set(id, unescaped(path));
    for (const found of lines.matchAll(SUBPROGRAM)) subprograms.push(found.slice(1));
  }
  const keys = new Map(
    subprograms.map(([name, symbol, file, line]) => [symbol, keyOf(unescaped(name), files.get(file) ?? '', line)]),
  );
  writeFileSync(tableFile, JSON.stringify([...keys].map(([symbol, key]) => [key, symbol])));
}

const wordsOf = memo((symbol: string) => new Set(demangle(symbol).match(/[a-z_]\w*/gi)));

function lettersOnlyIn(words: ReadonlySet<string>, others: ReadonlySet<string>): number {
  let letters = 0;
  for (const word of words) if (!others.has(word)) letters += word.length;
  return letters;
}

/** The symbol whose name differs least from that of `symbol`; none if two names tie. */
function nearest(symbol: string, others: readonly string[]): string | undefined {
  if (others.length === 1) return others[0];
  const own = wordsOf(symbol);
  const distances = others.map((other) => lettersOnlyIn(own, wordsOf(other)) + lettersOnlyIn(wordsOf(other), own));
  const least = Math.min(...distances);
  const best = others.filter((_, i) => distances[i] === least);
  // Several crates can each have a copy of one instance, under symbols of their own.
  return new Set(best.map((other) => demangle(other))).size === 1 ? best.at(-1) : undefined;
}

/** Each legacy symbol of a binary with the v0 symbol of the same function, where `tableFiles` leave no doubt. */
export function pairSymbols({ strings, tables }: Disassembly, tableFiles: readonly string[]): [string, string][] {
  const second = new Map<string, string[]>();
  for (const file of tableFiles) {
    for (const [key, symbol] of JSON.parse(readFileSync(file, 'utf8'))) append(second, key, symbol);
  }
  const table = new StringTable(strings);
  const text = (id: number): string => table.text(id as StringId);
  const { name, sourceName, file, line } = tables.subprograms;
  const shipped = new Map<string, string[]>();
  for (let i = 1; i < name.length; i++) {
    if (LEGACY.test(text(name[i]))) append(shipped, keyOf(text(sourceName[i]), text(file[i]), line[i]), text(name[i]));
  }
  const pairs = new Map<string, string>();
  for (const [key, all] of shipped) {
    const symbols = [...new Set(all)];
    const candidates = second.get(key);
    if (!candidates) continue;
    // One line of a macro makes many functions of one name, such as `eq` for each number type. Their paths differ.
    for (const symbol of symbols) {
      const paired = nearest(symbol, candidates);
      const back = paired && nearest(paired, symbols);
      if (back && itemOf(back) === itemOf(symbol)) pairs.set(symbol, paired);
    }
  }
  // LTO adds a suffix to a local symbol.
  for (const symbol of Array.from([...tables.functions.name, ...tables.aliases.name], text)) {
    const paired = pairs.get(symbol.replace(/(?<=E)\..*$/, ''));
    if (paired) pairs.set(symbol, paired);
  }
  return [...pairs];
}
