import type { StringId } from '../../model/ids.ts';
import { memoPerObject } from '../../model/memo.ts';
import type { ChunkReader, RemarkSink } from '../sink.ts';
import { EntryDecoder } from './entry.ts';
import { readGeneralDocument } from './general.ts';
import { type RecordScanner, recordScanner, SLACK } from './record-scanner.ts';

export const MAX_RECORD_BYTES = 128 << 20;

/** Every line that starts like this starts a document, so a file can be split there. */
export const DOCUMENT_START = '\n--- ';

const BUFFER_BYTES = 1 << 21;
const NEWLINE = 0x0a;
/** LLVM pads its keys and always closes a record. Its hand-written test files pad them too, but may close none. */
const LLVM_LAYOUT = /^\uFEFF?--- !\w+\r?\nPass: {12}/;
const CLOSED = /\n\.\.\.[ \t\r]*\n$/;
const CUT_SHORT = 'the record is cut short: no `...` line ends it';
const DOCUMENT_END =
  /\n\.\.\.[ \t\r]*\n|\n(?=(?:\xEF\xBB\xBF)?---\s)|(?=--- !\w+\r?\nPass: )(?<=[^\n])(?<!^\xEF\xBB\xBF)/;

const sharedDecoder = memoPerObject((sink: RemarkSink) => new EntryDecoder(sink));
/** Those of readers that have ended. The next file of a build finds most of its entries there. */
const spareScanners: RecordScanner[] = [];

/** Reads remark YAML. Records in LLVM's layout take the cached path; any other document goes to a YAML parser. */
export class YamlReader implements ChunkReader {
  /** How many lines have been read. */
  lines = 0;
  private readonly decoder: EntryDecoder;
  private scanner: RecordScanner = spareScanners.pop() ?? recordScanner(BUFFER_BYTES);
  /** Text that is not read yet, because its last record may go on. */
  private bytes: Buffer = this.scanner.bytes;
  private filled = 0;
  private hasClosedRecords = false;
  private endsInMidLine = false;

  /** With `stringTable`, values are indexes into it, as in yaml-strtab. */
  constructor(
    private readonly sink: RemarkSink,
    stringTable?: readonly StringId[],
  ) {
    this.decoder = stringTable ? new EntryDecoder(sink, stringTable) : sharedDecoder(sink);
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
    this.release();
  }

  private release(): void {
    if (this.bytes.length === BUFFER_BYTES) spareScanners.push(this.scanner);
  }

  private append(chunk: Uint8Array): void {
    const needed = this.filled + chunk.length + SLACK;
    if (needed > this.bytes.length) {
      const larger = recordScanner(needed * 2);
      this.bytes.copy(larger.bytes, 0, 0, this.filled);
      this.release();
      this.scanner = larger;
      this.bytes = larger.bytes;
    }
    this.bytes.set(chunk, this.filled);
    this.filled += chunk.length;
    this.bytes.fill(0, this.filled, this.filled + SLACK);
  }

  /** Reads the documents before `end`, and keeps the rest for later. */
  private consume(end: number): void {
    const { scan, counts } = this.scanner;
    for (let at = 0; at < end; ) {
      at = scan(this.decoder, at, end);
      this.lines += counts.lines;
      this.hasClosedRecords ||= counts.records > 0;
      if (at < end) at = this.readOtherDocument(at, end);
    }
    this.discard(end);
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
