import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { version } from '../../package.json';
import type { Side } from '../analysis/diff/side.ts';
import type { RemarkSet } from '../model/build.ts';
import type { Capture } from '../model/manifest.ts';
import { type RemarkData, RemarkTable } from '../model/remark-table.ts';
import { writeWhole } from '../system/replace-file.ts';
import { demangle } from './demangler.ts';

/** What a comparison needs of a build, kept in its capture for the time when the next build has replaced it. */
interface Snapshot extends Omit<Side, 'set' | 'textOf' | 'isCapture'> {
  remarks: RemarkData;
  sources: RemarkSet['sources'];
  texts: Map<string, string | null>;
}

const pathOf = ({ folder }: Capture, name: 'latest' | 'previous'): string =>
  join(folder, 'optlens-history', `${name}.snapshot`);

/** Snapshots hold inner structures, and verdicts that another version might not give, so only their writer reads them. */
const SIGNATURE = `optlens ${version} snapshot of `;
const headerOf = ({ manifest }: Capture): string => `${SIGNATURE}${manifest.fingerprint}\n`;

function read(path: string): { header: string; body: Buffer } | null {
  if (!existsSync(path)) return null;
  const bytes = readFileSync(path);
  const end = bytes.indexOf('\n') + 1;
  const header = bytes.toString('utf8', 0, end);
  return header.startsWith(SIGNATURE) ? { header, body: bytes.subarray(end) } : null;
}

/** Keeps `side` as the capture's latest build. False if it is that already, and the history is left as it was. */
export async function keepSnapshot(capture: Capture, sideOf: () => Side): Promise<boolean> {
  const latest = pathOf(capture, 'latest');
  if (read(latest)?.header === headerOf(capture)) return false;
  const { set, textOf, isCapture: _, ...kept } = sideOf();
  const own = [...set.sources.values()].filter(({ owner }) => owner === 'user');
  const texts = new Map(own.map(({ name }) => [name, textOf(name)]));
  const snapshot: Snapshot = { ...kept, remarks: set.remarks.data(), sources: set.sources, texts };
  if (existsSync(latest)) renameSync(latest, pathOf(capture, 'previous'));
  await writeWhole(latest, Buffer.concat([Buffer.from(headerOf(capture)), serialize(snapshot)]));
  return true;
}

/** The last build before the capture's own that differed from it; null if none was kept, or it cannot be read. */
export function previousSide(capture: Capture): Side | null {
  const latest = read(pathOf(capture, 'latest'));
  const kept = latest && latest.header !== headerOf(capture) ? latest : read(pathOf(capture, 'previous'));
  if (!kept) return null;
  try {
    const { remarks, sources, texts, ...side }: Snapshot = deserialize(kept.body);
    const set = { remarks: RemarkTable.from(remarks), sources, demangle };
    return { ...side, set, isCapture: true, textOf: (file) => texts.get(file) ?? null };
  } catch {
    return null;
  }
}
