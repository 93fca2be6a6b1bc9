import type { VNode } from 'preact';
import { fitName } from '../../src/analysis/symbols/readable-name.ts';
import { clipped } from './text.tsx';

const MAX_LENGTH = 36;

export const briefName = (name: string): string => fitName(name, MAX_LENGTH);

/** A name of which, in a narrow cell, the scopes give way first. */
export function ScopedName({ name, title = name }: { name: string; title?: string }): VNode {
  const text = clipped(name);
  const scopes = /^[^(]*::(?![<{])/.exec(text)?.[0] ?? '';
  return (
    <span class="function" title={clipped(title)}>
      {scopes && (
        <span class="scopes">
          <bdi>{scopes}</bdi>
        </span>
      )}
      <span>{text.slice(scopes.length)}</span>
    </span>
  );
}

export const FunctionName = ({ name }: { name: string }): VNode => <ScopedName name={briefName(name)} title={name} />;

/** A whole name, which wraps after its scopes. */
export const FullName = ({ name }: { name: string }): VNode => (
  <span class="function">
    {clipped(name)
      .split(/(?<=::)/)
      .flatMap((part, i) => [part, <wbr key={i} />])}
  </span>
);
