import { basename, resolve } from 'node:path';
import { memo } from '../../model/memo.ts';
import { runProgram } from '../../system/process.ts';
import { someOf } from '../notes.ts';
import type { CompileOptions } from '../project.ts';
import { COMPILER_ENVIRONMENT, chosenCompiler } from './compiler.ts';
import { type CompileCommand, parseArguments } from './invocation.ts';
import { withoutPrecompiledHeader } from './recording-flags.ts';

/** Every compiler takes these, and they are most of what differs from one command to the next. */
const COMMON = /^-([DUIx]|O[0-3s]?$|i(system|quote|nclude$)|Werror)/;

/**
 * The commands without the flags that their compiler refuses, since they were written for another. It is asked, as no
 * list would keep up with both.
 */
async function withoutForeignFlags(
  commands: readonly CompileCommand[],
  signal?: AbortSignal,
): Promise<{ commands: CompileCommand[]; dropped: string[] }> {
  const accepts = memo(async (question: string): Promise<boolean> => {
    const [{ program, directory, language }, flags]: [CompileCommand, string[]] = JSON.parse(question);
    const line = [program, ...flags, '-x', language, '-E', '/dev/null'];
    return (await runProgram(line, { cwd: directory, env: COMPILER_ENVIRONMENT, signal })).status === 0;
  });
  const dropped = new Set<string>();
  const fitted: CompileCommand[] = [];
  for (const command of commands) {
    const { program, directory, language } = command;
    const ask = (flags: string[]): Promise<boolean> =>
      accepts(JSON.stringify([{ program, directory, language }, flags]));
    // CMake includes a precompiled header in a way that only clang knows.
    const flags = withoutPrecompiledHeader(command.flags).filter(
      (flag, i, all) => !(flag === '-Xclang' && [all[i + 1], all[i - 1]].includes('-include')),
    );
    const groups = parseArguments(flags).map(({ words }) => words);
    const doubtful = groups.filter(([flag]) => !COMMON.test(flag));
    const refused = new Set<string[]>();
    if (!(await ask(doubtful.flat()))) {
      // Each is asked about after those that were taken, since one flag can need another.
      const taken: string[] = [];
      for (const words of doubtful) {
        if (await ask([...taken, ...words])) taken.push(...words);
        else refused.add(words);
      }
    }
    const kept = groups.flatMap((words) => {
      if (!refused.has(words)) return words;
      if (words[0].startsWith('-flto')) return '-flto';
      dropped.add(words.join(' '));
      return [];
    });
    fitted.push({ ...command, flags: kept });
  }
  return { commands: fitted, dropped: [...dropped] };
}

/** The commands with the compiler that CC, CXX or a variant names, and the sentences that say so. */
export async function withChosenCompiler(
  commands: readonly CompileCommand[],
  { variant, signal }: CompileOptions,
): Promise<{ commands: CompileCommand[]; differences: string[] }> {
  const changed = commands.map((command) => {
    const [program, ...ownFlags] = chosenCompiler(command.language, variant) ?? [command.program];
    return {
      ...command,
      program: program.includes('/') ? resolve(program) : program,
      flags: [...ownFlags, ...command.flags],
    };
  });
  const replaced = commands.filter(({ program }, i) => basename(program) !== basename(changed[i].program));
  if (replaced.length === 0) return { commands: changed, differences: [] };
  const fitted = await withoutForeignFlags(changed, signal);
  const without = fitted.dropped.length > 0 ? `, and without ${someOf(fitted.dropped)}, which it does not take` : '';
  return {
    commands: fitted.commands,
    differences: [`Compiled with CC or CXX instead of ${someOf(replaced.map(({ program }) => program))}${without}.`],
  };
}
