import type { Flow } from '../../model/machine-code.ts';
import { DebugSection } from './debug-section.ts';
import { type Directive, directiveOf, sectionKind } from './directives.ts';
import { FunctionTracker } from './function-tracker.ts';
import { flowOf } from './instruction-set.ts';
import type { Label } from './labels.ts';
import { type JumpTable, Listing } from './listing.ts';
import { isDigit, isSymbolByte, lineEnd, numberAt, skipBlanks, tokenEnd } from './tokens.ts';

const [DOT, COLON, EQUALS, HASH, SLASH, SEMICOLON, COMMA, OPEN, L, B] = [...'.:=#/;,(LB'].map((c) => c.charCodeAt(0));
const GOT = Buffer.from('@GOTPCREL');

export function scan(bytes: Buffer): Listing {
  const scanner = new Scanner(new Listing(bytes));
  for (let at = 0; at < bytes.length; ) {
    const end = lineEnd(bytes, at);
    scanner.statement(skipBlanks(bytes, at), end);
    at = end + 1;
  }
  return scanner.listing;
}

/** Looks only at a line's first word, unless that says there is more to learn. */
class Scanner {
  private readonly bytes: Buffer;
  private readonly functions: FunctionTracker;
  /** By the first word of a line. */
  private readonly directives = new Map<Label, Directive>();
  private readonly flows = new Map<Label, Flow>();
  private section: DebugSection | 'code' | 'ignored' = 'code';
  private lastLabel = 0 as Label;
  private table: JumpTable | null = null;
  private nextGotRead: number;

  constructor(readonly listing: Listing) {
    this.bytes = listing.bytes;
    this.functions = new FunctionTracker(listing);
    this.nextGotRead = this.bytes.indexOf(GOT) >>> 0;
  }

  statement(from: number, end: number): void {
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
      else if (first === 123) this.instruction(start, start, start, end);
      return;
    }
    const operand = skipBlanks(bytes, wordEnd);
    if (bytes[operand] === EQUALS) this.equate(start, operand);
    else if (first === DOT) this.directive(this.listing.labels.at(start, wordEnd), operand, end);
    else if (this.section === 'code') this.instruction(start, start, wordEnd, end);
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
    else if (bytes[name + 1] === B && bytes[name + 2] === B) {
      let number = name + 3;
      while (isDigit(bytes[number])) number++;
      // GCC's .LBB labels have one number, and mean something else.
      if (number < end) this.functions.startBlock(numberAt(bytes, number + 1), label);
    }
  }

  private comment(start: number, end: number): void {
    const { listing } = this;
    const text = this.bytes.toString('utf8', start, end);
    const marker = text.includes('LLVM-MCA-') && /^[#/;\s]+LLVM-MCA-(BEGIN|END)\b(.*)/.exec(text);
    if (marker) {
      listing.markers.push({
        isBegin: marker[1] === 'BEGIN',
        name: marker[2].trim(),
        instruction: listing.offsets.length,
        position: listing.positions.length - 3,
        function: listing.functions.length - (this.functions.current ? 1 : 0),
      });
    } else this.functions.note(text);
  }

  private instruction(start: number, word: number, wordEnd: number, end: number): void {
    const { listing, bytes } = this;
    const mnemonic = listing.labels.at(word, wordEnd);
    let flow = this.flows.get(mnemonic);
    if (flow === undefined) {
      flow = flowOf(listing.labels.name(mnemonic));
      this.flows.set(mnemonic, flow);
    }
    const next = flow === 'prefix' ? skipBlanks(bytes, wordEnd) : end;
    if (next < end && flowOf(bytes.toString('latin1', next, tokenEnd(bytes, next))) !== 'prefix') {
      this.instruction(start, next, tokenEnd(bytes, next), end);
      return;
    }
    const code = this.functions.forInstruction();
    const instruction = code.end++;
    listing.offsets.push(start);
    listing.positionOf.push(listing.positions.length - 3);
    if (this.nextGotRead < end) {
      if (this.nextGotRead > start && flow === 'next') code.gotReads.push(instruction);
      this.nextGotRead = bytes.indexOf(GOT, end) >>> 0;
    }
    if (flow !== 'next' && flow !== 'prefix')
      code.transfers.push({ instruction, flow, label: this.target(wordEnd, end) });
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
    listing.isMachO ||= name.startsWith('__TEXT,') || name.startsWith('macos,');
    const kind = sectionKind(name);
    if (kind === 'code' || kind === 'ignored') this.section = kind;
    else {
      this.section = listing.sections.get(kind) ?? new DebugSection(this.bytes, listing.labels);
      listing.sections.set(kind, this.section);
    }
  }
}
