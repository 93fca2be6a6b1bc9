import type { AssumptionName } from '../../model/fix.ts';
import { groupBy } from '../../model/multimap.ts';
import { edited, type Offer, offersForCallee, offersForLoop, type ProjectView } from '../rewrites/propose.ts';
import type { Assumption, Proposal } from '../rewrites/rewrite.ts';
import type { FileIndex } from '../source/source-index.ts';
import { holds, type Span, spanAt } from '../source/span.ts';
import { type CountedEdit, type LineSpan, lineEdits, linesOfSpan, overlap } from './line-edits.ts';
import type { ProjectFiles } from './project-files.ts';
import type { Target } from './targets.ts';

/** One or more rewrites on top of one another, for one site. */
export interface Candidate {
  target: Target;
  steps: { id: string; title: string; assumes: AssumptionName[] }[];
  assumes: Assumption[];
  /** The file with this candidate alone. */
  text: FileIndex;
  edits: CountedEdit[];
  /** The code that is judged: in the original, and in `text`. */
  before: LineSpan;
  after: Span;
  /** The original lines whose machine code it may change. */
  reach: LineSpan;
  /** The headers of new loops that run only a few iterations, without white space. */
  briefLoops: string[];
}

export const idOfCandidate = ({ steps }: Pick<Candidate, 'steps'>): string => steps.map(({ id }) => id).join('+');

export const isBrief = ({ briefLoops }: Candidate, header: string): boolean =>
  briefLoops.includes(header.replace(/\s/g, ''));

/** These make each iteration cheaper. The others only clear the way for vectorizing. */
const FOR_VECTOR_LOOPS = ['interchange', 'single-precision', 'reciprocal', 'wide-index'];

type Accepted = Offer & Proposal & { region: Span };

const isAccepted = (offer: Offer): offer is Accepted => 'edits' in offer;
const hull = (spans: readonly Span[]): Span => ({
  start: Math.min(...spans.map(({ start }) => start)),
  end: Math.max(...spans.map(({ end }) => end)),
});

/** Makes the candidates for a project's sites. */
export class Candidates {
  /** By function: the names that each site's candidates bring into it. */
  private readonly newNames = new Map<string, Map<Target, Set<string>>>();

  constructor(private readonly files: ProjectFiles) {}

  /** A site's first candidates, and the rewrites that fit it but were refused. */
  first(target: Target): { candidates: Candidate[]; refused: { id: string; refusal: string }[] } {
    const original = this.files.original(target.file) as FileIndex;
    const offersFor = target.record.topic === 'loop' ? offersForLoop : offersForCallee;
    const offers = offersFor(original, target.offset, this.viewFor(target)).filter(
      ({ id }) => target.record.verdict !== 'vectorized' || FOR_VECTOR_LOOPS.includes(id),
    );
    return {
      candidates: offers.filter(isAccepted).map((offer) => this.build(target, null, [offer])),
      refused: offers.flatMap((offer) => ('refusal' in offer ? offer : [])),
    };
  }

  /** Each other rewrite on top of a candidate, made on all the loops that it has left. */
  onTopOf(parent: Candidate): Candidate[] {
    const { target, text, after, steps } = parent;
    const view = this.viewFor(target);
    const owner = spanAt(text.functions, after.end - 1);
    const loops =
      owner?.loops
        .filter(({ range }) => holds(after, range.start))
        .filter(({ header }) => !isBrief(parent, text.code(header))) ?? [];
    const offers =
      target.record.topic === 'call'
        ? offersForCallee(text, after.end - 1, view)
        : loops.flatMap(({ range }) => offersForLoop(text, range.start, view));
    const fitting = offers
      .filter(isAccepted)
      .filter(({ id, region }) => region.start >= after.start && !steps.some((step) => step.id === id));
    return [...groupBy(fitting, ({ id }) => id).values()].map((all) => {
      const meet = (a: Accepted, b: Accepted): boolean =>
        a.edits.some((x) => b.edits.some((y) => x.start <= y.end && y.start <= x.end));
      return this.build(
        target,
        parent,
        all.filter((offer, i) => !all.slice(0, i).some((other) => meet(offer, other))),
      );
    });
  }

  private namesIn(target: Target): Map<Target, Set<string>> {
    const owner = spanAt((this.files.original(target.file) as FileIndex).functions, target.offset);
    const key = `${owner?.start} ${target.file}`;
    return this.newNames.get(key) ?? (this.newNames.set(key, new Map()).get(key) as Map<Target, Set<string>>);
  }

  private viewFor(target: Target): ProjectView {
    const others = [...this.namesIn(target)].flatMap(([other, names]) => (other === target ? [] : [...names]));
    return { ...this.files.viewFrom(target.file, target.record), reservedNames: new Set(others) };
  }

  private build(target: Target, parent: Candidate | null, offers: Accepted[]): Candidate {
    const original = this.files.original(target.file) as FileIndex;
    const from = parent?.text ?? original;
    const edits = offers.flatMap((offer) => offer.edits);
    const bytes = edited(from, edits);
    const text = this.files.index(bytes, from.grammar) as FileIndex;
    const [{ id, title, reach }] = offers;
    const judged = hull([...(parent ? [parent.after] : offers.map(({ region }) => region)), ...(reach ? [] : edits)]);
    const growth = bytes.length - from.source.bytes.length;
    const before = parent?.before ?? linesOfSpan(original, judged);
    const owner = spanAt(original.functions, target.offset);
    const names = this.namesIn(target);
    names.set(
      target,
      new Set([...(names.get(target) ?? []), ...edits.flatMap((edit) => edit.text.match(/\w+/g) ?? [])]),
    );
    const assumes = [...(parent?.assumes ?? []), ...offers.flatMap((offer) => offer.assumes)];
    return {
      target,
      steps: [
        ...(parent?.steps ?? []),
        { id, title, assumes: offers.flatMap((offer) => offer.assumes.map(({ name }) => name)) },
      ],
      assumes: assumes.filter(({ clause }, i) => assumes.findIndex((other) => other.clause === clause) === i),
      text,
      edits: lineEdits(original, text),
      before,
      after: { start: judged.start + (reach ? growth : 0), end: judged.end + growth },
      reach: reach && owner ? linesOfSpan(original, owner) : (parent?.reach ?? before),
      briefLoops: [
        ...(parent?.briefLoops ?? []),
        ...offers.flatMap(({ briefLoop }) => briefLoop?.replace(/\s/g, '') ?? []),
      ],
    };
  }
}

/** Whether two candidates cannot both be in one text. */
export function conflict(a: Candidate, b: Candidate): boolean {
  const touched = ({ edits, before }: Candidate): LineSpan[] => [
    before,
    ...edits.map(({ line, removed }) => ({ first: line, end: line + removed })),
  ];
  return a.target.file === b.target.file && touched(a).some((x) => touched(b).some((y) => overlap(x, y)));
}

/** Whether one compile could not tell which of two candidates made a loop better. */
export function interfere(a: Candidate, b: Candidate): boolean {
  const isCallIn = ({ target }: Candidate, other: Candidate): boolean =>
    target.at.file === other.target.file && overlap({ first: target.at.line, end: target.at.line + 1 }, other.reach);
  return (
    conflict(a, b) || isCallIn(a, b) || isCallIn(b, a) || (a.target.file === b.target.file && overlap(a.reach, b.reach))
  );
}
