/** 1234567 as "1,234,567". Intl would add a tenth to the start-up time of a small run. */
export const formatCount = (count: number | bigint): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

/** "1 loop", "2 loops". */
export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

export const formatShare = (part: number, whole: number): string => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

/** Orders texts the same way in every locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
