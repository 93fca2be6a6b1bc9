import { memoPerObject } from '../../../model/memo.ts';
import type { SourceFunction, SourceIndex } from '../../../model/source-index.ts';
import { INLINE_KEYWORD } from '../../source/grammar.ts';

/** What a function's head says of it. Attributes often hide in macros, so a name such as `MY_NOINLINE` counts too. */
export interface FunctionHead {
  hasBody: boolean;
  inlining: 'always' | 'hint' | 'never' | null;
  isCold: boolean;
  isPure: boolean;
  isWeak: boolean;
  /** It is compiled for CPU features of its own. */
  hasTarget: boolean;
  hasRestrict: boolean;
  /** Its identifiers and keywords, the names of its parameters among them. */
  words: ReadonlySet<string>;
}

export const wordsIn = (code: string): Set<string> => new Set(code.match(/[A-Za-z_]\w*/g));

function readHead(code: string, hasBody: boolean): FunctionHead {
  const words = wordsIn(code);
  const isNever = /no_?inline|never_?inline|inline[_(]?never/i.test(code);
  const isAlways = /(always|force)_?inline|inline\(always/i.test(code);
  return {
    hasBody,
    inlining: isNever ? 'never' : isAlways ? 'always' : INLINE_KEYWORD.test(code) ? 'hint' : null,
    isCold: /(\b|_)cold\b/i.test(code),
    isPure: /\bpure\b|\(\(\s*const\b/i.test(code),
    isWeak: /\bweak\b/i.test(code),
    hasTarget: /target(_clones|_feature)?_*\s*\(/i.test(code),
    hasRestrict: /restrict/i.test(code),
    words,
  };
}

export const UNKNOWN_HEAD = readHead('', false);

const headsIn = memoPerObject((index: SourceIndex) =>
  memoPerObject(({ range, body }: SourceFunction) =>
    readHead(index.code({ start: range.start, end: body.start }), true),
  ),
);

/** The most lines that a declaration takes before the one with its name. */
const MAX_LEADING_LINES = 4;

/** The head of the function that is defined around a line, or declared on it. Parses nothing. */
export function headAt(index: SourceIndex | null, line: number): FunctionHead {
  if (!index || line < 1 || line > index.lineCount) return UNKNOWN_HEAD;
  const definition = index.functionAt(line, 0);
  if (definition) return headsIn(index)(definition);
  const before = index.code({
    start: index.lineRange(Math.max(1, line - MAX_LEADING_LINES)).start,
    end: index.lineRange(line).start,
  });
  return readHead(before.slice(before.search(/[^;{}]*$/)) + index.code(index.lineRange(line)), false);
}
