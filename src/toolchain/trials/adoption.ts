import { basename } from 'node:path';
import { join as joinCommand, quote } from 'shlex';
import type { BuildRequest, Manifest } from '../../model/manifest.ts';
import type { Adoption, CompilerFamily, Setting } from '../../model/trial.ts';
import { USUAL_COMPILERS } from '../c-family/compiler.ts';
import { cargoCommandOf, cargoSettingsOf } from './cargo-profile.ts';
import { guidedFlags, mergedProfile, trainingFlags } from './pgo.ts';

/** Several settings as one build has them. */
export interface Recipe extends Pick<Setting, 'compilers' | 'isGuided'> {
  family: CompilerFamily;
  flags: string[];
}

const COUNTS = '$PWD/pgo';
const LINKS_ONLY = /^(-fuse-ld=|-Wl,|-[lL]|-static)/;
const COMPILES_ONLY = /^-[DUIW](?!l,)/;

const tomlList = (words: readonly string[]): string => `[${words.map((word) => JSON.stringify(word)).join(', ')}]`;
const cmakeWord = (word: string): string => (/[\s"#$();\\]/.test(word) ? `[=[${word}]=]` : word);

const configureLine = (tree: string, compilers: Record<'c' | 'c++', string>): string =>
  `cmake -B ${tree} -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=${basename(compilers.c)} -DCMAKE_CXX_COMPILER=${basename(compilers['c++'])}`;

function forCargo(request: BuildRequest, flags: readonly string[]): Adoption[] {
  const { profile, entries, rustflags } = cargoSettingsOf(request, flags);
  // With the variable set, cargo reads no rustflags from its configuration.
  const forFlags =
    request.variables.RUSTFLAGS === undefined
      ? { file: '.cargo/config.toml', lines: ['[build]', `rustflags = ${tomlList(rustflags)}`] }
      : { file: null, lines: [`export RUSTFLAGS=${quote([request.variables.RUSTFLAGS, ...rustflags].join(' '))}`] };
  return [
    ...(entries.length > 0 ? [{ file: 'Cargo.toml', lines: [`[profile.${profile}]`, ...entries] }] : []),
    ...(rustflags.length > 0 ? [forFlags] : []),
  ];
}

function forCmake({ flags, compilers }: Recipe): Adoption[] {
  const call = (name: string, words: string[]): string[] =>
    words.length > 0 ? [`${name}(${words.map(cmakeWord).join(' ')})`] : [];
  const lines = [
    ...call(
      'add_compile_options',
      flags.filter((flag) => !LINKS_ONLY.test(flag)),
    ),
    ...call(
      'add_link_options',
      flags.filter((flag) => !COMPILES_ONLY.test(flag)),
    ),
  ];
  return [
    ...(lines.length > 0 ? [{ file: 'CMakeLists.txt', lines: ['# before the first target', ...lines] }] : []),
    ...(compilers ? [{ file: null, lines: [configureLine(`build-${compilers.family}`, compilers)] }] : []),
  ];
}

function forMake({ flags, compilers }: Recipe): Adoption[] {
  const [compiling, linking] = [LINKS_ONLY, COMPILES_ONLY].map((other) =>
    joinCommand(flags.filter((flag) => !other.test(flag))),
  );
  const lines = [
    ...(compilers ? [`CC = ${basename(compilers.c)}`, `CXX = ${basename(compilers['c++'])}`] : []),
    ...(compiling ? [`CFLAGS += ${compiling}`, `CXXFLAGS += ${compiling}`] : []),
    ...(linking ? [`LDFLAGS += ${linking}`] : []),
  ];
  return lines.length > 0 ? [{ file: 'Makefile', lines }] : [];
}

function fileCommand({ units: [unit] }: Manifest, request: BuildRequest, { family, flags, compilers }: Recipe): string {
  const isCpp = unit.language === 'c++';
  const own = family === 'rustc' ? family : USUAL_COMPILERS[family][isCpp ? 'c++' : 'c'];
  const program = compilers?.[isCpp ? 'c++' : 'c'] ?? request.variables[isCpp ? 'CXX' : 'CC'];
  const hasLevel = [...request.args, ...flags].some((flag) => /^-O|opt-level/.test(flag));
  const defaults = [
    ...(family === 'rustc' && !request.args.some((flag) => flag.startsWith('--edition')) ? ['--edition=2021'] : []),
    ...(hasLevel ? [] : [family === 'rustc' ? '-Copt-level=3' : '-O3']),
  ];
  return `${program && family !== 'rustc' ? basename(program) : own} ${joinCommand([...defaults, request.path ?? unit.name, ...request.args, ...flags])}`;
}

/** The commands that train a build and then guide it. */
function guidedSteps(manifest: Manifest, request: BuildRequest, recipe: Recipe): Adoption {
  const { family } = recipe;
  const buildWith = (flags: string[]): string => {
    const [spaced, quoted] = [flags.join(' '), flags.map((flag) => `"${flag}"`).join(' ')];
    if (manifest.project === 'file') return `${fileCommand(manifest, request, recipe)} ${quoted}`;
    if (manifest.project === 'cmake')
      return `cmake -B build-pgo -DCMAKE_C_FLAGS="${spaced}" -DCMAKE_CXX_FLAGS="${spaced}" && cmake --build build-pgo`;
    if (manifest.project !== 'cargo') return `# build everything again with ${spaced}, for compiling and linking`;
    const cargo = joinCommand(cargoCommandOf(request).line([]));
    return request.variables.RUSTFLAGS === undefined
      ? `${cargo} --config "build.rustflags = ['${spaced}']"`
      : `RUSTFLAGS="$RUSTFLAGS ${spaced}" ${cargo}`;
  };
  return {
    file: null,
    lines: [
      ...(manifest.project === 'cmake'
        ? [configureLine('build-pgo', recipe.compilers ?? USUAL_COMPILERS[family])]
        : []),
      buildWith(trainingFlags(family, COUNTS)),
      '# run the program on typical input',
      ...(family === 'gcc' ? [] : [`llvm-profdata merge -o ${mergedProfile('pgo')} pgo`]),
      buildWith(guidedFlags(family, COUNTS)),
    ],
  };
}

/** The lines that give the user's own build these settings. */
export function adoptionOf(manifest: Manifest, request: BuildRequest, recipe: Recipe): Adoption[] {
  const guided = recipe.isGuided ? [guidedSteps(manifest, request, recipe)] : [];
  if (manifest.project === 'file')
    return recipe.isGuided ? guided : [{ file: null, lines: [fileCommand(manifest, request, recipe)] }];
  const settings =
    manifest.project === 'cargo'
      ? forCargo(request, recipe.flags)
      : (manifest.project === 'cmake' ? forCmake : forMake)(recipe);
  return [...settings, ...guided];
}
