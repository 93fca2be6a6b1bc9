import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { BUILD_ID } from '../../system/build-id.ts';
import { pathWithin } from '../../system/paths.ts';
import { digestOf, type Job, remove, UnitCache } from '../capture/unit-cache.ts';
import { PrivateCopy } from '../private-copy/private-copy.ts';
import type { Compiled, CompileOptions } from '../project.ts';
import { binaryFilesOf, symbolTablesOf } from './crate-binaries.ts';
import { flagInputs } from './flag-inputs.ts';
import { rustNotes } from './rust-notes.ts';
import { compileCrate } from './rustc.ts';
import { RustcArguments } from './rustc-arguments.ts';
import { identifyRustc, rustcFile } from './rustc-version.ts';
import { type ReadVariables, variablesReadBy } from './variables.ts';

const ADVICE = {
  howToOptimize: 'Leave out -Copt-level=0.',
  howToCall: 'To see them, call them from a public function that is not generic.',
};

/** No other crate will call this one, so small functions must get code here. */
const CODE_FOR_SMALL_FUNCTIONS = '-Zcross-crate-inline-threshold=never';

interface FileDetails extends ReadVariables {
  outputs: string[];
  objects: string[];
  isBitcodeOnly: boolean;
  /** A digest of the values of its variables. */
  values: string;
}

const valuesOf = (variables: string[]): string => digestOf(variables.map((name) => process.env[name]));

/** Optimized, and a library unless the file has a `main`. */
function withDefaults(file: string, given: RustcArguments): RustcArguments {
  const isProgram = /^\s*(pub\s+)?fn\s+main\s*\(/m.test(readFileSync(file, 'utf8'));
  const defaults = {
    '--crate-name': basename(file, '.rs').replace(/\W/g, '_'),
    '--edition': '2021',
    ...(given.last('--test') === undefined ? { '--crate-type': isProgram ? 'bin' : 'lib' } : {}),
    ...(given.last('-O') === undefined ? { '-Copt-level': '3' } : {}),
  };
  const missing = Object.entries(defaults).flatMap(([flag, value]) => (given.last(flag) ? [] : `${flag}=${value}`));
  return new RustcArguments([file, ...missing, ...given.without(['-o', '--out-dir', '--emit'])], given.files);
}

/** Compiles one `.rs` file with rustc. */
export async function compileRustFile(
  file: string,
  root: string,
  workFolder: string,
  options: CompileOptions,
): Promise<Compiled> {
  const { recording, signal, variant } = options;
  const copy = variant?.edits && new PrivateCopy(workFolder);
  copy?.sync({ roots: [dirname(file)], edits: variant?.edits });
  const given = withDefaults(
    copy?.pathOf(file) ?? file,
    new RustcArguments([...options.args, ...(variant?.flags ?? [])]),
  );
  const crate = given.last('--crate-name') ?? '';
  const directory = process.cwd();
  const rustc = await identifyRustc(process.env.RUSTC ?? 'rustc');
  const key = digestOf(BUILD_ID, given.without([]), directory, rustc, recording, process.env.RUSTC_BOOTSTRAP);
  const outputFolder = join(workFolder, 'rust-output', key);

  const job: Job<FileDetails> = async (scratch) => {
    options.progress?.(`Compiling ${basename(file)}`);
    mkdirSync(outputFolder, { recursive: true });
    const incremental = given.mapped(['-Cincremental'], () => join(outputFolder, 'incremental'));
    const args = incremental.with(['--emit=dep-info,link', '--out-dir', outputFolder]);
    const run = { rustc, wrappers: [], args, crate, directory, copyFolder: copy?.folder ?? '', scratch, signal };
    const isThresholdSet = given.last('-Zcross-crate-inline-threshold') !== undefined;
    const { unit, inputs, warnings, outputs, objects } = await compileCrate(run, {
      recording,
      unstableFlags: args.links || isThresholdSet ? [] : [CODE_FOR_SMALL_FUNCTIONS],
      mayStayUnlinked: true,
      isSerial: options.jobs === 1,
    });
    const read = variablesReadBy(run);
    const details = { outputs, objects, isBitcodeOnly: args.isBitcodeOnly, ...read, values: valuesOf(read.variables) };
    const libraries = args.externs.map((path) => resolve(path));
    return { unit, inputs: [...inputs, ...libraries, ...flagInputs(run)], warnings, details };
  };

  const cache = new UnitCache<FileDetails>(join(workFolder, 'units'));
  const earlier = cache.get(key)?.details;
  const isOutdated =
    earlier &&
    (earlier.values !== valuesOf(earlier.variables) ||
      earlier.objects.length > 0 ||
      !earlier.outputs.every(existsSync));
  if (isOutdated) cache.delete(key);
  const units = await cache.update(new Map([[key, job]]));
  for (const name of readdirSync(dirname(outputFolder))) if (name !== key) remove(join(dirname(outputFolder), name));
  const role = given.last('--test') !== undefined ? 'test' : given.crateTypes.includes('bin') ? 'bin' : 'target';
  return {
    units,
    binaries: binaryFilesOf(units[0]).map((found) => ({
      name: basename(file, '.rs'),
      role,
      ...found,
      units,
      remarks: [],
      symbolTables: symbolTablesOf(units),
    })),
    copy,
    sourceRoots: [root],
    buildFiles: Object.keys(units[0].inputs)
      .map((path) => copy?.originalOf(path) ?? path)
      .filter((path) => pathWithin(root, path) !== null),
    secretVariables: units[0].details.secretVariables,
    looked: {
      variables: units[0].details.variables,
      files: [
        await rustcFile(rustc.program),
        ...Object.keys(units[0].inputs).map((path) => copy?.originalOf(path) ?? path),
      ],
    },
    ...rustNotes(units, root, workFolder, ADVICE, copy),
  };
}
