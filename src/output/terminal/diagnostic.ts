import stringWidth from 'fast-string-width';
import { indexOfColumn } from '../../analysis/columns.ts';
import { formatPosition } from '../../analysis/describe.ts';
import { externalPlace } from '../../model/external-code.ts';
import type { RecordedPosition } from '../../model/remark.ts';
import type { Position } from '../../model/source-file.ts';
import { printable, style } from './style.ts';
import { paragraph, wrap } from './wrap.ts';

/** A file's lines by its name in a finding; null if its text is not at hand. */
export type LinesOf = (file: string) => readonly string[] | null;

const TONES = { error: style.red, warning: style.yellow, success: style.green, neutral: style.cyan };

export interface Note {
  /** Such as "help". */
  label: string;
  text: string;
}

/** A message about a place in the source, laid out as rustc does. */
export interface Diagnostic {
  /** The first word, such as "missed" or "error". */
  level: string;
  tone: keyof typeof TONES;
  /** Shown in brackets after the level. */
  code?: string;
  title: string;
  at: RecordedPosition;
  /** Shown after the position, such as the function. */
  context?: string;
  /** Written under the source, at its own place if it has one. Without source, it becomes the first note. */
  reason?: { text: string; at: Position | null };
  notes: readonly Note[];
}

interface Mark {
  at: Position;
  source: string;
  isPrimary: boolean;
  label?: string;
}

const TAB = '    ';
const MAX_SOURCE_WIDTH = 140;
const MIN_LABEL_WIDTH = 40;
/** A name with its path, or an operator. Remarks give only where an expression starts. */
const TOKEN = /^([\p{L}\p{N}_]+(::[\p{L}\p{N}_]+)*!?|[-+*/%&|^<>=!]{1,3}|.)/u;

// Marks that reverse the direction of text would make the line shown differ from the line compiled.
export const visible = (text: string): string =>
  printable(text.replaceAll('\t', TAB)).replace(/[\u202a-\u202e\u2066-\u2069]/g, '\ufffd');
const frame = (text: string): string => style.bold(style.blue(text));

/** The first of `characters` that fit in `cells`, ending in an ellipsis if there are more. */
function fitting(characters: string[], cells: number): string[] {
  if (stringWidth(characters.join('')) <= cells) return characters;
  let used = 0;
  const end = characters.findIndex((character) => {
    used += stringWidth(character);
    return used >= cells;
  });
  return [...characters.slice(0, end), '…'];
}

/** The line as shown, cut down around the column if it is long, and the cells that its token takes. */
function layOut(source: string, column: number, width: number): { text: string; offset: number; length: number } {
  const index = column > 0 ? indexOfColumn(source, column) : Math.max(0, source.search(/\S/));
  let before = visible(source.slice(Math.max(0, index - 4 * width), index));
  let after = visible(source.slice(index, index + 4 * width)).trimEnd();
  if (stringWidth(before + after) > width) {
    const room = Math.max(width - stringWidth(after), width >> 1);
    before = fitting([...before].reverse(), room)
      .reverse()
      .join('');
    after = fitting([...after], width - stringWidth(before)).join('');
  }
  const token = column > 0 ? (TOKEN.exec(after)?.[0] ?? '') : after;
  return { text: before + after, offset: stringWidth(before), length: Math.max(1, stringWidth(token)) };
}

interface Drawing {
  at: Position;
  source: string;
  under: string[];
  /** The cell at which the underline ends. */
  end: number;
}

/** Adds a mark to the drawings: to the last one, if that shows the same line and has room on its right. */
function draw(drawings: Drawing[], mark: Mark, paint: (text: string) => string, width: number): void {
  const { at, label } = mark;
  const { text, offset, length } = layOut(mark.source, at.column, Math.min(width, MAX_SOURCE_WIDTH));
  const last = drawings.at(-1);
  const shared = last?.at.line === at.line && last.source === text && last.end <= offset ? drawings.pop() : undefined;
  const end = offset + length;
  const lead = (shared?.under[0] ?? '') + ' '.repeat(offset - (shared?.end ?? 0));
  const under = [lead + paint((mark.isPrimary ? '^' : '-').repeat(length))];
  if (label !== undefined && width - end <= MIN_LABEL_WIDTH) under.push(...wrap(label, width).map(paint));
  else if (label !== undefined) {
    const [first, ...rest] = wrap(label, width - end - 1).map(paint);
    under.splice(0, 1, `${under[0]} ${first}`, ...rest.map((line) => ' '.repeat(end + 1) + line));
  }
  drawings.push({ at, source: text, under, end });
}

/** The marks in the order of the source, and what is left to say in a note. */
function marksOf({ at, reason }: Diagnostic, linesOf: LinesOf): { marks: Mark[]; unsaid: Note[] } {
  const markAt = (place: RecordedPosition | null | undefined, isPrimary: boolean): Mark | null => {
    if (!place?.file || !place.line) return null;
    const source = linesOf(place.file)?.[place.line - 1];
    const position = { file: place.file, line: place.line, column: place.column ?? 0 };
    return source === undefined ? null : { at: position, source, isPrimary };
  };
  const primary = markAt(at, true);
  const secondary = primary && markAt(reason?.at, false);
  if (!primary) return { marks: [], unsaid: reason ? [{ label: 'reason', text: withPlace(reason) }] : [] };
  if (!secondary) return { marks: [{ ...primary, label: reason && withPlace(reason) }], unsaid: [] };
  const marks = [primary, { ...secondary, label: reason?.text }];
  const isAbove = secondary.at.file === primary.at.file && secondary.at.line < primary.at.line;
  return { marks: isAbove ? marks.reverse() : marks, unsaid: [] };
}

/** A dependency's file is named from its package on. */
export function withPlace({ text, at }: { text: string; at: Position | null }): string {
  if (!at) return text;
  const place = at.file.startsWith('/') ? externalPlace(at.file) : null;
  const file = place?.owner === 'dependency' ? at.file.slice(place.prefixLength + 1) : at.file;
  return `${text} (at ${formatPosition({ ...at, file })})`;
}

/** The text of a diagnostic, ending in a blank line. Prose is wrapped to `width`. */
export function diagnosticText(diagnostic: Diagnostic, linesOf: LinesOf, width = Infinity): string {
  const { level, tone, code, title, at, context } = diagnostic;
  const accent = (text: string): string => style.bold(TONES[tone](text));
  const { marks, unsaid } = marksOf(diagnostic, linesOf);
  const digits = Math.max(1, ...marks.map((mark) => String(mark.at.line).length));
  const margin = ' '.repeat(digits);
  const row = (text: string, number: number | '' = ''): string =>
    `${frame(`${String(number).padStart(digits)} |`)}${text && ` ${text}`}\n`;

  let text = `${accent(printable(code ? `${level}[${code}]` : level))}${style.bold(`: ${printable(title)}`)}\n`;
  text += `${margin}${frame('-->')} ${printable(formatPosition(at))}${context ? style.dim(` ${printable(context)}`) : ''}\n`;
  if (marks.length > 0) text += row('');
  const drawings: Drawing[] = [];
  for (const mark of marks) draw(drawings, mark, mark.isPrimary ? accent : frame, width - digits - 3);
  drawings.forEach(({ at: place, source, under }, index) => {
    const earlier = drawings[index - 1];
    if (earlier && earlier.at.file !== place.file)
      text += `${margin}${frame(':::')} ${printable(formatPosition(place))}\n${row('')}`;
    else if (earlier && place.line > earlier.at.line + 1) text += `${frame('...')}\n`;
    if (earlier?.at.line !== place.line || earlier.source !== source) text += row(source, place.line);
    text += under.map((line) => row(line)).join('');
  });
  const notes = [...unsaid, ...diagnostic.notes];
  if (marks.length > 0 && notes.length > 0) text += row('');
  for (const note of notes) text += paragraph(`${margin} ${frame('=')} ${style.bold(note.label)}: `, note.text, width);
  return `${text}\n`;
}
