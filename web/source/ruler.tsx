import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Tone } from '../ui/parts.tsx';
import type { LineDecoration } from './editor.ts';
import { graver } from './notes.tsx';

const SLOTS = 240;

interface Props {
  decorations: LineDecoration[];
  lineCount: number;
  current: number | null;
  onPick(line: number): void;
}

/** The whole file as a strip, with a mark where it has notes. A longer mark means more of them. */
export function Ruler({ decorations, lineCount, current, onPick }: Props): VNode {
  const marks = useMemo(() => {
    const slots = new Map<number, { line: number; tone: Tone; rows: number }>();
    for (const { line, tone, rows } of decorations) {
      const slot = Math.floor(((line - 1) / lineCount) * SLOTS);
      const mark = slots.get(slot) ?? { line, tone, rows: 0 };
      slots.set(slot, { line: mark.line, tone: graver(mark.tone, tone), rows: mark.rows + Math.max(rows, 1) });
    }
    return [...slots];
  }, [decorations, lineCount]);
  const most = Math.max(...marks.map(([, { rows }]) => rows));
  return (
    <div class="ruler" aria-hidden="true">
      {marks.map(([slot, { line, tone, rows }]) => (
        <button
          key={slot}
          type="button"
          tabIndex={-1}
          class={tone}
          style={{ top: `${(100 * slot) / SLOTS}%`, '--share': `${25 + (75 * rows) / most}%` }}
          onClick={() => onPick(line)}
        />
      ))}
      {current !== null && <span style={{ top: `${(100 * (current - 1)) / lineCount}%` }} />}
    </div>
  );
}
