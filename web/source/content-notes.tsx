import type { VNode } from 'preact';
import { FREQUENCY_WORDS, failureWords } from '../../src/analysis/findings/content-words.ts';
import { describeContent } from '../../src/analysis/findings/describe.ts';
import { type ContentRecord, contentsOf, type FindingRecord } from '../../src/analysis/topics/finding-record.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import { groupBy } from '../../src/model/multimap.ts';
import { kindLabel, toneOfFrequency } from '../findings/contents.tsx';
import { FunctionName } from '../ui/function-name.tsx';
import { graver, type Layer, Note } from './notes.tsx';

/** A call has a finding of its own, and a spill belongs to no expression. */
const SAID_ELSEWHERE = ['call', 'indirect-call', 'library-call', 'spill'];

interface InLoop {
  content: ContentRecord;
  loopLine: number;
}

function ContentNote({ set, content, loopLine, text }: InLoop & { set: RemarkSet; text: string }): VNode {
  const { kind, file, column, callee, mnemonic, when } = describeContent(set, content);
  const isCheck = kind === 'bounds-check';
  return (
    <Note text={text} column={column ?? 0} tone={toneOfFrequency(when)}>
      <span class="contained">{kind === 'panic' ? `check that can ${failureWords(file)}` : kindLabel(kind)}</span>{' '}
      {mnemonic && !isCheck ? <code>{mnemonic}</code> : callee && !isCheck && <FunctionName name={callee} />}
      <span class="muted">
        {' '}
        in the loop at line {loopLine}, {FREQUENCY_WORDS[when]}
      </span>
    </Note>
  );
}

/** Puts what the loops among `records` contain under the expressions that it comes from: all, or the `kinds` asked for. */
export function addContentNotes(
  notes: Layer['notes'],
  set: RemarkSet,
  records: FindingRecord[],
  kinds: string[],
): void {
  const { pools } = set.remarks;
  const isWanted = ({ kind, when }: ContentRecord): boolean =>
    when !== 'hoisted' && (kinds.length > 0 ? kinds.includes(kind) : !SAID_ELSEWHERE.includes(kind));
  const all = records.flatMap((record) =>
    contentsOf(record)
      .filter((content) => isWanted(content) && pools.pathAt(content.location) === pools.pathAt(record.location))
      .map((content): InLoop => ({ content, loopLine: pools.lineAt(record.location) })),
  );
  const distinct = new Map(all.map((each) => [`${each.content.kind} ${each.content.location} ${each.loopLine}`, each]));
  for (const [line, onLine] of groupBy(distinct.values(), ({ content }) => pools.lineAt(content.location))) {
    const findings = notes.get(line);
    onLine.sort((a, b) => pools.columnAt(a.content.location) - pools.columnAt(b.content.location));
    notes.set(line, {
      tone: onLine.map(({ content }) => toneOfFrequency(content.when)).reduce(graver, findings?.tone ?? 'neutral'),
      count: (findings?.count ?? 0) + onLine.length,
      render: (text) => [
        ...(findings?.render(text) ?? []),
        ...onLine.map((each, i) => <ContentNote key={`contained ${i}`} set={set} text={text} {...each} />),
      ],
    });
  }
}
