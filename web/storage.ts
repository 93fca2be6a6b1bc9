/** Browsers can be set to refuse storage. What would be stored then lasts as long as the page. */
export function withStorage<T>(kind: 'localStorage' | 'sessionStorage', use: (storage: Storage) => T): T | undefined {
  try {
    return use(window[kind]);
  } catch {
    return undefined;
  }
}
