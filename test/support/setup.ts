import fc from 'fast-check';
import { afterAll } from 'vitest';
import { removeScratchFolders } from './files.ts';

fc.configureGlobal({ seed: 20270101 });
afterAll(removeScratchFolders);
