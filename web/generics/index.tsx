import type { Extension } from '../extension.ts';

export const generics: Extension<unknown> = { View: () => null };
