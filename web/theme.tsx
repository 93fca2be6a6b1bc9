import type { VNode } from 'preact';
import { withStorage } from './storage.ts';

const KEY = 'optlens-theme';
const { style } = document.documentElement;

export function applySavedTheme(): void {
  withStorage('localStorage', (storage) => style.setProperty('color-scheme', storage.getItem(KEY)));
}

/** Switches between the system's theme and the other one. */
export function toggleTheme(): void {
  const other = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  style.colorScheme = style.colorScheme === other ? '' : other;
  withStorage('localStorage', (storage) => storage.setItem(KEY, style.colorScheme));
}

export const ThemeButton = (): VNode => (
  <button type="button" class="icon-button" title="Light or dark (t)" aria-label="Light or dark" onClick={toggleTheme}>
    <svg viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="6" fill="none" stroke="currentColor" stroke-width="1.5" />
      <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
    </svg>
  </button>
);
