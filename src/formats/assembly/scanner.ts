import { append } from '../../model/multimap.ts';
import { DebugSection } from './debug-section.ts';
import { type Directive, directiveOf, sectionKind } from './directives.ts';
import { FunctionTracker } from './function-tracker.ts';
import type { Label } from './labels.ts';
import type { JumpTable, Listing } from './listing.ts';
import { isDigit, isSymbolByte, lineEnd, numberAt, skipBlanks, tokenEnd } from './tokens.ts';

const [DOT, COLON, EQUALS, HASH, SLASH, SEMICOLON, COMMA, OPEN, L] = [...'.:=#/;,(L'].map((c) => c.charCodeAt(0));
const MARKER = Buffer.from('LLVM-MCA-');
const GOT = Buffer.from('@GOTPCREL');

export function scan(listing: Listing): void {
  const { bytes } = listing;
  const scanner = new Scanner(listing);
  for (let at = 0; at < bytes.length; ) {
    const end = lineEnd(bytes, at);
    scanner.line(skipBlanks(bytes, at), end);
    at = end + 1;
  }
}

/** Looks only at a line's first word, unless that says there is more to learn. */
class Scanner {
  private readonly bytes: Buffer;
  private readonly functions: FunctionTracker;
  /** By the first word of a line. */
  private readonly directives = new Map<Label, Directive>();
  private section: DebugSection | 'code' | 'ignored' = 'code';
  private lastLabel = 0 as Label;
  private table: JumpTable | null = null;
  private nextStatement = -1;
  private nextMarker = -1;
  private nextGotRead: number;
  /** The next semicolon, which inline assembly puts between statements. For Apple's AArch64 it starts a comment. */
  private nextSeparator: number;

  constructor(readonly listing: Listing) {
    this.bytes = listing.bytes;
    this.functions = new FunctionTracker(listing);
    this.nextGotRead = this.bytes.indexOf(GOT) >>> 0;
    this.nextSeparator = listing.isMachO && listing.dialect === 'aarch64' ? Infinity : -1;
  }

  line(start: number, end: number): void {
    for (let at = start; at >= 0; at = this.nextStatement) {
      this.nextStatement = -1;
      this.statement(at, end);
    }
  }

  private statement(from: number, end: number): void {
    const { bytes } = this;
    let start = from;
    let wordEnd = tokenEnd(bytes, start);
    for (; wordEnd > start && bytes[wordEnd] === COLON; wordEnd = tokenEnd(bytes, start)) {
      this.label(start, wordEnd);
      start = skipBlanks(bytes, wordEnd + 1);
    }
    const first = bytes[start];
    if (wordEnd === start) {
      if (this.section !== 'code') return;
      if (first === HASH || first === SLASH || first === SEMICOLON) this.comment(start, end);
      // An encoding hint, such as {vex}.
      else if (first === 123) this.instruction(start, start, end);
      return;
    }
    const operand = skipBlanks(bytes, wordEnd);
    if (bytes[operand] === EQUALS) this.equate(start, operand);
    else if (first === DOT) this.directive(this.listing.labels.at(start, wordEnd), operand, end);
    else if (this.section === 'code') this.instruction(start, wordEnd, end);
  }

  private label(start: number, end: number): void {
    const { bytes, listing, section } = this;
    if (section === 'ignored') return;
    const label = listing.labels.at(start, end);
    const count = listing.offsets.length;
    listing.labels.define(label, section === 'code' ? count + 1 : section.length);
    if (section !== 'code') return;
    this.lastLabel = label;
    this.table = null;
    const name = bytes[start] === DOT ? start + 1 : start;
    const isLocal = name > start || isDigit(bytes[name]) || (listing.isMachO && (bytes[name] | 32) === (L | 32));
    if (!isLocal) this.functions.symbol(label);
    else if (isDigit(bytes[start])) append(listing.numberedLabels, listing.labels.name(label), count);
  }

  private comment(start: number, end: number): void {
    const { listing } = this;
    if (this.nextMarker < start) this.nextMarker = this.bytes.indexOf(MARKER, start) >>> 0;
    const marker =
      this.nextMarker < end && /^[#/;\s]+LLVM-MCA-(BEGIN|END)\b(.*)/.exec(this.bytes.toString('utf8', start, end));
    if (marker) {
      listing.markers.push({
        isBegin: marker[1] === 'BEGIN',
        name: marker[2].trim(),
        instruction: listing.offsets.length,
        position: listing.positions.length - 3,
        function: listing.functions.length - (this.functions.current ? 1 : 0),
      });
    }
  }

  private instruction(start: number, wordEnd: number, lineEnd: number): void {
    const { listing, bytes } = this;
    if (this.nextSeparator < start) this.nextSeparator = bytes.indexOf(SEMICOLON, start) >>> 0;
    const isShared =
      this.nextSeparator < lineEnd && !/["]|# |\/\//.test(bytes.toString('latin1', start, this.nextSeparator));
    const end = isShared ? this.nextSeparator : lineEnd;
    const instruction = listing.code.add(bytes, start, end);
    if (instruction < listing.code.length) {
      const code = this.functions.around(instruction);
      code.end++;
      listing.offsets.push(start);
      listing.positionOf.push(listing.positions.length - 3);
      const flow = listing.code.flow(instruction);
      if (this.nextGotRead < end) {
        if (this.nextGotRead > start && flow === 'next') listing.gotReads.push(instruction);
        this.nextGotRead = bytes.indexOf(GOT, end) >>> 0;
      }
      if (flow === 'call' || flow === 'jump' || flow === 'branch')
        code.transfers.push({ instruction, flow, label: this.target(wordEnd, end) });
    }
    if (isShared) this.nextStatement = skipBlanks(bytes, end + 1);
  }

  /** The last operand, where all are plain words: AArch64 has a register and a bit number before a branch's label. */
  private target(from: number, end: number): Label | null {
    const { bytes } = this;
    for (let start = skipBlanks(bytes, from); start < end; ) {
      const stop = tokenEnd(bytes, bytes[start] === HASH ? start + 1 : start);
      const after = skipBlanks(bytes, stop);
      if (bytes[after] !== COMMA) {
        return stop === start || isSymbolByte(bytes[after]) ? null : this.listing.labels.at(start, stop);
      }
      start = skipBlanks(bytes, after + 1);
    }
    return null;
  }

  /** `separator` is the comma or equals sign after the name. */
  private equate(name: number, separator: number): void {
    const { bytes, listing } = this;
    const label = listing.labels.at(name, tokenEnd(bytes, name));
    const value = skipBlanks(bytes, separator + 1);
    listing.labels.equate(label, value);
    if (bytes[name] !== L) listing.aliases.push([label, listing.labels.at(value, tokenEnd(bytes, value))]);
  }

  private directive(word: Label, operand: number, end: number): void {
    const { bytes, listing, section } = this;
    let directive = this.directives.get(word);
    if (directive === undefined) {
      directive = directiveOf(listing.labels.name(word));
      this.directives.set(word, directive);
    }
    if (directive === 'other') return;
    if (directive === 'section') this.enterSection(bytes.toString('latin1', operand, end));
    else if (directive === 'set') this.equate(operand, skipBlanks(bytes, tokenEnd(bytes, operand)));
    else if (directive === 'file') this.file(operand, end);
    else if (section === 'code') this.codeDirective(directive, operand);
    else if (section === 'ignored') return;
    else if (typeof directive === 'number') section.addInteger(operand, directive);
    else if (directive === 'uleb' || directive === 'sleb') section.addLeb(operand, directive === 'sleb');
    else if (directive === 'ascii' || directive === 'asciz') section.addText(operand, directive === 'asciz');
  }

  private codeDirective(directive: Directive, operand: number): void {
    const { bytes, listing } = this;
    if (directive === 'loc') {
      for (let field = 0, at = operand; field < 3; field++) {
        listing.positions.push(isDigit(bytes[at]) ? numberAt(bytes, at) : 0);
        while (isDigit(bytes[at])) at++;
        at = skipBlanks(bytes, at);
      }
    } else if (directive === 'frame-start' || directive === 'frame-end')
      this.functions.isInFrame = directive === 'frame-start';
    else if (directive === 'declare') this.functions.declared.add(listing.labels.at(operand, tokenEnd(bytes, operand)));
    else if (directive === 'size') this.functions.hasEnded = true;
    else if (typeof directive === 'number') this.tableEntry(bytes[operand] === OPEN ? operand + 1 : operand);
  }

  private tableEntry(operand: number): void {
    const { bytes, listing } = this;
    if (bytes[bytes[operand] === DOT ? operand + 1 : operand] !== L) return;
    if (!this.table) {
      this.table = { label: this.lastLabel, position: listing.offsets.length, targets: [] };
      listing.tables.push(this.table);
    }
    this.table.targets.push(listing.labels.at(operand, tokenEnd(bytes, operand)));
  }

  private file(operand: number, end: number): void {
    if (!isDigit(this.bytes[operand])) return;
    const texts = /^\d+\s+("(?:[^"\\]|\\.)*")(?:\s+("(?:[^"\\]|\\.)*"))?/.exec(
      this.bytes.toString('latin1', operand, end),
    );
    if (texts) this.listing.files.set(numberAt(this.bytes, operand), texts.slice(1).filter(Boolean));
  }

  private enterSection(name: string): void {
    const { listing } = this;
    const kind = sectionKind(name);
    if (kind === 'code' || kind === 'ignored') this.section = kind;
    else {
      this.section = listing.sections.get(kind) ?? new DebugSection(this.bytes, listing.labels);
      listing.sections.set(kind, this.section);
    }
  }
}
