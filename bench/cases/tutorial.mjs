import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdit, tutorialSteps } from '../../scripts/tutorial.mjs';
import { runIn } from '../inputs.mjs';
import { measure, scratch } from '../measure.mjs';
import { fasterThan } from '../results.mjs';

/** The example program, built as the tutorial builds it, with these of its edits. */
function photo(name, edits) {
  const folder = scratch(name);
  cpSync('examples/photo', folder, { recursive: true });
  for (const edit of edits) applyEdit(folder, edit);
  runIn(folder, 'cmake', ['-B', 'build', '-DCMAKE_BUILD_TYPE=Release'], { CC: 'clang-22' });
  runIn(folder, 'cmake', ['--build', 'build']);
  return { program: join(folder, 'build/photo'), args: [] };
}

/** The tutorial's fix must pay in the whole program, and leave its picture as it was. */
export default function run() {
  const fix = tutorialSteps(readFileSync('docs/tutorial.md', 'utf8')).find((step) => step.file);
  const programs = [photo('tutorial-after', [fix]), photo('tutorial-before', [])];
  const [fixed, original] = programs.map(({ program }) => /checksum \w+/.exec(runIn('.', program, []))[0]);
  if (fixed !== original) throw new Error(`The fix changed the picture: ${original} became ${fixed}.`);
  fasterThan('photo after the fix, against before', ...measure(programs), 2);
}
