import { readFileSync } from 'node:fs';
import { basename, resolve, win32 } from 'node:path';
import type { Focus } from '../binary/disassemble.ts';
import type { Disassembly } from '../formats/binary/disassembly.ts';
import { binaryImage } from '../formats/binary/image.ts';
import { BinaryError } from '../formats/binary/object-file.ts';
import { readStoredForm } from '../formats/binary/stored.ts';
import type { FileId, StringId } from '../model/ids.ts';
import type { MachineCode } from '../model/machine-code.ts';
import type { Binary, Capture, Unit } from '../model/manifest.ts';
import { memo } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';
import type { Damage } from '../model/remark.ts';
import { StringTable } from '../model/string-table.ts';
import type { Progress } from '../system/progress.ts';
import { isSystemError, systemReason } from '../system/system-error.ts';
import { unitFile } from './capture.ts';
import type { InputFile } from './discover.ts';
import type { SearchPlan } from './locate.ts';
import { fileResolver } from './locating-sink.ts';

/** A binary that was named as an input. */
export interface BareBinary {
  file: InputFile;
  disassembly: Disassembly;
  /** The paths that its line tables give. */
  sources: string[];
}

const NO_LINES = 'has no line tables. Compile with -g (in Cargo, debug = 1), and do not strip it.';

/** The damage that an error stands for. Any other error is a fault of ours. */
function damageOf(file: string, error: unknown): Damage {
  if (!(error instanceof BinaryError) && !isSystemError(error)) throw error;
  return {
    file,
    line: null,
    offset: null,
    reason: error instanceof BinaryError ? `it ${error.message}` : systemReason(error),
  };
}

export async function readBinaries(
  files: readonly InputFile[],
  needsLines: boolean,
  focusOn: (file: InputFile) => Focus | undefined,
  progress?: Progress,
): Promise<{ binaries: BareBinary[]; skipped: Damage[] }> {
  const { disassemble } = await import('../binary/disassemble.ts');
  const binaries: BareBinary[] = [];
  const skipped: Damage[] = [];
  for (const [i, file] of files.entries()) {
    progress?.('Disassembling', i, files.length);
    try {
      const disassembly = await disassemble(file.path, focusOn(file));
      if (!disassembly) throw new BinaryError('holds no machine code.');
      const sources = sourcesOf(disassembly);
      if (needsLines && sources.length === 0) throw new BinaryError(NO_LINES);
      binaries.push({ file, disassembly, sources });
    } catch (error) {
      skipped.push(damageOf(file.path, error));
    }
  }
  return { binaries, skipped };
}

function sourcesOf({ strings, tables }: Disassembly): string[] {
  const table = new StringTable(strings);
  const isSource = new Uint8Array(table.length);
  for (const { file } of [tables.instructions, tables.scopes])
    for (let at = 0; at < file.length; at++) isSource[file[at]] = 1;
  const paths: string[] = [];
  for (let id = isSource.indexOf(1, 1); id > 0; id = isSource.indexOf(1, id + 1))
    paths.push(table.text(id as StringId));
  return paths;
}

/** Adds binaries to a build's code. One that cannot be read is damage, and costs the others nothing. */
export class BinaryLoader {
  readonly skipped: Damage[] = [];
  /** The units whose code has come from a binary. */
  readonly heldUnits = new Set<Unit>();
  private readonly resolverFor = memo((plan: SearchPlan) => fileResolver(this.pools, plan));

  constructor(
    private readonly code: MachineCode,
    private readonly pools: Pools,
    private readonly planOf: (file: InputFile) => SearchPlan,
  ) {}

  addBare({ file, disassembly }: BareBinary): void {
    const target = { pools: this.pools, frames: this.code.frames, resolveFile: this.resolverFor(this.planOf(file)) };
    this.code.add(binaryImage(disassembly, { path: file.path, unit: null, name: basename(file.path) }, target));
  }

  addCaptured(capture: Capture, { name, code, units: positions }: Binary): void {
    if (!code) return;
    const path = unitFile(capture, code);
    const units = positions.flatMap((position) => capture.manifest.units[position] ?? []);
    const unit = units.find((unit) => unit.name === name.replaceAll('-', '_')) ?? units[0] ?? null;
    const target = {
      pools: this.pools,
      frames: this.code.frames,
      resolveFile: this.resolverAmong(capture, path, units),
    };
    try {
      this.code.add(binaryImage(readStoredForm(readFileSync(path)), { path, unit, name }, target));
      for (const held of units) this.heldUnits.add(held);
    } catch (error) {
      this.skipped.push(damageOf(path, error));
    }
  }

  /** A relative path starts from the directory of one of the units: the one from which it leads to a known source. */
  private resolverAmong({ manifest }: Capture, path: string, units: Unit[]): (recorded: StringId) => FileId {
    const distinct = [...new Map(units.map((unit) => [unit.directory, unit])).values()];
    const known = new Set(manifest.sources.map(({ path }) => path));
    return (recorded) => {
      const name = this.pools.text(recorded);
      const leading = win32.isAbsolute(name)
        ? null
        : distinct.find(({ directory }) => known.has(resolve(directory, name)));
      return this.resolverFor(this.planOf({ path, size: 0, unit: leading ?? distinct[0] ?? null, linkTime: false }))(
        recorded,
      );
    };
  }
}
