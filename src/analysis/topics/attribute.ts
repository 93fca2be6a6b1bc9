import type { StringId } from '../../model/ids.ts';
import { NO_FRAME } from '../../model/machine-code.ts';
import type { Evidence } from '../program/evidence.ts';
import type { FindingRecord } from './finding-record.ts';

/** Gives a new finding its owner, its compile and the function that it is written in. `inFunction` holds a copy of it. */
export function attribute(evidence: Evidence, record: FindingRecord, inFunction: StringId): FindingRecord {
  const { definitions } = evidence.functions;
  const { location, site } = record;
  record.isUser = site ? site.isUser : evidence.isUsers(location, inFunction);
  record.basis = site?.basis ?? 'remarks';
  record.unit = evidence.functions.unitOf(inFunction);
  if (!record.isUser && !evidence.external) return record;
  const framed = site && site.frame !== NO_FRAME ? evidence.build.code?.frames.function(site.frame) : undefined;
  const isOwnLine = framed !== undefined || evidence.distinguishingFunction(location, inFunction) === 0;
  // An inlined function's frame may have only its plain name, which does not tell its instantiations apart.
  const known = framed !== undefined && evidence.hasLine(definitions.of(framed)) ? framed : inFunction;
  const holder = isOwnLine ? definitions.holding(location, known) : null;
  record.symbol = holder ? definitions.symbolOf(holder, known) : framed || inFunction;
  record.definition = holder ? holder.location : definitions.of(record.symbol);
  return record;
}
