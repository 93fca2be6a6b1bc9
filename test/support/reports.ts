import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { scratch } from './files.ts';
import { optlensJson, optlensOutput, output } from './run.ts';

/** A folder of `files`, with the remarks of those that are C or C++ sources beside them. */
export function compiledProject(files, flags = []) {
  const folder = scratch(files);
  const sources = Object.keys(files).filter((name) => /\.c(pp)?$/.test(name));
  output('clang-22', ['-O3', '-gline-tables-only', '-fsave-optimization-record', ...flags, '-c', ...sources], {
    cwd: folder,
  });
  return folder;
}

/** Runs `optlens report` on the remarks in a project, and returns the report's folder. */
export function reportOf(project, args = []) {
  const folder = scratch();
  optlensOutput(['report', '.', '-s', '.', '-o', folder, ...args], { cwd: project });
  return folder;
}

/** What `optlens findings` says of the same project. */
export const findingsOf = (cwd, ...flags) => optlensJson(['findings', '.', '-s', '.', ...flags], { cwd }).findings;

/** A text as the report shows it, where backticks become code. */
export const plain = (text) => text.replaceAll('`', '');

/** Each file below a folder, by name, as text. */
export const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), 'latin1')]),
  );

export const indexOf = (folder) =>
  JSON.parse(/id="index">(.*?)<\/script>/s.exec(readFileSync(join(folder, 'index.html'), 'utf8'))[1]);

/** All that publishing a report would give away, uncompressed. */
export const publishedText = (folder) =>
  Object.entries(filesIn(folder))
    .map(([name, text]) =>
      name.endsWith('.js') ? gunzipSync(Buffer.from(text.split('"')[3], 'base64')).toString('latin1') : text,
    )
    .join('\n');

/** One YAML remark, for cases that no compiler run gives on demand. */
export function remarkYaml({
  kind = 'Missed',
  pass = 'gvn',
  name = 'LoadClobbered',
  file = 'a.c',
  line = 1,
  column = 1,
  symbol = 'f',
  message = 'text',
  extra = '',
}) {
  const location =
    file === null ? '' : `DebugLoc: { File: ${JSON.stringify(file)}, Line: ${line}, Column: ${column} }\n`;
  return `--- !${kind}\nPass: '${pass}'\nName: ${name}\n${location}Function: ${JSON.stringify(symbol)}\n${extra}Args:\n  - String: ${JSON.stringify(message)}\n...\n`;
}
