import type { VNode } from 'preact';
import type { LineAnnotation } from '../extension.ts';
import { ShortList } from '../ui/short-list.tsx';
import type { LineDecoration } from './editor.ts';
import { graver, type Layer, NOTES_SHOWN } from './notes.tsx';

/** What the editor shows: a file's text or, without it, one empty line for each line that has notes. */
interface Listing {
  lines: string[];
  /** The editor's line for a line of the source. Line 0 and lines past the end go to the nearest. */
  placeOf(sourceLine: number): number;
  sourceLineAt(place: number): number;
}

export function textListing(lines: string[]): Listing {
  return { lines, placeOf: (line) => Math.max(1, Math.min(line, lines.length)), sourceLineAt: (place) => place };
}

export function blankListing(layer: Layer, annotations: LineAnnotation[]): Listing {
  const numbers = [...new Set([...layer.notes.keys(), ...annotations.map(({ line }) => line)])].sort((a, b) => a - b);
  const places = new Map(numbers.map((line, i) => [line, i + 1]));
  return {
    lines: numbers.length > 0 ? numbers.map(() => '') : [''],
    placeOf: (line) => places.get(line) ?? Math.max(1, numbers.findLastIndex((other) => other < line) + 1),
    sourceLineAt: (place) => numbers[place - 1] ?? numbers.at(-1) ?? 1,
  };
}

/** Puts a layer's notes and the further views' annotations on the listing's lines, in order. */
export function decorationsFor(listing: Listing, layer: Layer, annotations: LineAnnotation[]): LineDecoration[] {
  const byPlace = new Map<number, LineDecoration & { parts: (() => VNode)[]; badges?: VNode[] }>();
  const at = (sourceLine: number) => {
    const line = listing.placeOf(sourceLine);
    const parts: (() => VNode)[] = [];
    const decoration = byPlace.get(line) ?? {
      line,
      tone: 'neutral',
      rows: 0,
      parts,
      notes: () => parts.map((part) => part()),
    };
    byPlace.set(line, decoration);
    return decoration;
  };
  for (const [line, { tone, count, render }] of layer.notes) {
    const decoration = at(line);
    const isOnItsLine = listing.sourceLineAt(decoration.line) === line;
    decoration.tone = graver(decoration.tone, tone);
    decoration.rows += Math.min(count, NOTES_SHOWN + 1);
    decoration.parts.push(() => (
      <>
        {!isOnItsLine && (
          <p class="stray">{line === 0 ? 'With no line:' : `At line ${line}, past the end of this file:`}</p>
        )}
        <ShortList
          name={`line ${line}`}
          items={render(isOnItsLine ? listing.lines[decoration.line - 1] : '')}
          shown={NOTES_SHOWN}
        >
          {(note) => note}
        </ShortList>
      </>
    ));
  }
  for (const { line, badge } of annotations) {
    const decoration = at(line);
    decoration.badges = [...(decoration.badges ?? []), <span key={decoration.badges?.length}>{badge}</span>];
  }
  return [...byPlace.values()].sort((a, b) => a.line - b.line);
}
