import type { Damage } from '../model/remark.ts';
import { plural } from './words.ts';

export function describeDamage({ file, line, offset, reason }: Damage): string {
  const place = line !== null ? `:${line}` : offset !== null ? ` at byte ${offset}` : '';
  return `${file}${place}: ${reason}`;
}

export const haveChanged = ([first, ...others]: readonly string[]): string =>
  others.length > 0 ? `${first} and ${plural(others.length, 'other source')} have changed` : `${first} has changed`;

export const describeEdits = (sources: readonly string[]): string =>
  `${haveChanged(sources)} since the remarks were written, so lines may be off. Compile again.`;
