import { readFileSync } from 'node:fs';
import { mayBeSecret } from '../../model/secret-values.ts';
import { outputStem, type RustcRun } from './rustc-run.ts';

/** The variables that `env!` and `option_env!` read. Their values are not kept. */
export interface ReadVariables {
  variables: string[];
  /** Those whose values may be secret. */
  secretVariables: string[];
}

export function variablesReadBy(run: RustcRun): ReadVariables {
  const read = [...readFileSync(`${outputStem(run)}.d`, 'utf8').matchAll(/^# env-dep:([^=\n]+)=?(.*)/gm)];
  return {
    variables: read.map(([, name]) => name),
    secretVariables: read.filter(([, name, value]) => mayBeSecret(name, value)).map(([, name]) => name),
  };
}
