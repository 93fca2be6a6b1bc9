import type { Failure } from '../../model/check.ts';
import type { Finding } from '../../model/finding.ts';
import type { Language } from '../../model/source-file.ts';
import type { SourceIndex } from '../../model/source-index.ts';
import type { Program } from '../program/program.ts';
import { EXPECTATION_FORMS, type Expectation } from './expectations.ts';
import { judgeGuard } from './judge-guard.ts';
import type { MacroArm } from './rust-macros.ts';

export interface ExpectingFile {
  name: string;
  language: Language;
  index: SourceIndex;
  isBuilt: boolean;
  hasAssembly: boolean;
  /** The findings of a topic on these lines, by default of this file. */
  findingsOn(topic: 'loop' | 'call', first: number, last: number, file?: string): Finding[];
  macrosIn(code: string): MacroArm[];
  program: Program;
}

/** `ns::Type<T>::name<U>(int) const` as `name`. */
function lastName(callee: string): string {
  const operator = /\boperator(\(\)|\[\]|[^\w\s(]+)(?!.*::)/.exec(callee)?.[0];
  if (operator) return operator;
  let name = callee.replace(/^<(.*)>::(?=\w+(::<.*>)?$)/, '');
  for (let shorter = ''; shorter !== name; )
    [shorter, name] = [name, name.replace(/(::)?<[^<>]*>|\([^()]*\)( const)?/g, '')];
  return /[\w~]+$/.exec(name)?.[0] ?? '';
}

/** Destructors, copies, run-time support, and the names that standard libraries keep for their own workings. */
const IMPLICIT_NAME = /^(~|__|_[A-Z]|mem(cpy|move|set)$|drop(_in_place|_glue)?$)/;
/** Rust's library has no such names. What its operators call is in these traits. */
const RUST_LIBRARY = /^<?(core|alloc|std|hashbrown)::/;
const RUST_OPERATOR = /\b(ops|cmp)::/;

/** Whether a call that is not named comes from the compiler or a library, and not from a macro or an operator. */
function isImplicit(callee: string, language: Language): boolean {
  if (IMPLICIT_NAME.test(lastName(callee))) return true;
  if (language !== 'rust') return /^operator (new|delete)|^std::terminate/.test(callee);
  return RUST_LIBRARY.test(callee) && !RUST_OPERATOR.test(callee);
}

const isOuter = ({ verdict }: Finding): boolean => verdict === 'outer';

function loopsOf({ header, loop }: Expectation, file: ExpectingFile): Finding[] {
  const loops = file.findingsOn('loop', header.line, header.endLine);
  // Remarks can place a loop that has no condition anywhere in its body.
  const isInBody = loops.length === 0 && loop?.children.length === 0;
  return (isInBody ? file.findingsOn('loop', loop.line, loop.range.endLine) : loops).filter((each) => !isOuter(each));
}

function callsOf({ callee, header }: Expectation, { index, language, findingsOn, macrosIn }: ExpectingFile): Finding[] {
  const code = index.code({ start: index.lineRange(header.line).start, end: index.lineRange(header.endLine).end });
  const arms = language === 'rust' ? macrosIn(code) : [];
  const calls = [
    ...findingsOn('call', header.line, header.endLine),
    ...arms.flatMap(({ file, arm }) => findingsOn('call', arm.body.line, arm.body.endLine, file)),
  ];
  if (callee) return calls.filter((call) => lastName(call.callee ?? '') === lastName(callee));
  const words = new Set(code.match(/\w+/g));
  const written = calls.filter(({ callee }) => !callee || words.has(lastName(callee)) || !isImplicit(callee, language));
  return written.length > 0 ? written : calls;
}

function whyUnmatched({ expects, loop }: Expectation, { isBuilt, hasAssembly, language }: ExpectingFile): string {
  if (!isBuilt) return 'The build has nothing from this file. Build it too, or name it with --not-built.';
  if (expects === 'vectorized' && loop?.children.length)
    return 'It is innermost loops that get vectorized. Move the comment to the inner loop.';
  if (language === 'rust' && !hasAssembly)
    return "rustc's remarks alone often lack your own line. Check a capture from `optlens build`.";
  const what = expects === 'vectorized' ? 'loop' : 'call';
  return `Put the comment on or directly above a ${what}. If it is there, the optimizer said nothing about that ${what}: see that its function is used, and compiled with optimization.`;
}

/** Nothing if the expectation is met. It takes a finding with exactly the expected verdict, and no other. */
export function judgeExpectation(expectation: Expectation, file: ExpectingFile): Failure[] {
  const { expects: expected, text, line } = expectation;
  const atComment = { file: file.name, line, column: null, expected, finding: null };
  if (expected === null) {
    const help = `Write a comment that is just ${EXPECTATION_FORMS}. A note may follow after \`--\`.`;
    return [{ kind: 'misspelt', message: `cannot understand the expectation \`${text}\``, ...atComment, help }];
  }
  if (expected !== 'vectorized' && expected !== 'inlined')
    return judgeGuard(file.program, expected, expectation, file.name);
  const subjects = (expected === 'vectorized' ? loopsOf : callsOf)(expectation, file);
  if (subjects.length === 0) {
    const message = `\`${text}\` matches no ${expected === 'vectorized' ? 'loop' : 'call'}`;
    return [{ kind: 'unmatched', message, ...atComment, help: whyUnmatched(expectation, file) }];
  }
  return subjects
    .filter(({ verdict }) => verdict !== expected)
    .map((finding) => ({
      kind: 'unmet',
      message: `expected ${expected}, but found: ${finding.headline}`,
      file: finding.file,
      line: finding.line,
      column: finding.column,
      expected,
      finding,
      help: null,
    }));
}
