import type { Finding } from '../../model/finding.ts';
import type { Manifest, Unit } from '../../model/manifest.ts';
import type { Setting } from '../../model/trial.ts';
import { OLDER_CPU, OLDER_CPU_AND_FMA } from '../advice/catalogue.ts';

/** What this machine offers a build. */
export interface Host {
  /** The CPU levels that it can run, lowest first; none if the build is for another architecture. */
  cpus: string[];
  /** The installed C and C++ compilers of the family that the build does not use. */
  otherCompilers: Setting['compilers'];
  /** With which clang links LTO objects, if the default linker may not. */
  ltoLinkFlags: string[];
}

const both = (...flags: string[]): Setting['flags'] => ({ clang: flags, gcc: flags });

export const PGO: Setting = {
  name: 'PGO',
  group: 'pgo',
  flags: { clang: [], gcc: [], rustc: [] },
  isGuided: true,
  risk: 'It was trained on the command that it was timed with, so other inputs can gain less.',
};

const holdsAssertion = ({ contains }: Finding): boolean => contains.some(({ kind }) => kind === 'panic');

const NO_FUSING = '-ffp-contract=off';
/** On these, C compilers fuse a multiplication and an addition, which rounds once. rustc never does. */
const FUSING_CPU = /^x86-64-v[34]$/;

function settingFor(cpu: string, units: readonly Unit[]): Setting {
  const flag = cpu === 'native' ? '-mcpu=native' : `-march=${cpu}`;
  const setting: Setting = {
    name: cpu === 'native' ? 'this CPU' : cpu,
    group: 'cpu',
    flags: { ...both(flag), rustc: [`-Ctarget-cpu=${cpu}`] },
    risk: OLDER_CPU,
  };
  const startsToFuse = ({ language, cpu: old, flags }: Unit): boolean =>
    language !== 'rust' && !FUSING_CPU.test(old ?? '') && !flags.includes(NO_FUSING);
  if (!FUSING_CPU.test(cpu) || !units.some(startsToFuse)) return setting;
  return {
    ...setting,
    risk: OLDER_CPU_AND_FMA,
    milder: { ...setting, name: `${cpu} without FMA`, flags: both(flag, NO_FUSING) },
  };
}

function cpuSettings(units: readonly Unit[], { cpus }: Host): Setting[] {
  const builtFor = units.map(({ cpu }) =>
    cpu === null || /^(x86-64|generic)$/.test(cpu) ? -1 : cpus.indexOf(cpu) + 0.5,
  );
  // A CPU that is no level was chosen with care, or is this one already.
  if (builtFor.includes(-0.5)) return [];
  return cpus.slice(Math.ceil(Math.max(0, Math.min(...builtFor)))).map((cpu) => settingFor(cpu, units));
}

/** The settings that could remove a build's misses, and that it does not have yet. */
export function suggestedSettings({ units, binaries }: Manifest, findings: readonly Finding[], host: Host): Setting[] {
  const isRust = units[0].language === 'rust';
  const allHave = (pattern: RegExp): boolean => units.every(({ flags }) => pattern.test(flags.join(' ')));
  const hasLoops = findings.some(({ topic }) => topic === 'loop');
  const hasCalls = findings.some(({ topic, verdict }) => topic === 'call' && verdict !== 'inlined');
  const keys = new Set(
    findings.flatMap(({ reasons, advice }) => [...reasons.map(({ cause }) => cause), ...advice.map(({ id }) => id)]),
  );
  const isLinked = binaries.some(({ kind }) => kind === 'program' || kind === 'shared-library');
  const lacksLto = (...kinds: string[]): boolean =>
    isLinked && hasCalls && !units.some(({ shipped }) => kinds.includes(shipped.lto));
  const wantsMath = (flag: string, ...causes: string[]): boolean =>
    !isRust && causes.some((key) => keys.has(key)) && !allHave(new RegExp(`${flag}|-ffast-math|-Ofast`));
  const levelOf = ({ flags }: Unit): string => flags.findLast((flag) => /^-O|^-Copt-level=/.test(flag)) ?? '';
  const isTopLevel = (unit: Unit): boolean => (isRust ? /^-O$|=3$/ : /^-O(3|fast)$/).test(levelOf(unit));
  const slowLink = 'Linking takes longer.';

  const candidates: [boolean, Setting][] = [
    [
      !units.every(isTopLevel),
      {
        name: isRust ? 'opt-level 3' : '-O3',
        group: 'level',
        flags: { ...both('-O3'), rustc: ['-Copt-level=3'] },
        risk: null,
      },
    ],
    [
      !isRust && units.length > 1 && lacksLto('thin', 'fat'),
      {
        name: 'LTO',
        group: 'lto',
        flags: { clang: ['-flto=thin', ...host.ltoLinkFlags], gcc: ['-flto=auto'] },
        risk: slowLink,
      },
    ],
    [
      isRust && lacksLto('thin', 'fat'),
      { name: 'thin LTO', group: 'lto', flags: { rustc: ['-Clto=thin'] }, risk: slowLink },
    ],
    [isRust && lacksLto('fat'), { name: 'fat LTO', group: 'lto', flags: { rustc: ['-Clto=fat'] }, risk: slowLink }],
    [
      isRust && hasCalls && units.some(({ shipped }) => shipped.codegenUnits > 1),
      {
        name: 'one codegen unit',
        group: 'units',
        flags: { rustc: ['-Ccodegen-units=1'] },
        risk: 'Each crate compiles on one core.',
      },
    ],
    [
      isRust &&
        hasCalls &&
        !allHave(/-Cpanic=abort/) &&
        binaries.some(({ role }) => role === 'bin' || role === 'example'),
      {
        name: 'panic=abort',
        group: 'panic',
        flags: { rustc: ['-Cpanic=abort'] },
        risk: 'A panic ends the process at once: no destructor runs, and catch_unwind catches nothing.',
      },
    ],
    [
      wantsMath('-fno-math-errno', 'no-math-errno', 'vector-math-library'),
      {
        name: 'no errno from math',
        group: 'errno',
        flags: both('-fno-math-errno'),
        risk: 'Math functions no longer set errno.',
      },
    ],
    [
      units[0].compiler.family === 'gcc' && wantsMath('-fno-trapping-math', 'no-trapping-math', 'branches', 'may-trap'),
      {
        name: 'no floating-point traps',
        group: 'traps',
        flags: both('-fno-trapping-math'),
        risk: 'Floating-point exception flags and traps can no longer be relied on.',
      },
    ],
    [
      wantsMath('-fassociative-math', 'float-order'),
      {
        name: 'reordered arithmetic',
        group: 'math',
        flags: both('-fassociative-math', '-fno-signed-zeros', '-fno-trapping-math'),
        risk: 'Floating-point results change, and a long sum can move far more than its last digits.',
      },
    ],
    [
      wantsMath('-ffinite-math-only', 'finite-math'),
      {
        name: 'finite math',
        group: 'finite',
        flags: both('-ffinite-math-only', '-fno-signed-zeros'),
        risk: 'Code that meets a NaN or an infinity goes wrong, and tests for them are removed.',
      },
    ],
    [
      !isRust && !allHave(/-D ?NDEBUG\b/) && findings.some(holdsAssertion),
      {
        name: 'no assertions',
        group: 'assertions',
        flags: both('-DNDEBUG'),
        risk: 'No `assert` is checked any more, and what its argument does is left out.',
      },
    ],
    [
      keys.has('no-interposition'),
      {
        name: 'no interposition',
        group: 'interposition',
        flags: both('-fno-semantic-interposition'),
        risk: 'LD_PRELOAD no longer replaces a function for callers inside the library.',
      },
    ],
  ];
  const { otherCompilers: compilers } = host;
  return [
    ...(hasLoops ? cpuSettings(units, host) : []),
    ...candidates.flatMap(([fits, setting]) => (fits ? setting : [])),
    ...(compilers
      ? [
          {
            name: compilers.family === 'gcc' ? 'GCC' : 'clang',
            group: 'compiler',
            flags: both(),
            compilers,
            risk: null,
          },
        ]
      : []),
  ];
}
