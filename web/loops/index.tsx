import type { Extension } from '../extension.ts';

export const loops: Extension<unknown> = { View: () => null };
