import { DECODERS, type Dialect } from '../../model/instructions/dialect.ts';
import { Instructions, Mnemonic } from '../../model/instructions/instructions.ts';
import type { Flow } from '../../model/instructions/opcode.ts';
import { grown, IntList } from '../../model/int-list.ts';
import { StringTable } from '../../model/string-table.ts';

const [SPACE, HASH, SLASH, SEMICOLON, LESS, QUOTE] = [...' #/;<"'].map((character) => character.charCodeAt(0));

/** These change what the instruction does, so they are part of its mnemonic. */
const KEPT_PREFIX = /^(lock|rep(n?[ez])?)$/;
/** These only pad it, or choose among its encodings. */
const DROPPED_PREFIX = /^(notrack|bnd|data16|addr32|rex(64|\.\w+)?|[cdes]s|x(acquire|release)|\{\w+\})$/;

export const isPrefix = (word: string): boolean => KEPT_PREFIX.test(word) || DROPPED_PREFIX.test(word);

/** Gathers the text of instructions into columns. */
export class InstructionList {
  private readonly words = new StringTable();
  /** By word: its index in `mnemonics`, or what kind of prefix it is. */
  private readonly meanings: (number | 'kept' | 'dropped')[] = [];
  private readonly mnemonics: Mnemonic[] = [];
  private readonly mnemonicIds = new IntList();
  private texts: Uint8Array = new Uint8Array(1 << 12);
  private readonly textStarts = new IntList();
  /** Where the next byte of text goes. It is past the last instruction's end while a prefix waits for its own. */
  private written = 0;

  constructor(private readonly dialect: Dialect) {
    this.textStarts.push(0);
  }

  get length(): number {
    return this.mnemonicIds.length;
  }

  flow(instruction: number): Flow {
    return this.mnemonics[this.mnemonicIds.at(instruction)].flow;
  }

  /** Text that holds only prefixes adds no instruction: they join the next one. */
  add(bytes: Uint8Array, from: number, end: number): void {
    if (this.written + end - from + 1 > this.texts.length)
      this.texts = grown(this.texts, this.written + end - from + 1);
    const start = this.textStarts.at(this.length);
    for (let at = from; ; ) {
      while (at < end && bytes[at] <= SPACE) at++;
      if (at === end || this.startsComment(bytes, at)) return;
      const word = this.written;
      while (at < end && bytes[at] > SPACE && bytes[at] !== SEMICOLON) this.texts[this.written++] = bytes[at++];
      if (bytes[at] === SEMICOLON) at++;
      const meaning = this.meaningOf(word);
      if (meaning === 'dropped') this.written = word;
      else if (meaning === 'kept') this.texts[this.written++] = SPACE;
      else {
        this.mnemonicIds.push(word === start ? meaning : (this.meaningOf(start) as number));
        this.copyOperands(bytes, at, end);
        this.textStarts.push(this.written);
        return;
      }
      if (at > end) return;
    }
  }

  /** Adds an earlier instruction's text again, without reading it. */
  repeat(instruction: number): void {
    const start = this.textStarts.at(instruction);
    const end = this.textStarts.at(instruction + 1);
    if (this.written + end - start > this.texts.length) this.texts = grown(this.texts, this.written + end - start);
    const { texts } = this;
    let { written } = this;
    for (let at = start; at < end; at++) texts[written++] = texts[at];
    this.written = written;
    this.mnemonicIds.push(this.mnemonicIds.at(instruction));
    this.textStarts.push(written);
  }

  finish(): Instructions {
    const [ids, starts] = [this.mnemonicIds, this.textStarts].map(({ values, length }) => values.slice(0, length));
    return new Instructions(this.dialect, this.mnemonics, ids, this.texts.slice(0, this.written), starts);
  }

  /** Of the text written since `start`. */
  private meaningOf(start: number): number | 'kept' | 'dropped' {
    const word = this.words.internRange(this.texts, start, this.written);
    if (this.meanings[word] === undefined) {
      const name = this.words.text(word);
      const isX86 = this.dialect.startsWith('x86');
      if (isX86 && KEPT_PREFIX.test(name)) this.meanings[word] = 'kept';
      else if (isX86 && DROPPED_PREFIX.test(name)) this.meanings[word] = 'dropped';
      else this.meanings[word] = this.mnemonics.push(new Mnemonic(name, DECODERS[this.dialect])) - 1;
    }
    return this.meanings[word];
  }

  /** A disassembler's `<symbol+0x10>` counts as a comment. */
  private startsComment(bytes: Uint8Array, at: number): boolean {
    const byte = bytes[at];
    if (this.dialect !== 'aarch64') return byte === HASH || (byte === LESS && bytes[at - 1] <= SPACE);
    return (
      byte === SEMICOLON || (byte === SLASH && bytes[at + 1] === SLASH) || (byte === LESS && bytes[at - 1] <= SPACE)
    );
  }

  private copyOperands(bytes: Uint8Array, from: number, end: number): void {
    const { texts } = this;
    let { written } = this;
    let needsSpace = true;
    let isQuoted = false;
    for (let at = from; at < end; at++) {
      const byte = bytes[at];
      if (byte <= LESS && !isQuoted) {
        if (byte <= SPACE) {
          needsSpace = true;
          continue;
        }
        if (this.startsComment(bytes, at)) break;
      }
      if (byte === QUOTE) isQuoted = !isQuoted;
      if (needsSpace) texts[written++] = SPACE;
      needsSpace = false;
      texts[written++] = byte;
    }
    this.written = written;
  }
}
