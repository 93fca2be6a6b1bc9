import {
  type ArgumentId,
  type ArgumentListId,
  type HotnessId,
  type LocationId,
  NO_ARGUMENTS,
  NO_HOTNESS,
  NO_LOCATION,
  type StringId,
  type TypeId,
} from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import { BATCH_BYTES, type Emit, type Loss, type RemarkWriter } from '../writer.ts';
import { quoteKey, quoteValue } from './quote.ts';
import { BLOCK_INDENT } from './scalar.ts';
import { TAG_OF_KIND } from './tags.ts';

const KEY_WIDTH = 16;
const WRAP_COLUMN = 70;

const padding = (key: string): string => ' '.repeat(Math.max(1, KEY_WIDTH - key.length));
const field = (key: string, value: string): string => `${key}:${padding(key)}${value}\n`;

/** LLVM's block would drop a return before a newline, and all after a NUL. Such a value is quoted, and so kept. */
const isBlock = (value: string): boolean =>
  value.indexOf('\n') !== value.lastIndexOf('\n') && !value.includes('\r\n') && !value.includes('\0');

/** Writes YAML as LLVM 22 does, byte for byte. Texts here are Latin-1, one character for each byte. */
export class YamlWriter implements RemarkWriter {
  private readonly batch = Buffer.allocUnsafeSlow(BATCH_BYTES);
  private filled = 0;
  private readonly onInvalid = (): void => this.lose('invalid-utf8');
  private readonly scalar = memo((id: StringId) => quoteValue(this.raw(id), this.onInvalid));
  private readonly head = memo((type: TypeId) => this.headOf(type));
  private readonly functionLine = memo((symbol: StringId) => field('Function', this.scalar(symbol)));
  private readonly locationLines: string[] = [''];
  private readonly argumentLines: string[] = [];

  constructor(
    private readonly pools: Pools,
    private readonly emit: Emit,
    private readonly lose: (loss: Loss) => void,
  ) {}

  add(
    type: TypeId,
    symbol: StringId,
    location: LocationId,
    args: ArgumentListId,
    hotness: HotnessId,
    inlining: ArgumentListId,
  ): void {
    const { pools, locationLines, argumentLines } = this;
    locationLines[location] ??= this.locationOf(location, '');
    let text = this.head(type) + locationLines[location] + this.functionLine(symbol);
    if (hotness !== NO_HOTNESS) text += field('Hotness', String(pools.exactHotness(hotness)));
    if (pools.changeOf(type)) text += field('Added', String(pools.changeOf(type) === 'added'));
    if (inlining !== NO_ARGUMENTS) this.lose('inlining');
    if (args !== NO_ARGUMENTS) text += 'Args:\n';
    const { items, offsets } = pools.argumentLists;
    for (let at = offsets[args]; at < offsets[args + 1]; at++) {
      argumentLines[items[at]] ??= this.argumentOf(items[at] as ArgumentId);
      text += argumentLines[items[at]];
    }
    this.write(`${text}...\n`);
  }

  flush(): void {
    this.emit(this.batch.subarray(0, this.filled));
    this.filled = 0;
  }

  private write(text: string): void {
    if (this.filled + text.length > BATCH_BYTES) this.flush();
    if (text.length > BATCH_BYTES) this.emit(Buffer.from(text, 'latin1'));
    else this.filled += this.batch.write(text, this.filled, 'latin1');
  }

  private raw(id: StringId): string {
    return Buffer.from(this.pools.strings.view(id)).toString('latin1');
  }

  private headOf(type: TypeId): string {
    const { pools } = this;
    const [pass, name] = [this.scalar(pools.passOf(type)), this.scalar(pools.nameOf(type))];
    return flat(`--- !${TAG_OF_KIND[pools.kindOf(type)]}\n${field('Pass', pass)}${field('Name', name)}`);
  }

  private locationOf(location: LocationId, indent: string): string {
    if (location === NO_LOCATION) return '';
    const { pools } = this;
    const opening = `${indent}DebugLoc:${padding('DebugLoc')}{ `;
    let finished = '';
    let line = `${opening}File: ${this.scalar(pools.recordedName(pools.fileAt(location)))}`;
    for (const item of [`Line: ${pools.lineAt(location)}`, `Column: ${pools.columnAt(location)}`]) {
      line += ', ';
      if (line.length > WRAP_COLUMN) [finished, line] = [`${finished}${line}\n`, ' '.repeat(opening.length)];
      line += item;
    }
    return flat(`${finished}${line} }\n`);
  }

  private argumentOf(argument: ArgumentId): string {
    const { pools } = this;
    const key = this.raw(pools.argumentKey(argument));
    const value = pools.argumentValue(argument);
    const raw = this.raw(value);
    const text = isBlock(raw) ? this.blockOf(raw) : this.scalar(value);
    const location = this.locationOf(pools.argumentLocation(argument), '    ');
    return flat(`  - ${quoteKey(key, this.onInvalid)}:${padding(key)}${text}\n${location}`);
  }

  private blockOf(value: string): string {
    if (value.endsWith('\n')) this.lose('final-newline');
    return ` |\n${value.replace(/\n$/, '')}`.replaceAll('\n', `\n${BLOCK_INDENT}`);
  }
}

/** A copy in one piece: V8 keeps a joined string as a tree, which it would walk for every remark. */
const flat = (text: string): string => Buffer.from(text, 'latin1').toString('latin1');
