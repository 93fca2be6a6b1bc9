import {
  type ArgumentId,
  type ArgumentListId,
  type HotnessId,
  type LocationId,
  NO_HOTNESS,
  NO_LOCATION,
  type StringId,
  type TypeId,
} from '../../model/ids.ts';
import { IntList } from '../../model/int-list.ts';
import { memo } from '../../model/memo.ts';
import type { Kind } from '../../model/remark.ts';
import type { ChunkReader, RemarkSink } from '../sink.ts';
import { type GccLocation, type GccPass, type GccRecord, messageParts, parseItem } from './record.ts';
import { JsonSplitter } from './splitter.ts';

export const isGccJson = (head: Buffer): boolean =>
  /^(\xEF\xBB\xBF)?\s*\[\s*\{\s*"(format|generator)"/.test(head.toString('latin1'));

/** Counts of any other quality are estimates on an arbitrary scale. */
const MEASURED = ['precise', 'adjusted', 'afdo'];
const UNKNOWN = '<unknown>';
const FIELDS = 6;

function kindOf({ kind }: GccRecord, isNested: boolean): Kind {
  if (kind === 'success') return 'passed';
  // A failure inside a scope is one attempt among several: loops that get vectorized have them too.
  return kind === 'failure' && !isNested ? 'missed' : 'analysis';
}

/** Reads GCC's optimization records as remarks; docs/formats.md has the mapping. */
export class GccReader implements ChunkReader {
  private readonly splitter: JsonSplitter;
  private readonly passNames = new Map<string, string>();
  /** The inliner's records name their function only by its declaration. Later ones tell its linkage name. */
  private readonly symbols = new Map<StringId, StringId>();
  /** The remarks' fields, which wait for those names. */
  private readonly waiting = new IntList();
  private readonly string: (text: string) => StringId;

  constructor(private readonly sink: RemarkSink) {
    this.string = memo((text: string) => sink.pools.strings.intern(text));
    const damage = (offset: number, reason: string): void => sink.damage({ line: null, offset, reason });
    this.splitter = new JsonSplitter({
      damage,
      item: (list, text, offset) => {
        try {
          if (list === 1) this.addPass(parseItem(text));
          else this.addRecord(parseItem(text), false);
        } catch (error) {
          if (!(error instanceof SyntaxError || error instanceof TypeError || error instanceof RangeError)) throw error;
          damage(offset, 'not a GCC optimization record');
        }
      },
    });
  }

  push(chunk: Uint8Array): void {
    this.splitter.push(chunk);
  }

  end(): void {
    this.splitter.end();
    const { values, length } = this.waiting;
    for (let at = 0; at < length; at += FIELDS) {
      const symbol = values[at + 1] as StringId;
      this.sink.add(
        values[at] as TypeId,
        this.symbols.get(symbol) ?? symbol,
        values[at + 2] as LocationId,
        values[at + 3] as ArgumentListId,
        values[at + 4] as HotnessId,
        values[at + 5] as ArgumentListId,
      );
    }
  }

  private addPass({ id, name, children = [] }: GccPass): void {
    this.passNames.set(id, name.replace(/^\*/, ''));
    for (const child of children) this.addPass(child);
  }

  private addRecord(record: GccRecord, isNested: boolean): void {
    if (record.kind === 'scope') {
      for (const child of record.children ?? []) this.addRecord(child, true);
      return;
    }
    const { pools } = this.sink;
    const { count, inlining_chain: chain = [] } = record;
    const kind = kindOf(record, isNested);
    const parts = messageParts(record.message, kind !== 'analysis');
    // Such a record only marks that a problem was noted; the problem's text comes in a later one.
    if (parts.length === 0) return;
    const pass = this.string(this.passNames.get(record.pass ?? '') ?? UNKNOWN);
    const fields = [
      pools.internType(kind, pass, this.string(record.impl_location?.function ?? UNKNOWN)),
      this.functionOf(record),
      this.location(record.location),
      this.list(parts.map(({ key, value, location }) => this.argument(key, value, location))),
      count && MEASURED.includes(count.quality) ? pools.internHotness(BigInt(count.value)) : NO_HOTNESS,
      this.list(chain.slice(1).map(({ fndecl, site }) => this.argument('Caller', fndecl, site))),
    ];
    for (const field of fields) this.waiting.push(field);
  }

  private functionOf(record: GccRecord): StringId {
    const declaration = record.inlining_chain?.at(-1)?.fndecl;
    if (record.function === undefined) return this.string(declaration ?? UNKNOWN);
    // An asterisk marks a name that was set with `asm`.
    const symbol = this.string(record.function.replace(/^\*/, ''));
    // A C function's declaration is its name, and must not lead to a clone such as f.part.0.
    if (declaration?.includes('(') && !this.symbols.has(this.string(declaration))) {
      this.symbols.set(this.string(declaration), this.string(record.function.replace(/^\*|\..*/g, '')));
    }
    return symbol;
  }

  private location(location: GccLocation | undefined): LocationId {
    if (!location) return NO_LOCATION;
    return this.sink.pools.internLocation(
      this.sink.resolveFile(this.string(location.file)),
      location.line,
      location.column,
    );
  }

  private argument(key: string, value: string, location: GccLocation | undefined): ArgumentId {
    return this.sink.pools.internArgument(this.string(key), this.string(value), this.location(location));
  }

  private list(args: ArgumentId[]): ArgumentListId {
    return this.sink.pools.internArgumentList(Int32Array.from(args), args.length);
  }
}
