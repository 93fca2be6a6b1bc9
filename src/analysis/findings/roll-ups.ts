import type { RemarkSet } from '../../model/build.ts';
import type { RollUp } from '../../model/finding.ts';
import type { StringId } from '../../model/ids.ts';
import { append } from '../../model/multimap.ts';
import { causeLookup } from '../advice/cause-lookup.ts';
import { causeWithId } from '../advice/causes.ts';
import { settingsOf } from '../advice/facts/build-settings.ts';
import { libraryJobOf } from '../advice/facts/library-functions.ts';
import { sourceAt } from '../describe.ts';
import { type FindingRecord, idOf } from '../topics/finding-record.ts';
import { plural } from '../words.ts';
import { shortName } from './headline.ts';

/** A function with fewer calls in loops than this is better seen call by call. */
const MIN_CALLS_IN_LOOPS = 3;

interface Rule {
  id: string;
  /** The main cause that its members share. */
  cause: string;
  /** Those of the findings with that cause that the change would mend. */
  members(records: FindingRecord[], set: RemarkSet): FindingRecord[];
  text(members: FindingRecord[], set: RemarkSet): string;
}

const isRust = (set: RemarkSet, { location }: FindingRecord): boolean => sourceAt(set, location)?.language === 'rust';
/** Whether mending its main cause would let a loop vectorize. */
const hasOneCause = ({ obstacles }: FindingRecord): boolean =>
  obstacles.slice(1).every(({ cause }) => cause !== null && !causeWithId(cause).rulesOutVectors);

function mostCalled(calls: FindingRecord[]): FindingRecord[] {
  const byCallee = new Map<StringId, FindingRecord[]>();
  for (const call of calls) append(byCallee, call.callee, call);
  const weight = (group: FindingRecord[]): number => group.reduce((sum, { score }) => sum + score, 0);
  const candidates = [...byCallee.values()].filter(({ length }) => length >= MIN_CALLS_IN_LOOPS);
  return candidates.sort((a, b) => weight(b) - weight(a))[0] ?? [];
}

const RULES: Rule[] = [
  {
    id: 'vectorizer-off',
    cause: 'vectorizer-off',
    members: (loops) =>
      loops.filter(({ obstacles: [{ name }] }) => name === 'VectorizerOff' || name === 'MissedForceOnly'),
    text: (loops) =>
      `${plural(loops.length, 'loop')} that the vectorizer did not look at: raise the optimization level`,
  },
  {
    id: 'lto',
    cause: 'defined-elsewhere',
    members: (calls) => calls.filter(({ unit }) => !settingsOf(unit).hasLto),
    text(calls) {
      const callees = new Set(calls.map(({ callee }) => callee)).size;
      return `${plural(calls.length, 'call')} to ${plural(callees, 'function')} defined in other files: turn on LTO`;
    },
  },
  {
    id: 'reassociate',
    cause: 'float-order',
    members: (loops, set) => loops.filter((loop) => hasOneCause(loop) && !isRust(set, loop)),
    text: (loops) =>
      `${plural(loops.length, 'loop')} kept scalar by the order of floating-point operations: allow reassociation, which changes rounding`,
  },
  {
    id: 'math-errno',
    cause: 'call-in-loop',
    members: (loops, { remarks }) =>
      loops.filter(
        (loop) => libraryJobOf(remarks.pools.text(loop.callee)) === 'square-root' && settingsOf(loop.unit).mathErrno,
      ),
    text: (loops) =>
      `${plural(loops.length, 'loop')} kept scalar by \`sqrt\` setting \`errno\`: use \`-fno-math-errno\``,
  },
  {
    id: 'cpu-level',
    cause: 'missing-instruction',
    members: (loops) => loops,
    text: (loops) =>
      `${plural(loops.length, 'loop')} that call a function where newer CPUs have an instruction: build for x86-64-v3`,
  },
  {
    id: 'trapping-math',
    cause: 'trapping-math',
    members: (loops) => loops.filter(hasOneCause),
    text: (loops) =>
      `${plural(loops.length, 'loop')} kept scalar by floating-point exceptions: use \`-fno-trapping-math\``,
  },
  {
    id: 'split-callee',
    cause: 'too-big',
    members: (calls) => mostCalled(calls.filter(({ depth }) => depth > 0)),
    text: (calls, set) =>
      `${plural(calls.length, 'call')} in loops to \`${shortName(set, calls[0].callee)}\`, which is too big to inline: move its rare paths out`,
  },
];

/** The causes that several findings share, and that one change would remove. */
export function rollUps(set: RemarkSet, records: readonly FindingRecord[]): RollUp[] {
  const causeOf = causeLookup(set.remarks);
  const byCause = new Map<string | undefined, FindingRecord[]>(RULES.map(({ cause }) => [cause, []]));
  for (const record of records) {
    const { score, topic, note, obstacles, reasons } = record;
    if (score === 0 || record.shareKind === 'library' || (topic !== 'loop' && topic !== 'call')) continue;
    const main = topic === 'loop' ? obstacles[0]?.cause : reasons.length > 0 ? causeOf(reasons[0])?.id : null;
    if (note === null && main) byCause.get(main)?.push(record);
  }
  return RULES.flatMap(({ id, cause, members, text }) => {
    const found = members(byCause.get(cause) ?? [], set);
    if (found.length < 2) return [];
    return {
      id,
      text: text(found, set),
      // There can be thousands, and a report's front page needs none.
      get findings() {
        return found.map(idOf);
      },
    };
  });
}
