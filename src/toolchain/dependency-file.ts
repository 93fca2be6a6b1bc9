import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** The targets and prerequisites of the Make rules that a compiler wrote. Rules without prerequisites are left out. */
export function parseDependencies(text: string): { targets: string[]; prerequisites: string[] } {
  const rules = text
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .flatMap((line) => {
      const rule = /^([^#].*?): +(\S.*)/.exec(line);
      return rule ? [rule] : [];
    });
  const unescaped = (path: string): string => path.replace(/\\([ #:])|\$(\$)/g, '$1$2');
  const paths = rules.flatMap(([, , list]) => list.match(/(?:\\ |\S)+/g) ?? []);
  return { targets: rules.map(([, target]) => unescaped(target)), prerequisites: [...new Set(paths)].map(unescaped) };
}

/** Reads a dependency file whose relative paths start from `directory`. */
export function readDependencies(file: string, directory: string): { outputs: string[]; inputs: string[] } {
  const { targets, prerequisites } = parseDependencies(readFileSync(file, 'utf8'));
  // Not normalized: `link/..` is not the folder that holds the link.
  const absolute = (path: string): string => (path.startsWith('/') ? path : `${resolve(directory)}/${path}`);
  return { outputs: targets.map(absolute), inputs: prerequisites.map(absolute) };
}
