import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { textBefore } from '../data/sources.ts';
import { useWidth } from '../ui/hooks.ts';
import type { Tone } from '../ui/parts.tsx';

/** Notes past this many on one line wait for a click. */
export const NOTES_SHOWN = 6;

/** The notes of one source line, in a layer of the source view. */
interface LineNotes {
  tone: Tone;
  /** About how many notes there are. */
  count: number;
  /** Makes the notes, given the line's text. */
  render(text: string): VNode[];
}

/** What the source view shows of a file, after its filters. */
export interface Layer {
  /** By source line. */
  notes: Map<number, LineNotes>;
  /** Counts them, as the list of files does. */
  summary: string;
  /** The controls of its filters. */
  filters: ComponentChildren;
}

const TONES_BY_WEIGHT: Tone[] = ['bad', 'warn', 'good', 'info', 'special', 'neutral'];
export const graver = (a: Tone, b: Tone): Tone => (TONES_BY_WEIGHT.indexOf(a) <= TONES_BY_WEIGHT.indexOf(b) ? a : b);

/** In pixels, of the widest usual monospace font at the editor's size. */
const CHARACTER_WIDTH = 7.55;
const NOTE_PADDING = 16;
const EXCERPT_SIDE = 24;

/** A caret cannot point into a line that wraps, so the note repeats the code around its column. */
function Excerpt({ text, before }: { text: string; before: string }): VNode {
  const after = text.slice(before.length, before.length + EXCERPT_SIDE + 1);
  const start = (before.trimStart().length > EXCERPT_SIDE ? '…' : '') + before.trimStart().slice(-EXCERPT_SIDE);
  return (
    <>
      <div class="excerpt">
        {start}
        {after.length > EXCERPT_SIDE ? `${after.slice(0, EXCERPT_SIDE)}…` : after}
      </div>
      <Pointer before={start} />
    </>
  );
}

/** The hidden text before the caret makes it line up whatever the characters' widths. */
const Pointer = ({ before }: { before: string }): VNode => (
  <span class="pointer" aria-hidden="true">
    <span>{before}</span>^
  </span>
);

/** A note that points at a column. */
export function Note(props: { text: string; column: number; tone: Tone; children: ComponentChildren }): VNode {
  const { text, column } = props;
  const note = useRef<HTMLDivElement>(null);
  const room = (useWidth(note) ?? Infinity) - NOTE_PADDING;
  const isWrapped = text.trimEnd().replaceAll('\t', '    ').length * CHARACTER_WIDTH > room;
  const before = textBefore(text, column);
  return (
    <div ref={note} class={`note ${props.tone}`}>
      {column > 0 && text !== '' && (isWrapped ? <Excerpt text={text} before={before} /> : <Pointer before={before} />)}
      <div class="body">{props.children}</div>
    </div>
  );
}

export const Disclosure = (props: { isOpen: boolean; onToggle(): void; children: ComponentChildren }): VNode => (
  <button type="button" class="link disclosure" aria-expanded={props.isOpen} onClick={props.onToggle}>
    {props.children}
  </button>
);
