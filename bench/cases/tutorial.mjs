import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { runIn } from '../inputs.mjs';
import { measure, optlens, scratch } from '../measure.mjs';
import { fasterThan } from '../results.mjs';

/** The example program in a plain release build, after these optlens commands. */
function photo(name, commands) {
  const folder = scratch(name);
  const env = { CC: 'clang-22' };
  cpSync('examples/photo', folder, { recursive: true });
  for (const { program, args } of commands.map((words) => optlens(words))) runIn(folder, program, args, env);
  runIn(folder, 'cmake', ['-B', 'build', '-DCMAKE_BUILD_TYPE=Release'], env);
  runIn(folder, 'cmake', ['--build', 'build']);
  return { program: join(folder, 'build/photo'), args: [] };
}

/** The tutorial's fix must pay in the whole program, and leave its picture as it was. */
export default function run() {
  const fix = ['fix', '--at', 'src/filters.c:7', '--allow', 'no-overlap', '--apply'];
  const programs = [photo('tutorial-after', [['build'], fix]), photo('tutorial-before', [])];
  const [fixed, original] = programs.map(({ program }) => /checksum \w+/.exec(runIn('.', program, []))[0]);
  if (fixed !== original) throw new Error(`The fix changed the picture: ${original} became ${fixed}.`);
  fasterThan('photo after the fix, against before', ...measure(programs), 2);
}
