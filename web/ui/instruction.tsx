import type { VNode } from 'preact';

interface Props {
  text: string;
  /** To what it branches to or calls. */
  link?: string;
  comment?: string;
}

export function Instruction({ text, link, comment }: Props): VNode {
  const [, mnemonic, operands] = /^(\S*\s*)(.*)/s.exec(text) ?? [];
  return (
    <code>
      <span class="tok-keyword">{mnemonic}</span>
      {link ? <a href={link}>{operands}</a> : operands}
      {comment && <span class="tok-comment"> # {comment}</span>}
    </code>
  );
}
