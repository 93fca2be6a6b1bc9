import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { symbolPath } from '../analysis/symbols/symbol-path.ts';
import type { Build } from '../model/build.ts';
import type { StringId } from '../model/ids.ts';
import type { Manifest, Unit } from '../model/manifest.ts';
import { howToInstallProfdata, runProfdata } from '../toolchain/llvm-profdata.ts';
import { someOf } from '../toolchain/notes.ts';

const HOTTEST = 20;
/** Of the hottest function's count. Below it, a function is not missed much. */
const HOT_SHARE = 0.01;

/** The same under any hash, crate id or folder. A profile puts a private function's unit before its symbol. */
const plainPath = (name: string): string => symbolPath(name.replace(/^.*[;:]/, '')).join('::');

function profileOf({ flags, language, directory, compiler }: Unit, { sourceRoots }: Manifest): string | null {
  const named = flags.map((flag) => /^-(?:Cprofile|fprofile(?:-instr)?)-use(?:=(.*))?$/.exec(flag)).findLast(Boolean);
  if (!named || compiler.family === 'gcc') return null;
  const path = resolve(language === 'rust' ? sourceRoots[0] : directory, named[1] ?? '.');
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, 'default.profdata') : path;
}

/** By each function's plain path: whether any remark in it has a count. */
function countedFunctions({ remarks }: Build): Map<string, boolean> {
  const bySymbol = new Map<StringId, boolean>();
  for (const row of remarks.rows()) {
    const symbol = remarks.function(row);
    if (!bySymbol.get(symbol)) bySymbol.set(symbol, (remarks.pools.exactHotness(remarks.hotness(row)) ?? 0n) > 0n);
  }
  const counted = new Map<string, boolean>();
  for (const [symbol, isCounted] of bySymbol) {
    const path = plainPath(remarks.pools.text(symbol));
    counted.set(path, isCounted || (counted.get(path) ?? false));
  }
  return counted;
}

/** Warnings of the hot functions of a PGO profile that the build compiled without it. Compilers say nothing of those. */
export async function pgoWarnings(build: Build, manifest: Manifest): Promise<string[]> {
  const profiles = new Map(manifest.units.map((unit) => [profileOf(unit, manifest), unit.compiler]));
  const warnings: string[] = [];
  for (const [profile, compiler] of profiles) {
    if (profile === null) continue;
    const shown = await runProfdata(compiler, ['show', `--topn=${HOTTEST}`, profile]);
    if (shown === null) {
      warnings.push(
        `no llvm-profdata here can check that ${profile} fits this build. ${howToInstallProfdata(compiler)}`,
      );
      continue;
    }
    const hottest = [...shown.matchAll(/^ +(.*), max count = (\d+)$/gm)];
    const counted = countedFunctions(build);
    const lost = hottest
      .filter(([, , count]) => Number(count) >= Math.max(1, HOT_SHARE * Number(hottest[0][2])))
      .map(([, name]) => plainPath(name))
      .filter((path) => counted.get(path) === false);
    if (lost.length === 0) continue;
    const needs =
      compiler.family === 'rustc'
        ? 'with the same profile, target and features'
        : 'in the same folder, with the same flags';
    warnings.push(
      `the PGO profile does not fit the hot code in ${someOf(lost)}, which is compiled without it in your build too. Train again on these sources, ${needs}.`,
    );
  }
  return warnings;
}
