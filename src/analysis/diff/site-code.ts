// A site's code is what identifies it from one build to the next. Baselines store it, so it is short and readable.
import { memo } from '../../model/memo.ts';
import type { SourceIndex, SourceLoop, SourceRange } from '../../model/source-index.ts';

type Span = Pick<SourceRange, 'start' | 'end'>;

const HEADER_LENGTH = 80;
const BODY_LENGTH = 160;
/** Stands between a loop's header and its body, and nowhere else: `condense` leaves no space before a brace. */
const BODY_MARK = ' {';

/** The same text however it is laid out. What is cut off still counts, through a hash. */
function condense(index: SourceIndex, span: Span, length: number): string {
  const code = index
    .code(span)
    .replace(/\s+/g, ' ')
    .replace(/(?<!\w) | (?!\w)/g, '')
    .replace(/,(?=[)\]}])/g, '');
  return code.length <= length ? code : `${code.slice(0, length)}…${index.fingerprint(span).slice(0, 6)}`;
}

function loopCode(index: SourceIndex, { header, body }: SourceLoop): string {
  const braces = Number(index.code({ start: body.start, end: body.start + 1 }) === '{');
  const inside = { start: body.start + braces, end: body.end - braces };
  return `${condense(index, header, HEADER_LENGTH)}${BODY_MARK}${condense(index, inside, BODY_LENGTH)}}`;
}

export const codeOnLine = (index: SourceIndex, line: number): string =>
  condense(index, index.lineRange(line), HEADER_LENGTH);

/** Such as `for(int i=0;i<n;i++) {a[i]*=3;}`. A loop in a macro or a library has the code of the call that holds it. */
export function codeOfLoop(index: SourceIndex, line: number, column: number): string {
  const [loop] = index.loopsAt(line, column);
  const offset = index.lineRange(line).start + column - 1;
  const isInBody = loop && column > 0 && offset >= loop.body.start && offset < loop.body.end;
  if (loop && !isInBody) return loopCode(index, loop);
  const call = index.callAt(line, column);
  if (call && !(loop && call.range.start < loop.range.start)) return condense(index, call.range, BODY_LENGTH);
  return loop ? loopCode(index, loop) : codeOnLine(index, line);
}

/** Such as `clamp(in[i])`, from the callee's name on. An operator has the code of its line. */
export function codeOfCall(index: SourceIndex, line: number, column: number): string {
  const call = index.callAt(line, column);
  if (!call) return codeOnLine(index, line);
  const start = call.callee ? index.lineRange(call.line).start + call.column - 1 : call.range.start;
  return condense(index, { start, end: call.range.end }, HEADER_LENGTH);
}

/** An element such as `a[i]` is one token, since nearly every loop has a `[`, an `i` and a `]`. */
const TOKEN = /\w+(?:\[[^[\]]*\])?|[-+*/%&|^<>=!]+|[^\s{};]/g;

/** The words and the pairs of neighbouring tokens. */
function featuresOf(code: string): Set<string> {
  const tokens = code.match(TOKEN) ?? [];
  return new Set([...(code.match(/\w+/g) ?? []), ...tokens.map((token, i) => `${tokens[i - 1] ?? ''} ${token}`)]);
}

/** Mostly how much of the smaller set the larger holds, since an edit tends to add or to remove. */
function overlap(a: Set<string>, b: Set<string>): number {
  if (a.size === 0 || b.size === 0) return Number(a.size === b.size);
  let shared = 0;
  for (const feature of a) if (b.has(feature)) shared++;
  return (0.7 * shared) / Math.min(a.size, b.size) + (0.3 * shared) / Math.max(a.size, b.size);
}

/** Most loops have much the same header, so it says little. */
const HEADER_WEIGHT = 0.15;

/** Makes a measure, from 0 to 1, of how alike two pieces of code are. */
export function similarityMeasure(): (a: string, b: string) => number {
  const partsOf = memo((code: string) => code.split(BODY_MARK).map(featuresOf));
  return (a, b) => {
    if (a === b) return 1;
    const [x, y] = [partsOf(a), partsOf(b)];
    const bodies = overlap(x[x.length - 1], y[y.length - 1]);
    return x.length + y.length === 2 ? bodies : (1 - HEADER_WEIGHT) * bodies + HEADER_WEIGHT * overlap(x[0], y[0]);
  };
}

/** Code without its names, which is the same after variables are renamed. */
export const shapeOf = (code: string): string => code.replace(/\b[a-z_]\w*/gi, '_');
