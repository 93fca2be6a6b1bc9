import { TOPICS, VERDICTS } from '../../model/finding.ts';
import type { HotnessId, LocationId, Row, StringId } from '../../model/ids.ts';
import { IntList } from '../../model/int-list.ts';
import type { PoolCopier } from '../../model/pool-copier.ts';
import type { Pools } from '../../model/pools.ts';
import { CELLS_PER_ROW, RemarkTable } from '../../model/remark-table.ts';
import { type FindingRecord, NO_ROWS, NOTES, newRecord, type UnitFacts } from './record.ts';

export type IdTranslator = Pick<PoolCopier, 'string' | 'location' | 'argumentList' | 'type' | 'hotness'>;

/** Findings with the remarks that they rest on, for the report. */
export interface PackedFindings {
  records: Int32Array;
  /** The cells of a remark table. */
  evidence: Int32Array;
  /** Plain JSON. */
  units: UnitFacts[];
}

/** Packs records in the order given, with their ids translated into other pools. */
export function packFindings(
  remarks: RemarkTable,
  records: readonly FindingRecord[],
  ids: IdTranslator,
): PackedFindings {
  const words = new IntList();
  const evidence = new IntList();
  const packedRows = new Int32Array(remarks.length);
  const units = new Map<UnitFacts | null, number>([[null, 0]]);

  function pushRows(rows: readonly Row[]): void {
    words.push(rows.length);
    for (const row of rows) {
      if (packedRows[row] === 0) {
        evidence.push(ids.type(remarks.type(row)));
        evidence.push(ids.string(remarks.function(row)));
        evidence.push(ids.location(remarks.location(row)));
        evidence.push(ids.argumentList(remarks.arguments(row)));
        while (evidence.length % CELLS_PER_ROW !== 0) evidence.push(0);
        packedRows[row] = evidence.length / CELLS_PER_ROW;
      }
      words.push(packedRows[row] - 1);
    }
  }

  for (const record of records) {
    if (!units.has(record.unit)) units.set(record.unit, units.size);
    words.push(TOPICS.indexOf(record.topic));
    words.push(VERDICTS.indexOf(record.verdict));
    words.push(ids.location(record.location));
    words.push(ids.string(record.symbol));
    words.push(ids.location(record.definition));
    words.push(ids.string(record.callee));
    words.push(ids.location(record.calleeAt));
    words.push(ids.hotness(record.hotness));
    words.push(Number(record.isUser));
    words.push(record.score);
    words.push(record.depth);
    words.push(record.count);
    words.push(record.optimized);
    words.push(NOTES.indexOf(record.note));
    words.push(ids.location(record.noteAt));
    words.push(units.get(record.unit) as number);
    words.push(record.idHigh);
    words.push(record.idLow);
    pushRows(record.reasons);
    pushRows(record.outcomes);
  }
  return {
    records: words.values.subarray(0, words.length),
    evidence: evidence.values.subarray(0, evidence.length),
    units: [...units.keys()]
      .filter((unit) => unit !== null)
      .map(({ compiler, flags, cpu, target, shipped }) => ({ compiler, flags, cpu, target, shipped })),
  };
}

/** The records' rows belong to the returned table: make the `RemarkSet` that describes them from it. */
export function unpackFindings(
  { records: words, evidence, units }: PackedFindings,
  pools: Pools,
): { remarks: RemarkTable; records: FindingRecord[] } {
  const records: FindingRecord[] = [];
  let at = 0;
  const next = <T extends number>(): T => words[at++] as T;
  const nextRows = (): readonly Row[] => {
    const length = next();
    return length === 0 ? NO_ROWS : Array.from({ length }, next<Row>);
  };
  while (at < words.length) {
    const record = newRecord(TOPICS[next()], VERDICTS[next()], next<LocationId>(), next<StringId>());
    record.definition = next<LocationId>();
    record.callee = next<StringId>();
    record.calleeAt = next<LocationId>();
    record.hotness = next<HotnessId>();
    record.isUser = next() === 1;
    record.score = next();
    record.depth = next();
    record.count = next();
    record.optimized = next();
    record.note = NOTES[next()];
    record.noteAt = next<LocationId>();
    record.unit = units[next() - 1] ?? null;
    record.idHigh = next();
    record.idLow = next();
    record.reasons = nextRows();
    record.outcomes = nextRows();
    records.push(record);
  }
  return { remarks: new RemarkTable(pools, evidence), records };
}
