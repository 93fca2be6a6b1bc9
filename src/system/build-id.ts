import { readFileSync } from 'node:fs';
import { packagePath } from './package-root.ts';

/**
 * A digest of optlens's own source, for the key of whatever it keeps and could make again. The version is not enough,
 * since an install from a git URL can have other code under the same one.
 */
export const BUILD_ID = readFileSync(packagePath('dist/build-id'), 'utf8');
