import { TRIED_FIXES_NAME, type TriedFixes } from '../model/fix.ts';
import type { Capture } from '../model/manifest.ts';
import { storedResult } from './stored-result.ts';

/** What `optlens fix` found for the build that a capture holds. */
export function triedFixes({ folder, manifest }: Capture): TriedFixes | null {
  const { fingerprint, fixes, rejected } =
    storedResult<TriedFixes & { fingerprint: string }>(folder, TRIED_FIXES_NAME) ?? {};
  return fingerprint === manifest.fingerprint && Array.isArray(fixes) && Array.isArray(rejected)
    ? { fixes, rejected }
    : null;
}
