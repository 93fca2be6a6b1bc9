/** A stretch of a source file. Offsets count bytes from 0; lines, and columns in bytes, count from 1. */
export interface SourceRange {
  start: number;
  /** Just past the last byte. */
  end: number;
  line: number;
  column: number;
  endLine: number;
  /** The column just past the last byte. */
  endColumn: number;
}

/** A function with a body. An arm of a Rust macro and a lambda outside any function count as one too. */
export interface SourceFunction {
  /** As written in its definition, such as `blur` or `Image::blur`. */
  readonly name: string;
  readonly range: SourceRange;
  readonly body: SourceRange;
  /** All of them in source order, those in its closures too. */
  readonly loops: readonly SourceLoop[];
  readonly calls: readonly SourceCall[];
  /** Of its tokens: comments, layout and position do not count. */
  readonly fingerprint: string;
}

export type LoopKind = 'for' | 'range-for' | 'while' | 'do' | 'loop';

/** A loop statement. `do {…} while (0)` is none, and an iterator chain is made of calls. */
export interface SourceLoop {
  /** Rust's `for` is a `range-for`. */
  readonly kind: LoopKind;
  /** Where its keyword is. */
  readonly line: number;
  readonly column: number;
  /** From its keyword to the end of the statement. */
  readonly range: SourceRange;
  /** From its keyword to just before its body; of a `do` loop, the `while (…)`. */
  readonly header: SourceRange;
  readonly body: SourceRange;
  /** The `#pragma` and `_Pragma` lines right above it. */
  readonly pragmas: readonly SourceRange[];
  readonly function: SourceFunction;
  /** The innermost lambda, closure or nested function around it. */
  readonly closure: SourceRange | null;
  /** The loop around it within the same function or closure. */
  readonly parent: SourceLoop | null;
  readonly children: readonly SourceLoop[];
  readonly fingerprint: string;
  readonly headerFingerprint: string;
}

export interface SourceCall {
  /** A C macro looks like a function, so only Rust has `macro`. `indirect` is a call of an expression: `table[i](x)`. */
  readonly kind: 'function' | 'method' | 'macro' | 'indirect';
  /** The last part of the name, without template arguments or `!`: `push` in `v.push(x)`. Empty if `indirect`. */
  readonly callee: string;
  /** Where that name is. */
  readonly line: number;
  readonly column: number;
  /** The whole expression, with its receiver and arguments. */
  readonly range: SourceRange;
}

export interface SourceStatement {
  readonly range: SourceRange;
  /** The statement less its body, if it is a loop, an `if`, a `switch` or a `match`; otherwise all of it. */
  readonly header: SourceRange;
  /** The loop that it is, or whose value it takes. */
  readonly loop: SourceLoop | null;
}

/**
 * The syntax of one file. A function's body is parsed when its loops, calls or statements are first asked for.
 * A column of 0 means that only the line is known.
 */
export interface SourceIndex {
  readonly lineCount: number;
  /** In source order. */
  readonly functions: readonly SourceFunction[];
  /** With their `//` or `/*`. */
  readonly comments: readonly SourceRange[];
  /** Parses nothing. A lambda, closure or nested function is part of the function around it. */
  functionAt(line: number, column: number): SourceFunction | null;
  /** The innermost lambda, closure or nested function at a position. */
  closureAt(line: number, column: number): SourceRange | null;
  /** The loops around a position within its function or closure, innermost first. */
  loopsAt(line: number, column: number): SourceLoop[];
  /** The loop that starts on this line, or after it with only pragmas, attributes, labels and comments between. */
  loopAfter(line: number): SourceLoop | null;
  /** The call whose name or `(` is at a position, else the first that starts there, else the innermost around it. */
  callAt(line: number, column: number): SourceCall | null;
  /** The statement that starts with the first code on or after this line, past pragmas, attributes and labels. */
  statementAfter(line: number): SourceStatement | null;
  /** Whether a line belongs to a preprocessor directive. */
  isDirective(line: number): boolean;
  /** A whole line, without its end. */
  lineRange(line: number): SourceRange;
  /** As written. */
  text(range: Pick<SourceRange, 'start' | 'end'>): string;
  /** With comments, directives and the insides of literals blanked; a character for each byte. Parses nothing. */
  code(range: Pick<SourceRange, 'start' | 'end'>): string;
  /** Of any stretch's tokens. Parses nothing. */
  fingerprint(range: Pick<SourceRange, 'start' | 'end'>): string;
}
