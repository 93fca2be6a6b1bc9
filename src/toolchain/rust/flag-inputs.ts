import { join, resolve } from 'node:path';
import { findProgram } from '../../system/find-tool.ts';
import { realFile } from '../../system/paths.ts';
import type { RustcRun } from './rustc-run.ts';

/** The files that bear on a compile through its command line, and that rustc does not list among what it read. */
export function flagInputs({ args, wrappers, directory }: RustcRun): string[] {
  const { links } = args;
  const program = (name: string): string[] => [name.includes('/') ? name : (findProgram(name) ?? [])].flat();
  const named = [
    ...args.files,
    ...wrappers.flatMap(program),
    ...args.all('-Cprofile-use'),
    ...args.all('-Zprofile-sample-use'),
  ];
  const folders = args
    .all('-L')
    .flatMap((value) => /^(?:native=|all=)?(?!dependency=|crate=|framework=)(.*)/.exec(value)?.[1] ?? []);
  // A linker script or an object can be a word of its own, or follow `-T`, `-Wl,` or `=`.
  const linkerWords = [...args.all('-Clink-arg'), ...args.all('-Clink-args')].flatMap((value) =>
    [value, ...value.split(/[ ,=]/)].map((word) => word.replace(/^-T|^@/, '')),
  );
  const libraries = args.all('-l').flatMap((value) => {
    const [name] = value.slice(value.indexOf('=') + 1).split(':');
    return [name, `lib${name}.a`, `lib${name}.so`, `lib${name}.dylib`];
  });
  const linked = [
    ...(links ? args.all('-Clinker').flatMap(program) : []),
    ...[...(links ? linkerWords : []), ...libraries].flatMap((name) => [
      name,
      ...folders.map((folder) => join(folder, name)),
    ]),
  ];
  return [...named, ...linked].map((path) => resolve(directory, path)).filter((path) => realFile(path) !== null);
}
