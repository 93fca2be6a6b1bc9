import { CONTENT_KINDS, FREQUENCIES } from '../../model/contents.ts';
import { BASES, SHARE_KINDS, TOPICS, VECTORIZERS, VERDICTS } from '../../model/finding.ts';
import type { HotnessId, LocationId, Row, StringId } from '../../model/ids.ts';
import { grown } from '../../model/int-list.ts';
import { NO_FRAME } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import type { PoolCopier } from '../../model/pool-copier.ts';
import type { Pools } from '../../model/pools.ts';
import { CELLS_PER_ROW, RemarkTable } from '../../model/remark-table.ts';
import { VarintReader, VarintWriter } from '../../model/report/varints.ts';
import {
  type ContentRecord,
  contentsOf,
  type FindingRecord,
  NO_ROWS,
  NOTES,
  newRecord,
  type Obstacle,
} from '../topics/finding-record.ts';

export type IdTranslator = Pick<PoolCopier, 'string' | 'location' | 'argumentList' | 'type' | 'hotness'>;

/** Some of a report's findings. Their rows belong to `remarks`, from which to make the set that describes them. */
export interface FindingShard {
  remarks: RemarkTable;
  records: FindingRecord[];
  /** Each record's place among all the report's findings. */
  places: Int32Array;
}

const NOTHING: readonly never[] = [];
const SHARE_SCALE = 1e7;
/** The ids of a finding's advice, and its proven fixes. */
export type ReportedFixes = [FindingRecord['fixes'], FindingRecord['provenFixes']];

const BYTES_PER_RECORD = 96;
/** Describing needs only a row's first cells: its type, function, location and arguments. */
const CELLS_KEPT = 4;

/**
 * The findings at `places` of `all`, with the remarks that they rest on and the ids of their fixes, as the bytes of one
 * data script. Reports get published, so nothing of a record's unit is written: its flags can hold secrets.
 */
export function writeFindingShard(
  remarks: RemarkTable,
  all: readonly FindingRecord[],
  places: Int32Array,
  ids: IdTranslator,
  fixesOf: (record: FindingRecord) => ReportedFixes,
): Uint8Array {
  const out = new VarintWriter(BYTES_PER_RECORD * places.length + 1024);
  const textLists = new Map<string, number>();

  function placeOf(texts: readonly unknown[]): number {
    const json = JSON.stringify(texts);
    if (!textLists.has(json)) textLists.set(json, textLists.size);
    return textLists.get(json) as number;
  }

  const placeOfAdvice = memo((ids: string): number => placeOf([ids ? ids.split(',') : [], []]));

  /** Most findings have no proven fix, and share their advice with thousands. */
  function placeOfFixes(fixes: ReportedFixes): number {
    return fixes[1].length > 0 ? placeOf(fixes) : placeOfAdvice(fixes[0].length === 1 ? fixes[0][0] : fixes[0].join());
  }

  function writeRows(rows: readonly Row[]): void {
    out.unsigned(rows.length);
    for (let i = 0; i < rows.length; i++) {
      out.unsigned(ids.type(remarks.type(rows[i])));
      out.unsigned(ids.string(remarks.function(rows[i])));
      out.unsigned(ids.location(remarks.location(rows[i])));
      out.unsigned(ids.argumentList(remarks.arguments(rows[i])));
    }
  }

  function writeCopy(copy: FindingRecord['copies'][number]): void {
    out.unsigned(2 * ids.string(copy.function) + Number(copy.optimized));
  }

  function writeContent({ kind, location, callee, mnemonic, when }: ContentRecord): void {
    out.unsigned(CONTENT_KINDS.indexOf(kind));
    out.unsigned(ids.location(location));
    out.unsigned(ids.string(callee));
    out.unsigned(ids.string(mnemonic));
    out.unsigned(FREQUENCIES.indexOf(when));
  }

  function writeObstacle({ cause, name, detail, at, callees }: Obstacle): void {
    out.unsigned(placeOf([cause, name, detail]));
    out.unsigned(ids.location(at));
    out.unsigned(callees.length === 0 ? 0 : 1 + ids.string(callees[0]));
  }

  function writeRecord(record: FindingRecord): void {
    out.unsigned(TOPICS.indexOf(record.topic));
    out.unsigned(VERDICTS.indexOf(record.verdict));
    out.unsigned(ids.location(record.location));
    out.unsigned(ids.string(record.symbol));
    out.unsigned(ids.location(record.definition));
    out.unsigned(ids.string(record.callee));
    out.unsigned(ids.location(record.calleeAt));
    out.unsigned(record.calleeSize);
    out.unsigned(ids.string(record.within));
    out.unsigned(ids.hotness(record.hotness));
    out.unsigned(Number(record.isUser));
    out.unsigned(record.score);
    out.unsigned(
      record.share === null
        ? 0
        : 1 + Math.round(record.share * SHARE_SCALE) * SHARE_KINDS.length + SHARE_KINDS.indexOf(record.shareKind),
    );
    out.unsigned(record.depth);
    out.unsigned(record.count);
    out.unsigned(record.optimized);
    out.unsigned(BASES.indexOf(record.basis));
    out.unsigned(record.lanes);
    out.unsigned(VECTORIZERS.indexOf(record.vectorizedBy));
    out.unsigned(record.copies.length);
    record.copies.forEach(writeCopy);
    out.unsigned(NOTES.indexOf(record.note));
    out.unsigned(ids.location(record.noteAt));
    out.unsigned(placeOfFixes(fixesOf(record)));
    out.unsigned(record.idHigh);
    out.unsigned(record.idLow);
    const contents = contentsOf(record);
    out.unsigned(contents.length);
    contents.forEach(writeContent);
    out.unsigned(record.obstacles.length);
    record.obstacles.forEach(writeObstacle);
    writeRows(record.topic === 'loop' ? NO_ROWS : record.reasons);
    writeRows(record.outcomes);
  }

  out.array(places);
  for (let i = 0; i < places.length; i++) writeRecord(all[places[i]]);
  const json = new TextEncoder().encode(`[${[...textLists.keys()]}]`);
  out.unsigned(json.length);
  out.raw(json);
  return out.view();
}

export function readFindingShard(bytes: Uint8Array, pools: Pools): FindingShard {
  const input = new VarintReader(bytes);
  const next = <T extends number>(): T => input.unsigned() as T;
  let cells = new Int32Array(0);
  let rowCount = 0;
  const fixPlaces: number[] = [];
  const obstaclePlaces: [Obstacle, number][] = [];

  function readRow(): Row {
    const at = rowCount * CELLS_PER_ROW;
    if (at === cells.length) cells = grown(cells, 1024 * CELLS_PER_ROW);
    for (let cell = 0; cell < CELLS_KEPT; cell++) cells[at + cell] = next();
    return rowCount++ as Row;
  }

  /** Most lists are empty or have one item, for which `Array.from` is slow. */
  function readList<Item>(readItem: () => Item): readonly Item[] {
    const length = next();
    return length === 0 ? NOTHING : length === 1 ? [readItem()] : Array.from({ length }, readItem);
  }

  function readCopy(): FindingRecord['copies'][number] {
    const copy = next();
    return { function: (copy >> 1) as StringId, optimized: copy % 2 === 1 };
  }

  const readContent = (): ContentRecord => ({
    kind: CONTENT_KINDS[next()],
    location: next<LocationId>(),
    callee: next<StringId>(),
    mnemonic: next<StringId>(),
    when: FREQUENCIES[next()],
    frame: NO_FRAME,
  });

  function readObstacle(): Obstacle {
    const [place, at, callee] = [next(), next<LocationId>(), next() - 1];
    const obstacle = {
      cause: null,
      name: '',
      detail: '',
      at,
      callees: callee < 0 ? [] : [callee as StringId],
      rows: [],
    };
    obstaclePlaces.push([obstacle, place]);
    return obstacle;
  }

  function readRecord(): FindingRecord {
    const record = newRecord(TOPICS[next()], VERDICTS[next()], next<LocationId>(), next<StringId>());
    record.definition = next<LocationId>();
    record.callee = next<StringId>();
    record.calleeAt = next<LocationId>();
    record.calleeSize = next();
    record.within = next<StringId>();
    record.hotness = next<HotnessId>();
    record.isUser = next() === 1;
    record.score = next();
    const cost = next() - 1;
    if (cost >= 0) {
      record.share = Math.floor(cost / SHARE_KINDS.length) / SHARE_SCALE;
      record.shareKind = SHARE_KINDS[cost % SHARE_KINDS.length];
    }
    record.depth = next();
    record.count = next();
    record.optimized = next();
    record.basis = BASES[next()];
    record.lanes = next();
    record.vectorizedBy = VECTORIZERS[next()];
    record.copies = readList(readCopy);
    record.note = NOTES[next()];
    record.noteAt = next<LocationId>();
    fixPlaces.push(next());
    record.idHigh = next();
    record.idLow = next();
    const contents = readList(readContent);
    if (contents.length > 0) record.readContents = () => contents;
    record.obstacles = readList(readObstacle);
    record.reasons = readList(readRow);
    record.outcomes = readList(readRow);
    return record;
  }

  const places = input.array();
  const records = Array.from(places, readRecord);
  const textLists: unknown[] = JSON.parse(new TextDecoder().decode(input.raw(next())));
  records.forEach((record, i) => {
    [record.fixes, record.provenFixes] = textLists[fixPlaces[i]] as ReportedFixes;
  });
  for (const [obstacle, place] of obstaclePlaces)
    [obstacle.cause, obstacle.name, obstacle.detail] = textLists[place] as string[];
  return { places, records, remarks: new RemarkTable(pools, cells.subarray(0, rowCount * CELLS_PER_ROW)) };
}
