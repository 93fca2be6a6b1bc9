import { createHash } from 'node:crypto';
import {
  createReadStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Unit } from '../../model/manifest.ts';
import { memo } from '../../model/memo.ts';

const RECORD_NAME = 'unit.json';

/** The start of the name of each file that a compile leaves for the capture. */
export const UNIT_STEM = 'unit';

export interface Compile<Details> {
  /** Its files are named relative to the unit's folder. */
  unit: Unit;
  /** The absolute paths of all files that the compiler read. */
  inputs: string[];
  /** What the user must know about this compile. */
  warnings: string[];
  details: Details;
  /** Its machine code, if that is to be kept beside the files that the unit names. */
  object?: string;
}

/** Compiles into a scratch folder. */
export type Job<Details = null> = (scratch: string) => Promise<Compile<Details>>;

export interface CompiledUnit<Details = unknown> extends Omit<Compile<Details>, 'inputs'> {
  folder: string;
  /** The stamp of each input; null if it changed during the compile. */
  inputs: Record<string, string | null>;
  /** The stamp of each of its files. */
  outputs: Record<string, string>;
  /** Of what the compiler wrote. */
  digest: string;
}

export const digestOf = (...values: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 16);

/** Changes with every write, even one that keeps or restores the modification time. */
export function inputStamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'absent';
}

/** Leaves out the change time, which linking a file into a capture moves. */
export function outputStamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : 'absent';
}

export const filesOf = (unit: Unit): string[] =>
  [...unit.remarks, unit.assembly, unit.markedAssembly, unit.mono, unit.irLines, unit.instances ?? null].filter(
    (name) => name !== null,
  );

export const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });

/** Finished compiles, a folder each. A folder appears whole or not at all. */
export class UnitCache<Details = null> {
  private readonly stampOf = memo(inputStamp);

  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  keys(): string[] {
    return readdirSync(this.folder);
  }

  get(key: string): CompiledUnit<Details> | null {
    const folder = join(this.folder, key);
    const record = join(folder, RECORD_NAME);
    return existsSync(record) ? { ...JSON.parse(readFileSync(record, 'utf8')), folder } : null;
  }

  isFresh(unit: CompiledUnit<Details>): boolean {
    return this.isUnchanged(unit.inputs) && this.isWhole(unit);
  }

  isUnchanged(stamps: Record<string, string | null>): boolean {
    return Object.entries(stamps).every(([path, stamp]) => this.stampOf(path) === stamp);
  }

  isWhole({ folder, outputs }: CompiledUnit<Details>): boolean {
    return Object.entries(outputs).every(([name, stamp]) => outputStamp(join(folder, name)) === stamp);
  }

  delete(key: string): void {
    remove(join(this.folder, key));
  }

  /** The unit of each key, compiled if it is not fresh. Once all are there, every other unit is dropped. */
  async update(
    jobs: ReadonlyMap<string, Job<Details>>,
    { parallelism = 1, onCount }: { parallelism?: number; onCount?(done: number, total: number): void } = {},
  ): Promise<CompiledUnit<Details>[]> {
    const units = new Map<string, CompiledUnit<Details>>();
    for (const key of jobs.keys()) {
      const unit = this.get(key);
      if (unit && this.isFresh(unit)) units.set(key, unit);
    }
    const stale = [...jobs].filter(([key]) => !units.has(key));
    const failures: unknown[] = [];
    let done = 0;
    // After a failure, the compiles under way are finished and kept, and no more are started.
    await pLimit(parallelism).map(stale, async ([key, job]) => {
      if (failures.length > 0) return;
      onCount?.(done, stale.length);
      try {
        units.set(key, await this.put(key, job));
        onCount?.(++done, stale.length);
      } catch (error) {
        failures.push(error);
      }
    });
    if (failures.length > 0) throw failures[0];
    for (const key of this.keys()) if (!units.has(key)) this.delete(key);
    return [...jobs.keys()].flatMap((key) => units.get(key) ?? []);
  }

  /** Has `compile` fill a scratch folder, and keeps the files that its unit names. */
  async put(key: string, compile: Job<Details>): Promise<CompiledUnit<Details>> {
    const scratch = mkdtempSync(join(this.folder, 'unfinished-'));
    // The file system's own clock, which can lag behind this process's.
    const started = statSync(scratch).ctimeMs;
    const stampAtStart = (path: string): string | null => {
      const changed = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
      return changed > started && changed <= Date.now() + 1 ? null : inputStamp(path);
    };
    try {
      const { unit, inputs, warnings, details, object } = await compile(scratch);
      const files = [...filesOf(unit), ...(object ? [object] : [])];
      for (const name of readdirSync(scratch)) if (!files.includes(name)) remove(join(scratch, name));
      const record = {
        unit,
        warnings,
        details,
        inputs: Object.fromEntries(inputs.map((path) => [path, stampAtStart(path)])),
        outputs: Object.fromEntries(files.map((name) => [name, outputStamp(join(scratch, name))])),
        digest: await digestOfFiles(scratch, unit, object),
      };
      writeFileSync(join(scratch, RECORD_NAME), JSON.stringify(record));
      const folder = join(this.folder, key);
      remove(folder);
      renameSync(scratch, folder);
      return { ...record, folder };
    } finally {
      remove(scratch);
    }
  }
}

async function digestOfFiles(folder: string, unit: Unit, object?: string): Promise<string> {
  const hash = createHash('sha1').update(JSON.stringify(unit));
  // GCC's records hold its own memory addresses, so they differ from one run to the next.
  const repeatable = unit.compiler.family === 'gcc' ? { ...unit, remarks: [] } : unit;
  for (const name of [...filesOf(repeatable), ...(object ? [object] : [])]) {
    for await (const chunk of createReadStream(join(folder, name), { highWaterMark: 1 << 18 })) hash.update(chunk);
  }
  return hash.digest('hex');
}
