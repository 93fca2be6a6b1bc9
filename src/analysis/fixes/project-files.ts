import type { Build } from '../../model/build.ts';
import { memo } from '../../model/memo.ts';
import type { Language } from '../../model/source-file.ts';
import { withIncludes } from '../rewrites/includes.ts';
import type { ProjectView } from '../rewrites/propose.ts';
import type { FileIndex } from '../source/source-index.ts';
import type { FindingRecord } from '../topics/finding-record.ts';

/** One of the user's files as it was compiled. */
export interface ProjectFile {
  /** As findings name it. */
  name: string;
  path: string;
  language: Language;
  read(): Uint8Array;
}

/** The user's sources, parsed as their compiler reads them. */
export class ProjectFiles {
  private readonly byName: Map<string, ProjectFile>;
  private readonly hasCpp: boolean;

  constructor(
    private readonly build: Build,
    files: readonly ProjectFile[],
    readonly index: (bytes: Uint8Array, language: Language) => FileIndex | null,
  ) {
    this.byName = new Map(files.map((file) => [file.name, file]));
    this.hasCpp = build.captures[0].manifest.units.some(({ language }) => language === 'c++');
  }

  pathOf(name: string): string {
    return this.byName.get(name)?.path ?? name;
  }

  /** The file that a compiler's message names, by a path from any folder. */
  named(path: string): string | undefined {
    const end = `/${path.replace(/^(\.\.?\/)+/, '')}`;
    const files = [...this.byName.values()];
    return (
      files.find((file) => file.path === path) ??
      files.find((file) => file.path.endsWith(end) || path.endsWith(`/${file.name}`))
    )?.name;
  }

  readonly original = memo((name: string): FileIndex | null => {
    const file = this.byName.get(name);
    const isCHeader = !this.hasCpp && file?.language === 'c++';
    return file ? this.index(file.read(), isCHeader ? 'c' : file.language) : null;
  });

  private readonly withIncludes = memo((name: string) => withIncludes(name, [...this.byName.keys()], this.original));

  viewFrom(name: string, { unit }: FindingRecord): ProjectView {
    const grammar = this.original(name)?.grammar;
    const { units } = this.build.captures[0].manifest;
    const { compiler, flags } = unit ?? units.find(({ language }) => language === grammar) ?? units[0];
    // A header that C and C++ share must stay C.
    const isCpp = grammar === 'c++' && (!name.endsWith('.h') || units.every(({ language }) => language !== 'c'));
    const rustFiles = (): FileIndex[] =>
      [...this.byName.keys()].flatMap((each) => (each.endsWith('.rs') && this.original(each)) || []);
    return {
      dialect: { compiler: compiler.family, flags, isCpp },
      files: grammar === 'rust' ? rustFiles() : this.withIncludes(name),
    };
  }
}
