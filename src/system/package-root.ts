import { fileURLToPath } from 'node:url';

/** A path inside the installed package. This file and the bundles in dist/node both lie two folders below its root. */
export const packagePath = (relative: string): string => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
