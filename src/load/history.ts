import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { Side } from '../analysis/diff/side.ts';
import { demangle } from '../binary/demangler.ts';
import type { Build, RemarkSet } from '../model/build.ts';
import type { Capture } from '../model/manifest.ts';
import { memoPerObject } from '../model/memo.ts';
import { type RemarkData, RemarkTable } from '../model/remark-table.ts';
import type { SourceFile } from '../model/source-file.ts';
import { BUILD_ID } from '../system/build-id.ts';
import { writeWhole } from '../system/replace-file.ts';

/** What a comparison needs of a build, kept in its capture for the time when the next build has replaced it. */
interface Snapshot extends Omit<Side, 'set' | 'hasCode'> {
  remarks: RemarkData;
  sources: RemarkSet['sources'];
  texts: Map<string, Uint8Array | null>;
}

const pathOf = ({ folder }: Capture, name: 'latest' | 'previous'): string =>
  join(folder, 'optlens-history', `${name}.snapshot`);

/** Snapshots hold inner structures, and verdicts that another version might not give, so only their writer reads them. */
const SIGNATURE = `optlens ${BUILD_ID} snapshot of `;
const headerOf = ({ manifest }: Capture): string => `${SIGNATURE}${manifest.fingerprint}\n`;

function read(path: string): { header: string; body: Buffer } | null {
  if (!existsSync(path)) return null;
  const bytes = readFileSync(path);
  const end = bytes.indexOf('\n') + 1;
  const header = bytes.toString('utf8', 0, end);
  return header.startsWith(SIGNATURE) ? { header, body: bytes.subarray(end) } : null;
}

/** Keeps `side` as the capture's latest build. False if it is that already; then only a new profile's shares replace it. */
export async function keepSnapshot(capture: Capture, sideOf: () => Side, hasNewProfile = false): Promise<boolean> {
  const latest = pathOf(capture, 'latest');
  const isNew = read(latest)?.header !== headerOf(capture);
  if (!isNew && !hasNewProfile) return false;
  const { set, hasCode, ...kept } = sideOf();
  const own = [...set.sources.values()].filter(({ name, owner }) => owner === 'user' && hasCode(name));
  const texts = new Map(own.map((source) => [source.name, set.readSource(source)]));
  const snapshot: Snapshot = {
    ...kept,
    records: kept.records.map((record) => ({ ...record, site: null, readContents: null })),
    remarks: set.remarks.data(),
    sources: set.sources,
    texts,
  };
  if (isNew && existsSync(latest)) renameSync(latest, pathOf(capture, 'previous'));
  await writeWhole(latest, Buffer.concat([Buffer.from(headerOf(capture)), serialize(snapshot)]));
  return isNew;
}

/** The last build before the capture's own that differed from it; null if none was kept, or it cannot be read. */
export function previousSide(capture: Capture, indexSource: Build['indexSource']): Side | null {
  const latest = read(pathOf(capture, 'latest'));
  const kept = latest && latest.header !== headerOf(capture) ? latest : read(pathOf(capture, 'previous'));
  if (!kept) return null;
  try {
    const { remarks, sources, texts, ...side }: Snapshot = deserialize(kept.body);
    const readSource = ({ name }: SourceFile): Uint8Array | null => texts.get(name) ?? null;
    const sourceIndex = memoPerObject((source: SourceFile) => {
      const bytes = readSource(source);
      return bytes && indexSource(bytes, source.language);
    });
    const set = { remarks: RemarkTable.from(remarks), sources, demangle, readSource, sourceIndex };
    return { ...side, set, hasCode: (file) => texts.has(file) };
  } catch {
    return null;
  }
}
