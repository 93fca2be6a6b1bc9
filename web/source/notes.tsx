import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../../src/analysis/words.ts';
import { textBefore } from '../data/sources.ts';
import type { Tone } from '../ui/parts.tsx';

/** Notes past this many on one line wait for a click. */
export const NOTES_SHOWN = 6;
const NOTES_PER_CLICK = 200;

/** The notes of one source line, in a layer of the source view. */
interface LineNotes {
  tone: Tone;
  /** About how many notes there are. */
  count: number;
  /** Makes the notes, given the line's text. */
  render(text: string): VNode[];
}

/** A layer: its notes by source line. */
export type Layer = Map<number, LineNotes>;

const TONES_BY_WEIGHT: Tone[] = ['bad', 'warn', 'good', 'info', 'neutral'];
export const graver = (a: Tone, b: Tone): Tone => (TONES_BY_WEIGHT.indexOf(a) <= TONES_BY_WEIGHT.indexOf(b) ? a : b);

/** A note that points at a column. The hidden text before it makes it line up whatever the characters' widths. */
export const Note = (props: { text: string; column: number; tone: Tone; children: ComponentChildren }): VNode => (
  <div class={`note ${props.tone}`}>
    <span class="pointer" aria-hidden="true">
      <span>{textBefore(props.text, props.column)}</span>
      {props.column > 0 && props.text !== '' ? '^' : ' '}
    </span>
    <div class="body">{props.children}</div>
  </div>
);

export const Disclosure = (props: { isOpen: boolean; onToggle(): void; children: ComponentChildren }): VNode => (
  <button type="button" class="link disclosure" aria-expanded={props.isOpen} onClick={props.onToggle}>
    {props.children}
  </button>
);

export function NoteList({ notes, shown = NOTES_SHOWN }: { notes: VNode[]; shown?: number }): VNode {
  const [limit, setLimit] = useState(notes.length === shown + 1 ? notes.length : shown);
  return (
    <>
      {notes.slice(0, limit)}
      {notes.length > limit && (
        <button type="button" class="link more" onClick={() => setLimit(limit + NOTES_PER_CLICK)}>
          {formatCount(notes.length - limit)} more
        </button>
      )}
    </>
  );
}
