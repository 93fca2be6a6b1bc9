import type { Extension } from '../extension.ts';

export const diff: Extension<unknown> = { View: () => null };
