import type { LoopKind, SourceCall, SourceFunction, SourceLoop, SourceRange } from '../../model/source-index.ts';
import { findCalls } from './calls.ts';
import { fingerprintOf } from './fingerprint.ts';
import { nameIn } from './function-name.ts';
import type { Grammar, Parse } from './grammar.ts';
import type { Lines } from './lines.ts';
import { findLoops, type LoopSyntax } from './loops.ts';
import type { MaskedSource } from './masked-source.ts';
import type { FunctionOutline } from './outline.ts';
import { holds, type Span, spanAt } from './span.ts';

export interface ParsedFile {
  source: MaskedSource;
  lines: Lines;
  grammar: Grammar;
  parse: Parse;
}

export interface IndexedCall extends SourceCall {
  name: Span;
  argumentsStart: number;
}

class IndexedLoop implements SourceLoop {
  readonly kind: LoopKind;
  readonly line: number;
  readonly column: number;
  readonly range: SourceRange;
  readonly header: SourceRange;
  readonly body: SourceRange;
  readonly children: IndexedLoop[] = [];
  readonly function: IndexedFunction;

  constructor(
    private readonly file: ParsedFile,
    owner: IndexedFunction,
    { kind, start, end, header, body }: LoopSyntax,
    readonly parent: IndexedLoop | null,
  ) {
    this.kind = kind;
    this.function = owner;
    this.range = file.lines.range(start, end);
    this.line = this.range.line;
    this.column = this.range.column;
    this.header = file.lines.range(header.start, header.end);
    this.body = file.lines.range(body.start, body.end);
    parent?.children.push(this);
  }

  get closure(): SourceRange | null {
    return this.function.closureAt(this.range.start);
  }

  get fingerprint(): string {
    return fingerprintOf(this.file.source, this.range);
  }

  get headerFingerprint(): string {
    return fingerprintOf(this.file.source, this.header);
  }

  get pragmas(): SourceRange[] {
    const { source, lines } = this.file;
    const pragmas: SourceRange[] = [];
    for (let line = this.line - 1; line > 0; line--) {
      const [start, end] = [lines.startOf(line), lines.endOf(line)];
      if (!/^\s*(?:_Pragma\s*\(.*\)\s*)?$/.test(source.slice(start, end))) break;
      const span = spanAt(source.directives, end - 1) ?? { start: source.skipSpace(start), end };
      const isPragma = span.start < end && /^(?:#\s*pragma|_Pragma)\b/.test(source.text(span.start, span.end));
      if (isPragma && span.start >= start) pragmas.unshift(lines.range(span.start, span.end));
    }
    return pragmas;
  }
}

/** A function whose parts are parsed when they are first asked for. */
export class IndexedFunction implements SourceFunction {
  readonly start: number;
  readonly end: number;
  readonly bodyStart: number;
  private knownName?: string;
  private knownRange?: SourceRange;
  private knownBody?: SourceRange;
  private knownLoops?: { loops: IndexedLoop[]; closures: Span[] };
  private knownCalls?: { calls: IndexedCall[]; closures: SourceRange[] };

  constructor(
    private readonly file: ParsedFile,
    outline: FunctionOutline,
  ) {
    this.start = outline.start;
    this.end = outline.end;
    this.bodyStart = outline.bodyStart;
  }

  get range(): SourceRange {
    this.knownRange ??= this.file.lines.range(this.start, this.end);
    return this.knownRange;
  }

  get body(): SourceRange {
    this.knownBody ??= this.file.lines.range(this.bodyStart, this.end);
    return this.knownBody;
  }

  get name(): string {
    if (this.knownName === undefined) {
      const { source, grammar, parse } = this.file;
      const name = nameIn(source.parsable(this.start, this.bodyStart), grammar, parse);
      this.knownName = name ? source.text(this.start + name.start, this.start + name.end) : '';
    }
    return this.knownName;
  }

  get fingerprint(): string {
    return fingerprintOf(this.file.source, this);
  }

  get loops(): IndexedLoop[] {
    return this.parseLoops().loops;
  }

  get calls(): IndexedCall[] {
    return this.parseCalls().calls;
  }

  closureAt(offset: number): SourceRange | null {
    return this.parseCalls().closures.findLast((closure) => holds(closure, offset)) ?? null;
  }

  loopAt(offset: number): IndexedLoop | null {
    const { loops, closures } = this.parseLoops();
    return innermostLoop(loops, closures, offset);
  }

  private parseLoops(): { loops: IndexedLoop[]; closures: Span[] } {
    if (this.knownLoops) return this.knownLoops;
    const { source, grammar, parse } = this.file;
    const { loops: found, closures } = findLoops(source, { start: this.bodyStart, end: this.end }, grammar, parse);
    const loops: IndexedLoop[] = [];
    for (const loop of found) {
      const around = innermostLoop(loops, closures, loop.start);
      // Two `#if` arms can each give one body a header. Neither of those loops is inside the other.
      const isAlternative =
        around?.range.end === loop.end && source.armsLeftOut(loop.start).some((arm) => holds(arm, around.range.start));
      loops.push(new IndexedLoop(this.file, this, loop, isAlternative ? around.parent : around));
    }
    this.knownLoops = { loops, closures };
    return this.knownLoops;
  }

  private parseCalls(): { calls: IndexedCall[]; closures: SourceRange[] } {
    if (this.knownCalls) return this.knownCalls;
    const { source, lines, grammar, parse } = this.file;
    const { calls, closures } = findCalls(source, { start: this.bodyStart, end: this.end }, grammar, parse);
    this.knownCalls = {
      calls: calls.map(({ kind, name, argumentsStart, start, end }) => {
        const { line, column } = lines.range(name.start, name.end);
        const callee = source.text(name.start, name.end);
        return { kind, callee, line, column, range: lines.range(start, end), name, argumentsStart };
      }),
      closures: closures.sort((a, b) => a.start - b.start).map(({ start, end }) => lines.range(start, end)),
    };
    return this.knownCalls;
  }
}

function innermostLoop(loops: IndexedLoop[], closures: Span[], offset: number): IndexedLoop | null {
  const loop = loops.findLast(({ range }) => holds(range, offset));
  const isInClosure =
    loop &&
    closures.some((closure) => closure.start > loop.range.start && closure.start < offset && offset < closure.end);
  return loop && !isInClosure ? loop : null;
}
