import type { VNode } from 'preact';
import { patchLines } from '../../src/analysis/findings/fix-words.ts';
import { timingOf } from '../../src/analysis/samples/speedup.ts';
import type { Finding } from '../../src/model/finding.ts';
import { fileNamed } from '../data/scripts.ts';
import { highlightLines } from '../source/languages.ts';
import { Badge } from '../ui/parts.tsx';
import { Tokens } from '../ui/snippet.tsx';
import { Prose } from '../ui/text.tsx';

const SIGN_CLASSES: Record<string, string> = { '+': 'good', '-': 'bad' };

/** A unified diff without its headings. It names its file only if that is not `home`. */
function Patch({ patch, home }: { patch: string; home: string | null }): VNode {
  const file = /^\+\+\+ (?:b\/)?(.*?)\s*$/m.exec(patch)?.[1] ?? '';
  // One line of context is enough beside the source.
  const isChange = (line = ''): boolean => /^[+-]/.test(line);
  const lines = patchLines(patch)
    .slice(1)
    .filter((line, i, all) => line[0] === '@' || [all[i - 1], line, all[i + 1]].some(isChange));
  const texts = lines.map((line) => (line[0] === '@' ? '' : line.slice(1)));
  const indent = Math.min(...texts.flatMap((text) => (text.trim() ? text.search(/\S/) : [])));
  const tokens = highlightLines(
    texts.map((text) => text.slice(indent)),
    fileNamed(file)?.language ?? 'other',
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it.
    <figure class="snippet patch" tabIndex={0} aria-label={`Changes to ${file}`}>
      {file !== home && <figcaption class="muted">{file}</figcaption>}
      {lines.map(([sign], i) => (
        <div key={i} class={SIGN_CLASSES[sign]}>
          <span class="sign">{sign === '@' ? '⋯' : sign}</span>
          <code>
            <Tokens tokens={tokens[i]} />
          </code>
        </div>
      ))}
    </figure>
  );
}

/** Entries for a `dl` of the classes `facts explanation`. */
export const ProvenFixes = ({ provenFixes, file, line }: Pick<Finding, 'provenFixes' | 'file' | 'line'>): VNode => (
  <>
    {provenFixes.map(({ id, title, patch, safety, assumption, before, after, speedup }, i) => (
      <>
        <dt class="fix">{i === 0 ? 'Proven' : 'or'}</dt>
        <dd class="proven">
          <p>
            <b>
              <Prose text={title} />
            </b>{' '}
            {safety === 'safe' && <Badge tone="good">safe</Badge>}{' '}
            {speedup && <Badge tone={speedup.low > 1 ? 'good' : 'neutral'}>measured: {timingOf(speedup)}</Badge>}
          </p>
          <Patch patch={patch} home={file} />
          <p>
            <span class="muted">Before:</span> <Prose text={before} />
            <br />
            <span class="muted">After:</span> <Prose text={after} />
          </p>
          {assumption && (
            <p class="risk">
              <b>Assumes:</b> <Prose text={assumption} />
            </p>
          )}
          <p class="muted">
            <code>
              optlens fix --at {file}:{line} --apply{safety === 'assumes' && ` --allow ${id.replaceAll('+', ',')}`}
            </code>
          </p>
        </dd>
      </>
    ))}
  </>
);
