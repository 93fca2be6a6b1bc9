import type { VNode } from 'preact';
import { describeDamage } from '../../src/analysis/damage.ts';
import { describeLeftOut } from '../../src/analysis/select.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import { index } from '../data/scripts.ts';
import { extensions, WithSection } from '../extensions.tsx';
import type { Tone } from '../ui/parts.tsx';
import { Prose } from '../ui/text.tsx';

const MAX_OPEN_ITEMS = 4;
const MAX_ITEMS = 1000;

/** A fault shows its items at once, unless they are many. */
function Notice({ tone, title, items }: { tone: Tone; title: string; items: string[] }): VNode | null {
  if (items.length === 0) return null;
  return (
    <details class={`notice ${tone}`} open={tone !== 'info' && items.length <= MAX_OPEN_ITEMS}>
      <summary>{title}</summary>
      <ul>
        {items.slice(0, MAX_ITEMS).map((item) => (
          <li key={item}>
            <Prose text={item} />
          </li>
        ))}
        {items.length > MAX_ITEMS && <li>and {formatCount(items.length - MAX_ITEMS)} more</li>}
      </ul>
    </details>
  );
}

/** All that bears on how far the report can be trusted. The capture's warnings stand above every view. */
export function Notices(): VNode {
  const { skipped, changedSources, differences, files } = index;
  const missing = files.filter(({ text, owner, rows }) => text !== 'available' && owner === 'user' && rows);
  const leftOut = describeLeftOut(index.leftOut);
  return (
    <>
      {extensions.map(
        ({ name, extension }) => extension.Notice && <WithSection key={name} name={name} View={extension.Notice} />,
      )}
      <Notice
        tone="bad"
        title={`${plural(skipped.length, 'damaged part')} of the input could not be read`}
        items={skipped.map(describeDamage)}
      />
      <Notice
        tone="warn"
        title={`${plural(changedSources.length, 'source has', 'sources have')} changed since the capture; the report shows what was compiled`}
        items={changedSources}
      />
      <Notice
        tone="warn"
        title={`The text of ${plural(missing.length, 'source')} is not in the report (--source-dir says where sources are)`}
        items={missing.map(({ name }) => name)}
      />
      <Notice tone="info" title="How this build differs from yours" items={differences} />
      {leftOut && <p class="muted">{leftOut}</p>}
    </>
  );
}
