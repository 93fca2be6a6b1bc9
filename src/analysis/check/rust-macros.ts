import type { Build } from '../../model/build.ts';
import { memo } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import type { SourceFunction } from '../../model/source-index.ts';

/** One rule of a `macro_rules!`. rustc places the calls that are written in it there, and not where it is used. */
export interface MacroArm {
  macro: string;
  file: string;
  arm: SourceFunction;
}

/** The arms of the user's macros that some code uses, directly or through other macros. */
export function macroFinder(build: Build): (code: string) => MacroArm[] {
  const definitions = memo(() => {
    const sources = [...build.sources.values()].filter(
      ({ owner, language }) => owner === 'user' && language === 'rust',
    );
    const arms = sources.flatMap((source) => {
      const index = build.sourceIndex(source);
      let [macro, start] = ['', 0];
      return (index?.functions ?? []).flatMap((arm) => {
        const above = index?.code({ start, end: arm.range.start }) ?? '';
        macro = Array.from(above.matchAll(/\bmacro_rules!\s*(\w+)/g)).at(-1)?.[1] ?? macro;
        start = arm.range.end;
        return arm.name === '' ? { macro, file: source.name, arm, code: index?.code(arm.body) ?? '' } : [];
      });
    });
    return groupBy(arms, ({ macro }) => macro);
  });
  const usedIn = (code: string): string[] => code.match(/\w+(?=!\s*[([{])/g) ?? [];
  return (code) => {
    const names = new Set(usedIn(code));
    const found: MacroArm[] = [];
    for (const name of names) {
      for (const arm of definitions(null).get(name) ?? []) {
        found.push(arm);
        for (const inner of usedIn(arm.code)) names.add(inner);
      }
    }
    return found;
  };
}
