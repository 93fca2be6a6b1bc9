import type { Build, RemarkSet } from '../../../model/build.ts';
import type { LocationId } from '../../../model/ids.ts';
import { memo, memoPerObject } from '../../../model/memo.ts';
import type { Language, SourceFile } from '../../../model/source-file.ts';
import type { SourceLoop } from '../../../model/source-index.ts';
import { sourceAt } from '../../describe.ts';
import { withIncludes } from '../../rewrites/includes.ts';
import type { ProjectView } from '../../rewrites/propose.ts';
import { FileIndex } from '../../source/source-index.ts';
import { sourcesByName } from '../../source-text.ts';
import type { CompileSettings } from './build-settings.ts';
import { LoopFacts } from './loop-facts.ts';
import { type LoopSyntax, loopSyntaxOf } from './loop-syntax.ts';

export type Sources = RemarkSet & Pick<Build, 'sourceIndex'>;

/** As much of a finding as leads to its source. */
interface Placed {
  location: LocationId;
  unit: CompileSettings | null;
  site: { kind: 'loop'; source: SourceLoop | null } | { kind: 'call' } | null;
}

function indexOf(set: Sources, source: SourceFile | undefined): FileIndex | null {
  const index = source?.owner === 'user' ? set.sourceIndex(source) : null;
  return index instanceof FileIndex ? index : null;
}

/** The syntax of the file that a position is in, if that is one of the user's lines. */
export function userIndexAt(set: Sources, location: LocationId): FileIndex | null {
  const line = set.remarks.pools.lineAt(location);
  const index = line === 0 ? null : indexOf(set, sourceAt(set, location));
  return index && line <= index.lineCount ? index : null;
}

export const userFiles = (set: Sources, wanted: Language): FileIndex[] =>
  [...set.sources.values()].flatMap((source) => (source.language === wanted && indexOf(set, source)) || []);

export function loopSyntaxAt(set: Sources, { site, location }: Placed): LoopSyntax | null {
  const { pools } = set.remarks;
  const file = site?.kind === 'loop' ? userIndexAt(set, location) : null;
  return file && site?.kind === 'loop'
    ? loopSyntaxOf(file, site.source, pools.lineAt(location), pools.columnAt(location))
    : null;
}

export const loopFactsAt = (set: Sources, record: Placed): LoopFacts =>
  new LoopFacts(loopSyntaxAt(set, record), () => viewOf(set, record));

/** The files whose declarations each file sees. */
const filesSeen = memoPerObject((set: Sources) => {
  const byName = sourcesByName(set);
  const names = [...byName.keys()];
  return memo((name: string) => withIncludes(name, names, (each) => indexOf(set, byName.get(each))));
});

function viewOf(set: Sources, { location, unit }: Placed): ProjectView {
  const { name, language } = sourceAt(set, location) as SourceFile;
  const compiler = unit?.compiler.family ?? (language === 'rust' ? 'rustc' : 'clang');
  return {
    dialect: { compiler, flags: unit?.flags ?? [], isCpp: language === 'c++' },
    files: language === 'rust' ? userFiles(set, 'rust') : filesSeen(set)(name),
  };
}
