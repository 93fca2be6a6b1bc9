import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Recording } from '../../model/manifest.ts';
import { askedOnce } from '../capture/json-record.ts';
import { type CompiledUnit, digestOf, inputStamp, UnitCache } from '../capture/unit-cache.ts';
import { outsideCopy } from '../private-copy/private-copy.ts';
import { type Compiler, configurationFlags, identifyCompiler } from './compiler.ts';
import { FileSurvey, type HeaderSearch } from './header-search.ts';
import type { Command, CompileCommand, LinkCommand } from './invocation.ts';

/** A unit's copy of its object, which the build may strip or remove. */
export const OBJECT_NAME = 'unit.o';

/** Where one build keeps its files. */
export interface Places {
  work: string;
  /** The folder of its private copy of the sources. */
  copy: string | null;
}

/** All that the recorder must know. Plain data, since each compile of a build system gets a process of its own. */
export interface RecorderSettings extends Places {
  /** Units are named relative to it. */
  root: string;
  recording: Recording;
  /** False if the objects and programs are the user's own, which must come out as they asked. */
  isPrivate: boolean;
  /** Whether fetched dependencies get remarks too. */
  external: boolean;
  addedFlags: readonly string[];
  /** The work folder of a build whose compiles may be taken over. */
  base: string | null;
  /** The user's own CMake build tree, and the private one that stands for it. */
  trees: { user: string; own: string } | null;
  /** Of all else that changes what a command makes. */
  digest: string;
}

/** The stamp of each of some files. */
export type Stamps = Record<string, string>;

export const stampsOf = (paths: readonly string[]): Stamps =>
  Object.fromEntries(paths.map((path) => [path, inputStamp(path)]));

export interface UnitDetails {
  command: CompileCommand;
  /** Of the command, its compiler and the settings. The same in each copy of the sources. */
  signature: string;
  places: Places;
  /** The object's absolute path, and its stamp. */
  output: string;
  outputStamp: string;
  /** A precompiled header has no code, and a dependency no remarks. */
  role: 'unit' | 'header' | 'dependency';
  /** The files that flags name. They are not sources, so they stay out of the capture. */
  flagFiles: Stamps;
  /** A digest of the content of each input and flag file. */
  contents: Record<string, string>;
  search: HeaderSearch & { found: string; listed: string[] };
  /** The text of the dependency file that the command asked for. */
  dependencies: string | null;
}

export type RecordedUnit = CompiledUnit<UnitDetails>;

export interface RecordedLink {
  command: LinkCommand;
  signature: string;
  output: string;
  outputStamp: string;
  /** Null if there is no linker for the target, or if it only made a larger object. */
  kind: 'program' | 'shared-library' | null;
  /** The binary as it left the linker, with its line tables. */
  saved: string;
  /** What the linker read, and the members that it took from each archive. */
  inputs: Stamps;
  members: [archive: string, name: string][];
  remarks: string[];
  warnings: string[];
}

/** A text with the folders of one build taken out, so that it can be compared with another's. */
export const placeless = (text: string, { work, copy }: Places): string =>
  outsideCopy(text, copy).replaceAll(work, '<work>');

/** The compiles and links that have been recorded in a work folder. */
export class Records {
  readonly units: UnitCache<UnitDetails>;
  readonly survey = new FileSurvey();
  private readonly compilers = new Map<string, Promise<Compiler>>();

  constructor(readonly settings: RecorderSettings) {
    this.units = new UnitCache(join(settings.work, 'units'));
  }

  /** One of the work folder's subfolders. */
  folder(name: 'links' | 'objects' | 'compilers' | 'started' | 'failures' | 'recorder'): string {
    mkdirSync(join(this.settings.work, name), { recursive: true });
    return join(this.settings.work, name);
  }

  keyOf(output: string): string {
    return digestOf(placeless(output, this.settings));
  }

  /** Asked once in a build, however many processes record it. */
  compilerOf({ program, directory }: Command, flags: readonly string[]): Promise<Compiler> {
    const command = [program, ...configurationFlags(flags)];
    const key = digestOf(command, command.length > 1 && directory);
    const identify = (): Promise<Compiler> => identifyCompiler(command, existsSync(directory) ? directory : '/');
    const compiler = this.compilers.get(key) ?? askedOnce(join(this.folder('compilers'), key), identify);
    this.compilers.set(key, compiler);
    return compiler;
  }

  async signatureOf(command: CompileCommand | LinkCommand): Promise<string> {
    const { identity } = await this.compilerOf(command, 'flags' in command ? command.flags : command.args);
    return digestOf(
      placeless(JSON.stringify({ ...command, responseFiles: [], sideFlags: [] }), this.settings),
      identity,
      this.settings.digest,
    );
  }

  /** A digest of the files that a unit's `#include` lines could mean now. */
  candidatesOf(search: HeaderSearch, inputs: readonly string[]): { found: string; listed: string[] } {
    const { found, listed } = this.survey.candidates(search, inputs);
    return { found: digestOf([...new Set(found.map((path) => placeless(path, this.settings)))].sort()), listed };
  }

  /** The response files that last. A build system writes those in its own folder anew for each command. */
  lastingFiles({ responseFiles }: CompileCommand | LinkCommand): string[] {
    return responseFiles.filter((path) => !path.startsWith(`${this.settings.work}/`));
  }
}
