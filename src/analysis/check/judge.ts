import type { Failure } from '../../model/check.ts';
import type { Finding } from '../../model/finding.ts';
import type { SourceCode } from '../diff/source-code.ts';
import { EXPECTATION_FORMS, type Expectation } from './expectations.ts';

export interface ExpectingFile {
  name: string;
  source: SourceCode;
  isBuilt: boolean;
  hasAssembly: boolean;
  /** The findings of a topic on these lines. */
  findingsOn(topic: 'loop' | 'call', first: number, last: number): Finding[];
}

/** `ns::Type<T>::name<U>(int) const` as `name`. */
function lastName(callee: string): string {
  let name = callee.replace(/^<(.*)>::(?=\w+(::<.*>)?$)/, '');
  for (let shorter = ''; shorter !== name; )
    [shorter, name] = [name, name.replace(/(::)?<[^<>]*>|\([^()]*\)( const)?/g, '')];
  return /[\w~]+$/.exec(name)?.[0] ?? '';
}

function subjectsOf({ expects, callee, header, bodyEnd, isOuterLoop }: Expectation, file: ExpectingFile): Finding[] {
  if (expects === 'vectorized') {
    const loops = file.findingsOn('loop', header.start, header.end);
    // A compiler can place a loop that has no condition anywhere in its body.
    return loops.length > 0 || bodyEnd === null || isOuterLoop ? loops : file.findingsOn('loop', header.start, bodyEnd);
  }
  const calls = file.findingsOn('call', header.start, header.end);
  if (callee) return calls.filter((call) => lastName(call.callee ?? '') === lastName(callee));
  // Calls that the compiler adds, such as destructors and panics, count only where no other is written.
  const { source } = file;
  const words = new Set(source.code.slice(source.startOf(header.start), source.startOf(header.end + 1)).match(/\w+/g));
  const written = calls.filter((call) => words.has(lastName(call.callee ?? '')));
  return written.length > 0 ? written : calls;
}

function whyUnmatched({ expects, isOuterLoop }: Expectation, { isBuilt, hasAssembly, source }: ExpectingFile): string {
  if (!isBuilt) return 'The build has nothing from this file. Build it too, or name it with --not-built.';
  if (expects === 'vectorized' && isOuterLoop)
    return 'Only innermost loops have a verdict. Move the comment to the inner loop.';
  if (source.language === 'rust' && !hasAssembly)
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
  const subjects = subjectsOf(expectation, file);
  if (subjects.length === 0) {
    const message = `\`${text}\` matches no ${expected === 'vectorized' ? 'loop' : 'call'}`;
    return [{ kind: 'unmatched', message, ...atComment, help: whyUnmatched(expectation, file) }];
  }
  return subjects
    .filter(({ verdict }) => verdict !== expected)
    .map((finding) => ({
      kind: 'unmet',
      message: `expected ${expected}, but found: ${finding.headline}`,
      file: file.name,
      line: finding.line,
      column: finding.column,
      expected,
      finding,
      help: null,
    }));
}
