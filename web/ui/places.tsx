import type { ComponentChildren, VNode } from 'preact';
import { formatPosition } from '../../src/analysis/describe.ts';
import type { RecordedPosition } from '../../src/model/remark.ts';
import { fileNamed, hasContent } from '../data/scripts.ts';
import { go, type Params, sourceHref } from '../route.ts';

export type Place = Partial<RecordedPosition>;

const baseName = (file: string): string => file.slice(Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1);

/** The base name first, since a narrow column cuts off the end. */
export const FileName = ({ name }: { name: string }): VNode => (
  <span title={name}>
    {baseName(name)} <span class="muted">{name.slice(0, -baseName(name).length - 1)}</span>
  </span>
);

/** Undefined where the source view would have nothing to show. */
function linkTo({ file, line }: Place, params?: Params): string | undefined {
  const known = file == null ? undefined : fileNamed(file);
  return known && hasContent(known) ? sourceHref(known.name, line, params) : undefined;
}

export function openSource(at: Place | null, params?: Params): void {
  const link = linkTo(at ?? {}, params);
  if (link) go(link);
}

interface PlaceProps {
  at: Place | null;
  /** Drops the folders. */
  short?: boolean;
}

const inWords = (at: Place | null): string => formatPosition({ file: null, line: null, column: null, ...at });

export function PlaceText({ at, short }: PlaceProps): ComponentChildren {
  if (at?.file == null) return 'no location';
  if (!short) return inWords(at);
  // In a narrow cell the name gives way, and the line number stays.
  return (
    <span class="place">
      <span>{baseName(at.file)}</span>
      {inWords(at).slice(at.file.length)}
    </span>
  );
}

/** A link to a place in the source view, or plain text if the report has nothing of that file. */
export function SourceLink({
  at,
  short,
  params,
  children,
}: PlaceProps & { params?: Params; children?: ComponentChildren }): VNode {
  const link = linkTo(at ?? {}, params);
  const Tag = link ? 'a' : 'span';
  return (
    <Tag href={link} title={at?.file == null ? undefined : inWords(at)}>
      {children ?? <PlaceText at={at} short={short} />}
    </Tag>
  );
}
