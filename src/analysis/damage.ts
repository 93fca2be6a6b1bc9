import type { Damage } from '../model/remark.ts';

export function describeDamage({ file, line, offset, reason }: Damage): string {
  const place = line !== null ? `:${line}` : offset !== null ? ` at byte ${offset}` : '';
  return `${file}${place}: ${reason}`;
}
