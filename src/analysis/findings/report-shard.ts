import type { Pools } from '../../model/pools.ts';
import type { RemarkTable } from '../../model/remark-table.ts';
import { VarintReader, VarintWriter } from '../../model/report/varints.ts';
import { type IdTranslator, packFindings, unpackFindings } from './pack.ts';
import type { FindingRecord } from './record.ts';

/** Some of a report's findings, with the remarks that they rest on. */
export interface FindingShard {
  remarks: RemarkTable;
  records: FindingRecord[];
  /** Each record's place among all the report's findings. */
  places: Int32Array;
}

/** The findings at `places` of `all`, as the bytes of one data script. */
export function writeFindingShard(
  remarks: RemarkTable,
  all: readonly FindingRecord[],
  places: Int32Array,
  ids: IdTranslator,
): Uint8Array {
  const chosen: FindingRecord[] = [];
  for (let i = 0; i < places.length; i++) chosen.push(all[places[i]]);
  const { records, evidence, units } = packFindings(remarks, chosen, ids);
  const unitBytes = new TextEncoder().encode(JSON.stringify(units));
  const out = new VarintWriter(4 * (places.length + records.length + evidence.length) + unitBytes.length + 32);
  for (const values of [places, records, evidence]) out.array(values);
  out.unsigned(unitBytes.length);
  out.raw(unitBytes);
  return out.view();
}

export function readFindingShard(bytes: Uint8Array, pools: Pools): FindingShard {
  const input = new VarintReader(bytes);
  const [places, records, evidence] = [input.array(), input.array(), input.array()];
  const units = JSON.parse(new TextDecoder().decode(input.raw(input.unsigned())));
  return { places, ...unpackFindings({ records, evidence, units }, pools) };
}
