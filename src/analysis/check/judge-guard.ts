import type { Failure } from '../../model/check.ts';
import type { Guard } from '../../model/contents.ts';
import { EMPTY_STRING } from '../../model/ids.ts';
import { memoPerObject } from '../../model/memo.ts';
import { positionOf, sourceAt } from '../describe.ts';
import { failureWords } from '../findings/content-words.ts';
import { shortName } from '../findings/headline.ts';
import type { Program } from '../program/program.ts';
import type { Expectation } from './expectations.ts';
import { type Breach, Guards } from './guards.ts';

const foundIn = (file: string): Record<Guard, string> => ({
  'no-bounds-check': 'a bounds check',
  'no-panic': `a way to ${failureWords(file)}`,
  'no-alloc': 'an allocation',
  'no-division': 'a division',
  'no-call': 'a call',
});

const guardsOf = memoPerObject((program: Program) => program.build.code && new Guards(program, program.build.code));

/** Nothing if the guarded loop or function is free of what the guard names. Only machine code can show that. */
export function judgeGuard(program: Program, guard: Guard, expectation: Expectation, file: string): Failure[] {
  const { build, evidence } = program;
  const { text, line, header, definition } = expectation;
  const unmatched = (what: string, help: string): Failure[] => [
    {
      kind: 'unmatched',
      message: `\`${text}\` ${what}`,
      file,
      line,
      column: null,
      expected: guard,
      finding: null,
      help,
    },
  ];
  const guards = guardsOf(program);
  if (!guards) return unmatched('needs machine code', 'Check a capture from `optlens build`, or give the binary too.');

  const onHeader = definition
    ? []
    : program.loops.filter(({ location }) => {
        const at = evidence.pools.lineAt(location);
        return at >= header.line && at <= header.endLine && sourceAt(build, location)?.name === file;
      });
  const regions = definition
    ? guards.regionsOfRange(file, definition.range)
    : onHeader.flatMap((site) => guards.regionsOfLoop(guard, site, file, expectation.lines));
  if (regions.length === 0) {
    const help =
      'Put the comment on or directly above a loop or a function. If it is there, see that the build uses that code.';
    return unmatched('matches no loop or function with machine code', help);
  }
  if (regions.some(({ machine }) => machine.file.dialect === 'other')) {
    return unmatched('cannot be checked for this target', 'optlens decodes the instructions of x86-64 and AArch64.');
  }

  const nameOf = (callee: Breach['callees'][number]): string =>
    callee === EMPTY_STRING ? 'an indirect call' : `\`${shortName(build, callee)}\``;
  return guards.breaches(guard, regions).map(({ location, callees, isCertain }): Failure => {
    const at = positionOf(build, location) ?? { file, line: header.line, column: null };
    const route = callees.map(nameOf).join(' → ');
    const found = isCertain ? `found ${foundIn(file)[guard]}${route && `: ${route}`}` : `cannot see into ${route}`;
    const help = isCertain
      ? null
      : 'Its code is not part of this build, or is chosen at run time. Move the call out of the guarded code.';
    return { kind: 'unmet', message: `expected ${guard}, but ${found}`, ...at, expected: guard, finding: null, help };
  });
}
