import type { VNode } from 'preact';
import { clipped } from './text.tsx';

const MAX_LENGTH = 36;

/** A long C++ or Rust name without its type arguments and parameters, and then without its outer scopes. */
export function briefName(name: string): string {
  if (name.length <= MAX_LENGTH) return name;
  const scopes = [''];
  let depth = 0;
  const tokens = name
    .replaceAll('(anonymous namespace)::', '')
    .matchAll(/operator\s*(?:\(\)|[<>=-]+)|->|::(?!<)|\(\)|[\w ]+?(?=operator|\b)|./gs);
  let isInType = name.startsWith('<');
  for (const { 0: token, index } of tokens) {
    // A Rust method starts with `<Type as Trait>` or `<Type>`, of which the type says the most.
    if (isInType && (index === 0 || (depth === 0 && token === '>'))) {
      isInType = index === 0;
      if (!isInType) scopes.splice(0, scopes.length, scopes.join('::').split(' as ')[0].split('::').at(-1) ?? '');
      continue;
    }
    if (token === ')' || token === '>') depth = Math.max(0, depth - 1);
    if (depth === 0 && token === '::') scopes.push('');
    else if (depth === 0) scopes[scopes.length - 1] += token;
    if ((token === '(' || token === '<') && depth++ === 0) scopes[scopes.length - 1] += '…';
  }
  while (scopes.length > 2 && scopes.join('::').length > MAX_LENGTH) scopes.shift();
  return scopes.join('::');
}

/** A name of which, in a narrow cell, the scopes give way first. */
export function ScopedName({ name, title = name }: { name: string; title?: string }): VNode {
  const text = clipped(name);
  const scopes = /^[^(]*::(?![<{])/.exec(text)?.[0] ?? '';
  return (
    <span class="function" title={clipped(title)}>
      {scopes && <span class="scopes">{scopes}</span>}
      <span>{text.slice(scopes.length)}</span>
    </span>
  );
}

export const FunctionName = ({ name }: { name: string }): VNode => (
  <ScopedName name={briefName(clipped(name))} title={name} />
);

/** A whole name, which wraps after its scopes. */
export const FullName = ({ name }: { name: string }): VNode => (
  <span class="function">
    {clipped(name)
      .split(/(?<=::)/)
      .flatMap((part, i) => [part, <wbr key={i} />])}
  </span>
);
