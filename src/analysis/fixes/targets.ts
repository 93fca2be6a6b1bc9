import type { Build } from '../../model/build.ts';
import type { LocationId } from '../../model/ids.ts';
import type { Position } from '../../model/source-file.ts';
import { positionOf } from '../describe.ts';
import { programOf } from '../program/program.ts';
import { type FindingRecord, idOf } from '../topics/finding-record.ts';
import type { ProjectFiles } from './project-files.ts';

/** A loop or a call that rewrites are tried on. */
export interface Target {
  id: string;
  record: FindingRecord;
  at: Position;
  /** The file to edit, and the offset in it of the loop or of the callee. */
  file: string;
  offset: number;
}

/** Of the samples. No fix to a colder site could be measured. */
const MIN_SHARE = 0.005;
/** From this share on, a loop that has inner loops is worth a try as well. */
const LARGE_SHARE = 0.05;
/** In machine instructions. Inlining more seldom pays, unless samples show that the call is hot. */
const SMALL_CALLEE = 100;
const LARGE_CALLEE = 400;

function isWorthTrying({ topic, verdict, share, depth, calleeSize }: FindingRecord, isAskedFor: boolean): boolean {
  if (!isAskedFor && share !== null && share < MIN_SHARE) return false;
  const isHot = isAskedFor || (share ?? 0) >= LARGE_SHARE;
  if (topic === 'loop') return verdict.endsWith('vectorized') || (isHot && verdict === 'outer');
  const pays = isAskedFor || (share === null ? depth > 0 && calleeSize <= SMALL_CALLEE : calleeSize <= LARGE_CALLEE);
  return topic === 'call' && /^(not|partly)-inlined$/.test(verdict) && pays;
}

/** The sites among findings that rewrites may help, hottest first. Of the calls to one function, the first stands for all. */
export function targetsIn(
  build: Build,
  records: readonly FindingRecord[],
  files: ProjectFiles,
  isAskedFor: boolean,
): Target[] {
  const seen = new Set<string>();
  // A remark on a call into another crate does not say where the callee is.
  const definitionOf = ({ callee, calleeAt }: FindingRecord): LocationId =>
    build.remarks.pools.lineAt(calleeAt) > 0 ? calleeAt : programOf(build).evidence.functions.definitions.of(callee);
  return records
    .filter((record) => isWorthTrying(record, isAskedFor))
    .sort((a, b) => (b.share ?? 0) - (a.share ?? 0))
    .flatMap((record): Target | [] => {
      const at = positionOf(build, record.location);
      const place = record.topic === 'loop' ? at : positionOf(build, definitionOf(record));
      const file = place && place.line > 0 ? files.original(place.file) : null;
      if (!at || !place || !file) return [];
      const loop = record.site?.kind === 'loop' ? record.site.source : null;
      const callee = record.topic === 'call' ? file.functionAt(place.line, 0) : null;
      const offset =
        loop?.range.start ?? callee?.body.start ?? file.lines.startOf(place.line) + Math.max(place.column - 1, 0);
      const key = `${offset} ${place.file}`;
      if (seen.has(key) || (record.topic === 'call' && !callee)) return [];
      seen.add(key);
      return { id: idOf(record), record, at, file: place.file, offset };
    });
}
