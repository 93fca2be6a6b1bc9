import type { ComponentChildren, VNode } from 'preact';
import { formatPosition } from '../../src/analysis/describe.ts';
import { memo } from '../../src/model/memo.ts';
import { groupBy } from '../../src/model/multimap.ts';
import type { RecordedPosition } from '../../src/model/remark.ts';
import { fileNamed, hasContent, index } from '../data/scripts.ts';
import { go, type Params, sourceHref } from '../route.ts';

export interface Place extends Partial<RecordedPosition> {
  /** What the source view needs in its URL to show the thing at this place. */
  params?: Params;
  /** Whether the source view has a note here, and so has something to show even without the file's text. */
  isNoted?: boolean;
}

const baseName = (file: string): string => file.slice(Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1);

const namesakes = groupBy(
  index.files.map(({ name }) => name),
  baseName,
);

/** A file's base name, after as many of its folders as tell it from the report's other files. */
export const shortFileName = memo((file: string): string => {
  const others = namesakes.get(baseName(file))?.filter((other) => other !== file) ?? [];
  const folders = file.slice(0, -baseName(file).length).split(/(?<=[/\\])/);
  let name = baseName(file);
  while (folders.length > 0 && others.some((other) => `/${other}`.endsWith(`/${name}`))) name = folders.pop() + name;
  return name;
});

/** The base name first. In a narrow column the outer folders give way. */
export const FileName = ({ name }: { name: string }): VNode => (
  <span class="file-name" title={name}>
    <span>{baseName(name)}</span>{' '}
    <span class="muted">
      <bdi>{name.slice(0, -baseName(name).length - 1)}</bdi>
    </span>
  </span>
);

/** Undefined where the source view would have nothing to show. */
export function linkTo(at: Place | null): string | undefined {
  const file = at?.file == null ? undefined : fileNamed(at.file);
  const isShown = file && (file.bytes || (at?.isNoted && hasContent(file)));
  return isShown ? sourceHref(file.name, at?.line, at?.params) : undefined;
}

export function openSource(at: Place | null): void {
  const link = linkTo(at);
  if (link) go(link);
}

interface PlaceProps {
  at: Place | null;
  /** Drops the folders. */
  short?: boolean;
}

export const placeInWords = (at: Place | null): string =>
  formatPosition({ file: at?.file ?? null, line: at?.line ?? null, column: at?.column ?? null });

export function PlaceText({ at, short }: PlaceProps): ComponentChildren {
  if (at?.file == null) return 'no location';
  if (!short) return placeInWords(at);
  // In a narrow cell the name gives way, and the line number stays.
  return (
    <span class="place">
      <span>
        <bdi>{shortFileName(at.file)}</bdi>
      </span>
      {placeInWords(at).slice(at.file.length)}
    </span>
  );
}

/** A link to a place in the source view, or plain text if the report has nothing of that place. */
export function SourceLink({ at, short, children }: PlaceProps & { children?: ComponentChildren }): VNode {
  const link = linkTo(at);
  const Tag = link ? 'a' : 'span';
  return (
    <Tag href={link} title={at?.file == null ? undefined : placeInWords(at)}>
      {children ?? <PlaceText at={at} short={short} />}
    </Tag>
  );
}
