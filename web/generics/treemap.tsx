import type { CSSProperties, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { costInWords } from '../../src/analysis/generics/fixes.ts';
import { MEASURE_WORDS, type Measure } from '../../src/analysis/generics/measures.ts';
import { formatCount, formatShare } from '../../src/analysis/words.ts';
import type { ReportedItem } from '../../src/model/report/generics-section.ts';
import { clipped } from '../ui/text.tsx';
import { paintTiles } from './paint.ts';
import { layOut, type Tile, tileAt } from './tree.ts';

interface Props {
  root: Tile;
  measure: Measure;
  /** The cost of the whole build. */
  total: number;
  selected: ReportedItem | undefined;
  onSelect(item: ReportedItem): void;
  onZoom(path: string): void;
}

const ZOOM_MILLISECONDS = 180;

const frameOf = ({ x0, y0, x1, y1 }: Tile): CSSProperties => ({
  left: `${x0}px`,
  top: `${y0}px`,
  width: `${x1 - x0}px`,
  height: `${y1 - y0}px`,
});

/** The canvas is painted once for each layout. Highlights are elements on top of it, and the zoom is a transform. */
export function Treemap({ root, measure, total, selected, onSelect, onZoom }: Props): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [[width, height], setSize] = useState([0, 0]);
  const [pointer, setPointer] = useState<[number, number] | null>(null);
  const tiles = useMemo(() => layOut(root, width, height), [root, width, height]);
  const paint = (): void => paintTiles(canvas.current as HTMLCanvasElement, tiles, width, height);
  useLayoutEffect(paint, [tiles]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize([contentRect.width, contentRect.height]));
    observer.observe(canvas.current as Element);
    return () => observer.disconnect();
  }, []);

  function open({ data, x0, y0, x1, y1 }: Tile): void {
    if (data.item) onSelect(data.item);
    if (!data.children) return;
    onZoom(data.path);
    if (matchMedia('(prefers-reduced-motion)').matches) return;
    const from = `translate(${x0}px, ${y0}px) scale(${(x1 - x0) / width}, ${(y1 - y0) / height})`;
    canvas.current?.animate({ transform: [from, 'none'] }, { duration: ZOOM_MILLISECONDS, easing: 'ease-out' });
  }

  const hovered = pointer && tileAt(tiles, ...pointer);
  const chosen = useMemo(() => selected && tiles.find(({ data }) => data.item === selected), [tiles, selected]);
  return (
    <div class="treemap">
      <canvas
        ref={canvas}
        role="img"
        aria-label={`Treemap of ${MEASURE_WORDS[measure]} by crate, module and item. The table has the same figures.`}
        onPointerMove={({ offsetX, offsetY }) => setPointer([offsetX, offsetY])}
        onPointerLeave={() => setPointer(null)}
        onClick={({ offsetX, offsetY }) => {
          const tile = tileAt(tiles, offsetX, offsetY);
          if (tile) open(tile);
        }}
        // The text colour has a transition, which is how a canvas learns that the theme has changed.
        onTransitionEnd={paint}
      />
      {chosen && <div class="frame chosen" style={frameOf(chosen)} />}
      {hovered && (
        <>
          <div class="frame" style={frameOf(hovered)} />
          <div
            role="tooltip"
            style={{
              ...(pointer[0] < width / 2 ? { left: `${pointer[0] + 14}px` } : { right: `${width - pointer[0] + 8}px` }),
              ...(pointer[1] < height / 2
                ? { top: `${pointer[1] + 14}px` }
                : { bottom: `${height - pointer[1] + 8}px` }),
            }}
          >
            <code>{clipped(hovered.children ? hovered.data.path : hovered.data.label)}</code>
            <div class="muted">
              {hovered.data.item
                ? costInWords(hovered.data.item, measure)
                : `${formatCount(hovered.value ?? 0)} ${MEASURE_WORDS[measure]}`}{' '}
              · {formatShare(hovered.value ?? 0, total)}
              {hovered.children && ' · click to zoom'}
            </div>
          </div>
        </>
      )}
    </div>
  );
}
