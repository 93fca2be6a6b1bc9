import type { RejectedFix } from '../../model/fix.ts';
import { readable } from '../rewrites/byte-string.ts';
import { type Candidate, type Candidates, conflict, idOfCandidate, interfere } from './candidate.ts';
import { isGain, type LoopState, lossBetween } from './loop-state.ts';
import type { Target } from './targets.ts';

/** What a compile showed of one candidate. `states` is null for a call. */
export type Judgement =
  | { kind: 'better' | 'same'; before: string; after: string; states: [LoopState, LoopState] | null }
  | { kind: 'failed'; reason: string }
  /** Something went wrong, and it is one of several that may be to blame. */
  | { kind: 'suspect' }
  /** Another candidate broke the compile. */
  | { kind: 'unjudged' };

export type Proof = { candidate: Candidate } & Extract<Judgement, { before: string }>;

export interface SearchOptions {
  /** How many candidates to compile for one site at most. */
  attemptsPerSite: number;
  isAllowed(candidate: Candidate): boolean;
  /** Why an earlier measurement ruled a candidate out, if one did. */
  ruledOut(candidate: Candidate): string | undefined;
}

interface SiteSearch {
  target: Target;
  queue: Candidate[];
  /** The rewrites that fit the site as it is. */
  firstIds: Set<string>;
  attempts: number;
  /** The best that is safe or allowed, and the best of all. */
  allowed: Proof | null;
  best: Proof | null;
}

const MAX_STEPS = 3;

/** Of two that do equally well, the one with fewer steps wins. */
function beats(proof: Proof, best: Proof): boolean {
  const [now, old] = [proof.states?.[1], best.states?.[1]];
  const isShorter = proof.candidate.steps.length < best.candidate.steps.length;
  if (!now || !old) return isShorter;
  return !lossBetween(old, now) && (isGain(old, now) || (isShorter && !isGain(now, old)));
}

/** Decides which candidates to compile next, and keeps the best for each site. It compiles nothing itself. */
export class Search {
  readonly rejected: RejectedFix[] = [];
  private readonly sites: SiteSearch[] = [];
  /** Suspects are halved until each is alone. Only those with the same mark are compiled together. */
  private readonly halves = new Map<Candidate, string>();
  private readonly seenTexts = new Set<string>();

  constructor(
    private readonly candidates: Candidates,
    private readonly options: SearchOptions,
  ) {}

  get siteCount(): number {
    return this.sites.length;
  }

  add(target: Target): void {
    const { candidates, refused } = this.candidates.first(target);
    for (const { id, refusal } of refused) this.note(target, id, readable(refusal), 'precondition');
    const queue = this.ordered(candidates);
    if (queue.length > 0)
      this.sites.push({
        target,
        queue,
        firstIds: new Set(candidates.map(idOfCandidate)),
        attempts: 0,
        allowed: null,
        best: null,
      });
  }

  reject(candidate: Candidate, reason: string, by: RejectedFix['by']): void {
    this.note(candidate.target, idOfCandidate(candidate), reason, by);
  }

  private note({ id: finding, at: { file, line } }: Target, id: string, reason: string, by: RejectedFix['by']): void {
    this.rejected.push({ id, finding, file, line, reason, by });
  }

  private rank(candidate: Candidate): number {
    return candidate.assumes.length === 0 ? 0 : this.options.isAllowed(candidate) ? 1 : 2;
  }

  /** Without those that are known to fail, or that give a text which was tried already. Safe ones come first. */
  private ordered(candidates: Candidate[]): Candidate[] {
    const isNew = (candidate: Candidate): boolean => {
      const key = JSON.stringify([candidate.target.id, candidate.edits]);
      const reason = this.options.ruledOut(candidate);
      if (reason) this.reject(candidate, reason, 'measurement');
      return !reason && !this.seenTexts.has(key) && Boolean(this.seenTexts.add(key));
    };
    return candidates.filter(isNew).sort((a, b) => this.rank(a) - this.rank(b));
  }

  /** Empty once the search is over. */
  nextBatch(): Candidate[] {
    const waiting = this.sites.flatMap(({ queue, attempts }) =>
      attempts < this.options.attemptsPerSite ? queue.slice(0, 1) : [],
    );
    const half = this.halves.get(waiting.find((candidate) => this.halves.has(candidate)) ?? waiting[0]);
    const batch: Candidate[] = [];
    for (const candidate of waiting) {
      if (this.halves.get(candidate) === half && !batch.some((other) => interfere(candidate, other)))
        batch.push(candidate);
    }
    return batch;
  }

  record(judgements: ReadonlyMap<Candidate, Judgement>): void {
    const suspects = [...judgements].flatMap(([candidate, { kind }]) => (kind === 'suspect' ? [candidate] : []));
    for (const [i, suspect] of suspects.entries())
      this.halves.set(suspect, `${this.halves.get(suspect) ?? ''}${i % 2}`);
    for (const [candidate, judgement] of judgements) {
      const site = this.sites.find(({ target }) => target === candidate.target) as SiteSearch;
      if (judgement.kind === 'suspect' || judgement.kind === 'unjudged') continue;
      site.queue.shift();
      site.attempts++;
      if (judgement.kind === 'failed') this.reject(candidate, judgement.reason, 'compiler');
      else this.advance(site, { candidate, ...judgement });
    }
  }

  private advance(site: SiteSearch, proof: Proof): void {
    const { candidate, states } = proof;
    if (proof.kind === 'same') this.reject(candidate, `nothing got better: ${proof.after}`, 'compiler');
    else {
      if (!site.best || beats(proof, site.best)) site.best = proof;
      if (this.rank(candidate) < 2 && (!site.allowed || beats(proof, site.allowed))) site.allowed = proof;
    }
    const { best } = site;
    if (best && !best.states?.[1].scalar) {
      // Its last step may be all that it needs.
      const last = best.candidate.steps.at(-1)?.id;
      site.queue = site.queue.filter(
        (other) => other.steps.length < best.candidate.steps.length && other.steps.at(-1)?.id === last,
      );
      return;
    }

    // A rewrite that changes the reason has removed one cause, and has brought the next to light.
    const hasMovedOn = proof.kind === 'better' || states === null || states[0].causes !== states[1].causes;
    // Otherwise only a rewrite that it has made possible is worth a compile.
    const isPromising = ({ steps }: Candidate): boolean => hasMovedOn || !site.firstIds.has(steps[steps.length - 1].id);
    const more =
      candidate.steps.length < MAX_STEPS ? this.ordered(this.candidates.onTopOf(candidate).filter(isPromising)) : [];
    const sooner = site.queue.filter(
      ({ steps }) => !hasMovedOn || (steps.length > 1 && steps.length === candidate.steps.length),
    );
    site.queue = [...sooner, ...more, ...site.queue.filter((other) => !sooner.includes(other))];
  }

  /** The best candidates, hottest first. Of two allowed ones that change the same lines, the second is rejected. */
  winners(): Proof[] {
    const kept: Proof[] = [];
    for (const proof of this.sites.flatMap(({ allowed, best }) => [...new Set([allowed ?? [], best ?? []].flat())])) {
      const { candidate } = proof;
      const isRival = (other: Candidate): boolean =>
        this.rank(candidate) < 2 && this.rank(other) < 2
          ? conflict(candidate, other)
          : other.target.file === candidate.target.file &&
            JSON.stringify(other.edits) === JSON.stringify(candidate.edits);
      const rival = kept.map((each) => each.candidate).find(isRival);
      if (rival)
        this.reject(
          candidate,
          `${idOfCandidate(rival)} at line ${rival.target.at.line} changes the same lines`,
          'conflict',
        );
      else kept.push(proof);
    }
    return kept;
  }
}
