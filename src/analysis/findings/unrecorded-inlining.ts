import { Groups } from '../../model/groups.ts';
import type { LocationId } from '../../model/ids.ts';
import { type FrameId, type MachineCode, NO_FRAME } from '../../model/machine-code.ts';
import type { Evidence } from '../program/evidence.ts';
import { type FindingRecord, NO_ROWS, newRecord } from './record.ts';

/** The calls from and to the user's code that the assembly shows as inlined, each with a frame of its callee. */
function inlinedInCode(evidence: Evidence, { frames }: MachineCode): Map<LocationId, FrameId> {
  const sites = new Map<LocationId, FrameId>();
  for (let frame = 1 as FrameId; frame < frames.length; frame++) {
    const call = frames.caller(frame);
    if (call === NO_FRAME || !evidence.isUserLine(frames.location(frame))) continue;
    if (evidence.isUserLine(frames.location(call))) sites.set(evidence.site(frames.location(call)), frame);
  }
  return sites;
}

/** After its last record, GCC still inlines any static function that has a single call. */
export function settleOnlyCalls(evidence: Evidence, tooBig: FindingRecord[]): void {
  const { code } = evidence.build;
  const byCallee = new Groups<FindingRecord>();
  for (const record of tooBig) byCallee.add(record.callee, record.calleeAt, 0, record);
  const inlined = code && tooBig.length > 0 ? inlinedInCode(evidence, code) : null;
  for (const [record, another] of byCallee.all) {
    if (another || record.count > 1 || record.verdict === 'deferred') continue;
    if (!inlined) Object.assign(record, { verdict: 'unknown', note: 'OnlyCall' });
    else if (inlined.has(evidence.siteOf(record.reasons[0]))) {
      Object.assign(record, { verdict: 'inlined', optimized: 1, reasons: NO_ROWS, outcomes: NO_ROWS });
    }
  }
}

/** rustc inlines small functions before LLVM sees them, which only the assembly shows. */
export function earlyInlinings(evidence: Evidence, recorded: FindingRecord[]): FindingRecord[] {
  const { code } = evidence.build;
  if (!code?.files.some(({ unit }) => unit?.language === 'rust')) return [];
  const known = new Set(recorded.map(({ location }) => location));
  return [...inlinedInCode(evidence, code)]
    .filter(([site]) => !known.has(site) && evidence.languageAt(site) === 'rust')
    .map(([site, frame]) => {
      const inFunction = code.frames.function(code.frames.chain(frame).at(-1) as FrameId);
      const record = newRecord('call', 'inlined', site, inFunction);
      record.callee = code.frames.function(frame);
      record.optimized = 1;
      return evidence.settle(record, inFunction);
    });
}
