// What is left in a loop's machine code: checks, divisions, allocations and calls.
import type { VNode } from 'preact';
import { contentPhrases, FREQUENCY_WORDS } from '../../src/analysis/findings/content-words.ts';
import { CONTENT_KINDS, type Contained, type ContentKind, type Frequency } from '../../src/model/contents.ts';
import type { Column } from '../ui/data-table.tsx';
import { Badge, type Tone } from '../ui/parts.tsx';
import { capitalized, Prose } from '../ui/text.tsx';

type Kinded = Pick<Contained, 'kind' | 'when'>;

export const kindLabel = (kind: ContentKind): string => kind.replace('-', ' ');

export const toneOfFrequency = (when: Frequency): Tone =>
  when === 'always' || when === 'conditional' ? 'warn' : 'neutral';

/** What was hoisted is no longer in the loop. */
export const kindsIn = (contents: readonly Kinded[]): ContentKind[] =>
  contents.length === 0
    ? []
    : CONTENT_KINDS.filter((kind) => contents.some((each) => each.kind === kind && each.when !== 'hoisted'));

export const KindBadges = ({ contents }: { contents: readonly Kinded[] }): VNode => (
  <>
    {kindsIn(contents).map((kind) => [
      <Badge
        key={kind}
        tone={contents.some((each) => each.kind === kind && toneOfFrequency(each.when) === 'warn') ? 'warn' : 'neutral'}
      >
        {kindLabel(kind)}
      </Badge>,
      ' ',
    ])}
  </>
);

export const containsColumn = <Item,>(contentsOf: (item: Item) => readonly Kinded[]): Column<Item> => ({
  title: 'Contains',
  width: 'minmax(130px, 1.5fr)',
  shownFrom: 1100,
  cell: (item) => (
    <span title={kindsIn(contentsOf(item)).map(kindLabel).join(', ')}>
      <KindBadges contents={contentsOf(item)} />
    </span>
  ),
});

/** A line for each frequency, in the terminal's words. `file` is the loop's. */
export const ContentLines = ({ contents, file }: { contents: Contained[]; file: string | null }): VNode => (
  <>
    {Array.from(contentPhrases(contents, file), ([when, phrases]) => (
      <div key={when}>
        <span class="muted">{capitalized(FREQUENCY_WORDS[when])}:</span> <Prose text={phrases.join('; ')} />
      </div>
    ))}
  </>
);
