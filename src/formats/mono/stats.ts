// What rustc's -Zdump-mono-stats writes: JSON, or a Markdown table whose names are not escaped.
import type { Estimate } from '../../model/generics.ts';

/** `line` is null where the format has no lines to speak of. */
type ReportDamage = (line: number | null, reason: string) => void;

const HEADER = /^\|\s*(Item\s*\|\s*Instantiation count|:?---)/;

/** The crate that a statistics file is named after. The first version of the option wrote a hyphen. */
export const crateOfStatsFile = (fileName: string): string => fileName.replace(/\.mono[_-]items\.\w+$/, '');

/** Reads either format, told apart by content. A crate without items leaves an empty file. */
export function parseMonoStats(text: string, damage: ReportDamage): Estimate[] {
  return /^\s*[[{]/.test(text) ? parseJson(text, damage) : parseMarkdown(text, damage);
}

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

function parseJson(text: string, damage: ReportDamage): Estimate[] {
  let entries: unknown;
  try {
    entries = JSON.parse(text);
  } catch {
    damage(null, 'the JSON is cut off or malformed');
    entries = intactEntries(text);
  }
  if (!Array.isArray(entries)) {
    damage(null, 'expected a list of items');
    return [];
  }
  return entries.flatMap((entry, index) => {
    const { name, instantiation_count: copies, size_estimate: estimate, total_estimate: totalEstimate } = entry ?? {};
    if (typeof name === 'string' && [copies, estimate, totalEstimate].every(isCount)) {
      return [{ name, copies, estimate, totalEstimate }];
    }
    damage(null, `item ${index + 1} lacks its name or one of its three counts`);
    return [];
  });
}

/** The entries of a damaged list that are whole in themselves. */
function intactEntries(text: string): unknown[] {
  return text.split(/(?=\{\s*"name")/).flatMap((piece) => {
    try {
      return [JSON.parse(piece.slice(0, piece.lastIndexOf('}') + 1))];
    } catch {
      return [];
    }
  });
}

function parseMarkdown(text: string, damage: ReportDamage): Estimate[] {
  const rows: Estimate[] = [];
  let followsDamage = false;
  text.split('\n').forEach((rawLine, index) => {
    const line = rawLine.trim();
    if (line === '') return;
    const row = markdownRow(line);
    const isDamaged = row === null && !HEADER.test(line);
    if (row) rows.push(row);
    else if (isDamaged && !followsDamage) damage(index + 1, 'expected a table row with a name and three counts');
    followsDamage = isDamaged;
  });
  return rows;
}

/** A name can hold `|` and backticks, so the counts are taken from the right. */
function markdownRow(line: string): Estimate | null {
  const cells = line.split('|');
  if (cells.length < 6 || cells[0] !== '' || cells.at(-1) !== '') return null;
  const counts = cells.slice(-4, -1).map((cell) => (/^\d+$/.test(cell.trim()) ? Number(cell) : null));
  if (!counts.every(isCount)) return null;
  const cell = cells.slice(1, -4).join('|').trim();
  const [copies, estimate, totalEstimate] = counts;
  return {
    name: cell.startsWith('`') && cell.endsWith('`') ? cell.slice(1, -1) : cell,
    copies,
    estimate,
    totalEstimate,
  };
}
