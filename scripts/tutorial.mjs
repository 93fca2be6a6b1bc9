// Reads the steps of docs/tutorial.md, for the test that follows them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function commandsOf(block) {
  return block
    .split(/^\$ /m)
    .slice(1)
    .map((text) => {
      const [command, ...shown] = text.trimEnd().split('\n');
      return { command, shown };
    });
}

function editOf(block) {
  const [heading, ...lines] = block.trimEnd().split('\n');
  const without = (sign) => lines.flatMap((line) => (line[0] === sign ? [] : `${line.slice(1)}\n`)).join('');
  return { file: heading.split(' ')[1], before: without('+'), after: without('-') };
}

/** A `console` block gives `{ command, shown }` for each command, and a `diff` block one `{ file, before, after }`. */
export const tutorialSteps = (page) =>
  [...page.matchAll(/^```(console|diff)\r?\n(.*?)^```/gms)].flatMap(([, kind, block]) =>
    (kind === 'diff' ? editOf : commandsOf)(block.replaceAll('\r', '')),
  );

export function applyEdit(folder, { file, before, after }) {
  const source = readFileSync(join(folder, file), 'utf8');
  if (!source.includes(before)) throw new Error(`${file} does not have:\n${before}`);
  writeFileSync(join(folder, file), source.split(before).join(after));
}
