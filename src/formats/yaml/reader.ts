import {
  type HotnessId,
  type LocationId,
  NO_ARGUMENTS,
  NO_HOTNESS,
  NO_LOCATION,
  type StringId,
} from '../../model/ids.ts';
import { grown } from '../../model/int-list.ts';
import { memoPerObject } from '../../model/memo.ts';
import type { ChunkReader, RemarkSink } from '../sink.ts';
import { Role } from './entry.ts';
import { EntryCache, LENGTH, LINES, ROLE, SHAPE, SLACK, VALUE } from './entry-cache.ts';
import { readGeneralDocument } from './general.ts';

export const MAX_RECORD_BYTES = 128 << 20;

/** Every line that starts like this starts a document, so a file can be split there. */
export const DOCUMENT_START = '\n--- ';

const BUFFER_BYTES = 1 << 19;
const NEWLINE = 0x0a;
const REQUIRED = (1 << Role.Tag) | (1 << Role.Pass) | (1 << Role.Name) | (1 << Role.Function);
/** LLVM pads its keys and always closes a record. Its hand-written test files pad them too, but may close none. */
const LLVM_LAYOUT = /^\uFEFF?--- !\w+\r?\nPass: {12}/;
const CLOSED = /\n\.\.\.[ \t\r]*\n$/;
const CUT_SHORT = 'the record is cut short: no `...` line ends it';
const DOCUMENT_END =
  /\n\.\.\.[ \t\r]*\n|\n(?=(?:\xEF\xBB\xBF)?---\s)|(?=--- !\w+\r?\nPass: )(?<=[^\n])(?<!^\xEF\xBB\xBF)/;

const sharedCache = memoPerObject((sink: RemarkSink) => new EntryCache(sink));
/** The buffers of readers that have ended: fresh memory is slow to touch. */
const spareBuffers: Buffer[] = [];

/** Reads remark YAML. Records in LLVM's layout take the cached path; any other document goes to a YAML parser. */
export class YamlReader implements ChunkReader {
  /** How many lines have been read. */
  lines = 0;
  private readonly cache: EntryCache;
  /** Text that is not read yet, because its last record may go on. */
  private bytes: Buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);
  private view: DataView = new DataView(this.bytes.buffer);
  private filled = 0;
  private hasClosedRecords = false;
  private endsInMidLine = false;
  private readonly fields = new Int32Array(Role.Argument);
  private args: Int32Array = new Int32Array(64);

  /** With `stringTable`, values are indexes into it, as in yaml-strtab. */
  constructor(
    private readonly sink: RemarkSink,
    stringTable?: readonly StringId[],
  ) {
    this.cache = stringTable ? new EntryCache(sink, stringTable) : sharedCache(sink);
  }

  push(chunk: Uint8Array): void {
    const searchFrom = Math.max(0, this.filled - DOCUMENT_START.length);
    this.append(chunk);
    const lastStart = this.bytes.subarray(searchFrom, this.filled).lastIndexOf(DOCUMENT_START);
    if (lastStart >= 0) this.consume(searchFrom + lastStart + 1);
    else if (this.filled > MAX_RECORD_BYTES) this.dropOversized();
  }

  end(): void {
    this.endsInMidLine = this.filled > 0 && this.bytes[this.filled - 1] !== NEWLINE;
    if (this.endsInMidLine) this.append(Uint8Array.of(NEWLINE));
    this.consume(this.filled);
    if (this.bytes.length === BUFFER_BYTES) spareBuffers.push(this.bytes);
  }

  private append(chunk: Uint8Array): void {
    const needed = this.filled + chunk.length + SLACK;
    if (needed > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(needed * 2);
      this.bytes.copy(larger, 0, 0, this.filled);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    this.bytes.set(chunk, this.filled);
    this.filled += chunk.length;
    this.bytes.fill(0, this.filled, this.filled + SLACK);
  }

  /** Reads the documents before `end`, and keeps the rest for later. */
  private consume(end: number): void {
    this.cache.refresh();
    for (let at = 0; at < end; ) {
      const next = this.readRecord(at, end);
      at = next > at ? next : this.readOtherDocument(at, end);
    }
    this.discard(end);
  }

  /** Reads a record in LLVM's layout, or a blank line, and returns where it ends; `start` if neither is there. */
  private readRecord(start: number, end: number): number {
    const { bytes, view, cache, fields } = this;
    let seen = 0;
    let count = 0;
    let lines = 0;
    let shape = 0;
    let name = 0;
    let context = 0;
    for (let at = start; at < end; ) {
      const entry = cache.find(bytes, view, at, end, context);
      const cells = cache.cells;
      const role = cells[entry + ROLE];
      at += cells[entry + LENGTH];
      lines += cells[entry + LINES];
      // What follows a location is the function, which stays the same through remarks of many names.
      context = role === Role.Location ? 1 : (shape >> 4) ^ cells[entry + SHAPE] ^ name;
      shape = cells[entry + SHAPE];
      if (role === Role.Argument && seen & (1 << Role.Arguments)) {
        if (count === this.args.length) this.args = grown(this.args, count);
        this.args[count++] = cells[entry + VALUE];
      } else if (role < Role.Argument) {
        if (seen & (1 << role) || (seen === 0 && role !== Role.Tag)) break;
        seen |= 1 << role;
        fields[role] = cells[entry + VALUE];
        if (role === Role.Name) name = shape >> 8;
      } else if (seen === 0 ? role === Role.Blank || role === Role.End : role === Role.End) {
        if (seen !== 0 && (seen & REQUIRED) !== REQUIRED) break;
        if (seen !== 0) this.addRecord(seen, count);
        this.lines += lines;
        return at;
      } else if (role !== Role.Blank) break;
    }
    return start;
  }

  private addRecord(seen: number, argumentCount: number): void {
    const { fields, sink } = this;
    this.hasClosedRecords = true;
    const kind = fields[Role.Tag] + 1;
    const change = seen & (1 << Role.Added) ? fields[Role.Added] : 0;
    sink.add(
      sink.pools.internNumberedType(kind, fields[Role.Pass] as StringId, fields[Role.Name] as StringId, change),
      fields[Role.Function] as StringId,
      seen & (1 << Role.Location) ? (fields[Role.Location] as LocationId) : NO_LOCATION,
      sink.pools.internArgumentList(this.args, argumentCount),
      seen & (1 << Role.Hotness) ? (fields[Role.Hotness] as HotnessId) : NO_HOTNESS,
      NO_ARGUMENTS,
    );
  }

  private readOtherDocument(start: number, limit: number): number {
    const end = this.endOfDocument(start, limit);
    const document = this.bytes.toString('utf8', start, end);
    const isClosed = CLOSED.test(document);
    const isOpen = !isClosed && LLVM_LAYOUT.test(document);
    // The next record's start ends a record as well. At the file's end, only the earlier records tell what to expect.
    const isLast = end === this.filled;
    const isCut = isOpen && (!document.endsWith('\n') || (isLast && (this.hasClosedRecords || this.endsInMidLine)));
    this.hasClosedRecords ||= isClosed;
    const unread = isCut ? CUT_SHORT : readGeneralDocument(document, this.sink);
    const problem = unread && isOpen ? CUT_SHORT : unread;
    if (problem) this.sink.damage({ line: this.lines + 1, offset: null, reason: problem });
    this.countLines(start, end);
    return end;
  }

  /** Also stops where an intact record starts in mid-line, after a cut or overwritten one. */
  private endOfDocument(start: number, limit: number): number {
    // A window that doubles keeps the search linear, however far away the end is.
    for (let size = 1024; ; size *= 2) {
      const windowEnd = Math.min(start + size, limit);
      const match = DOCUMENT_END.exec(this.bytes.toString('latin1', start, windowEnd));
      if (match) return start + match.index + match[0].length;
      if (windowEnd === limit) return limit;
    }
  }

  private dropOversized(): void {
    const reason = `no record ends within ${MAX_RECORD_BYTES >> 20} MB, the limit for one record`;
    this.sink.damage({ line: this.lines + 1, offset: null, reason });
    const end = this.filled - DOCUMENT_START.length;
    this.countLines(0, end);
    this.discard(end);
  }

  private countLines(start: number, end: number): void {
    for (let at = start; at < end; at++) if (this.bytes[at] === NEWLINE) this.lines++;
  }

  private discard(end: number): void {
    this.bytes.copyWithin(0, end, this.filled + SLACK);
    this.filled -= end;
  }
}
