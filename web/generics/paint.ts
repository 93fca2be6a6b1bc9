import { formatCount } from '../../src/analysis/words.ts';
import { clipped } from '../ui/text.tsx';
import { HEADER_HEIGHT, isOpen, type Tile } from './tree.ts';

const HUES = [215, 150, 32, 280, 185, 350, 80, 250, 10, 315];
const TEXT_INSET = 4;
const MIN_LABEL_WIDTH = 30;

/** Colours are translucent, so that they suit the light and the dark theme alike. */
function colourOf(tile: Tile, hue: number): string {
  const { item, children, genericCost } = tile.data;
  if (!item && !children) return 'hsl(0 0% 50% / 0.3)';
  const strength = isOpen(tile) ? 0.11 : 0.19 + (0.27 * genericCost) / (tile.value ?? 1);
  return `hsl(${hue} 70% 55% / ${strength})`;
}

/** Ever shorter names: first without the modules that the boxes around it spell out, then just the function. */
function labelsOf({ data: { item, label: whole } }: Tile): string[] {
  const label = clipped(whole);
  const last = /[^:]*(::\{[^}]*\})*$/.exec(label)?.[0] ?? label;
  return [item ? label.replace(/\b(?:[a-z_]\w*::)+(?=\w)/g, '') : label, last];
}

function fitted(context: CanvasRenderingContext2D, labels: string[], width: number): string {
  let kept = 0;
  for (const label of labels) {
    const { width: needed } = context.measureText(label);
    if (needed <= width) return label;
    kept = Math.floor((label.length * width) / needed) - 2;
  }
  return kept < 3 ? '' : `${labels.at(-1)?.slice(0, kept)}…`;
}

export function paintTiles(canvas: HTMLCanvasElement, tiles: readonly Tile[], width: number, height: number): void {
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const { color, fontFamily } = getComputedStyle(canvas);
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  let outermost = -1;
  for (const tile of tiles) {
    if (tile.depth === 1) outermost++;
    const [x, y] = [Math.round(tile.x0), Math.round(tile.y0)];
    context.fillStyle = colourOf(tile, HUES[outermost % HUES.length]);
    context.fillRect(x, y, Math.max(1, Math.round(tile.x1) - x - 1), Math.max(1, Math.round(tile.y1) - y - 1));
  }

  context.fillStyle = color;
  context.textBaseline = 'middle';
  for (const tile of tiles) {
    const room = tile.x1 - tile.x0 - 2 * TEXT_INSET;
    const lines = Math.floor((tile.y1 - tile.y0) / HEADER_HEIGHT);
    if (room < MIN_LABEL_WIDTH || lines < 1) continue;
    const [x, y] = [tile.x0 + TEXT_INSET, tile.y0 + HEADER_HEIGHT / 2 + 1];
    context.font = `${tile.children ? 600 : 400} 11px ${fontFamily}`;
    context.fillText(fitted(context, labelsOf(tile), room), x, y);
    const copies = tile.data.item?.copies ?? 0;
    const cost = formatCount(tile.value ?? 0);
    const choices = copies > 1 ? [`${cost} in ${formatCount(copies)} copies`, cost] : [cost];
    const figures = lines > 1 && !isOpen(tile) && choices.find((text) => context.measureText(text).width <= room);
    if (!figures) continue;
    context.globalAlpha = 0.7;
    context.fillText(figures, x, y + HEADER_HEIGHT - 2);
    context.globalAlpha = 1;
  }
}
