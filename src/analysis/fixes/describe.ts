import type { ProvenFix } from '../../model/fix.ts';
import type { Speedup } from '../../model/profiled-run.ts';
import { readable } from '../rewrites/byte-string.ts';
import type { FileIndex } from '../source/source-index.ts';
import { idOfCandidate } from './candidate.ts';
import { patchOf } from './line-edits.ts';
import type { ProjectFiles } from './project-files.ts';
import type { Proof } from './search.ts';

function sentenceOf(clauses: readonly string[]): string {
  return clauses.length > 1 ? `${clauses.slice(0, -1).join(', ')}, and ${clauses.at(-1)}` : clauses[0];
}

export function describeProof(
  { candidate, before, after }: Proof,
  files: ProjectFiles,
  speedup: Speedup | null,
): ProvenFix {
  const { target, steps, assumes, text, edits } = candidate;
  const original = files.original(target.file) as FileIndex;
  const [first, ...later] = steps.map(({ title }) => title);
  return {
    id: idOfCandidate(candidate),
    title: [first, ...later.map((title) => title[0].toLowerCase() + title.slice(1))].join(', then '),
    finding: target.id,
    file: target.at.file,
    line: target.at.line,
    share: target.record.share,
    patch: readable(patchOf(target.file, original.source.bytes, text.source.bytes)),
    editedFile: target.file,
    edits: edits.map(({ line, removed, text }) => ({ line, removed, text: readable(text) })),
    safety: assumes.length === 0 ? 'safe' : 'assumes',
    assumption: assumes.length === 0 ? null : readable(sentenceOf(assumes.map(({ clause }) => clause))),
    assumes: [...new Set(assumes.map(({ name }) => name))],
    before,
    after,
    speedup,
    applied: false,
  };
}
