import type { Build } from '../model/build.ts';

/** Below this, V8 hardly compiles anything, and loading its module would cost more than it saves. */
const MIN_RECORDS = 20_000;

/**
 * For the work that follows reading, which runs hundreds of functions for a few milliseconds each. V8 would spend
 * twice as long on inlining them into each other as on running them, so from here on it inlines only the smallest.
 */
export async function tuneForShortRun({ remarks, code }: Build): Promise<void> {
  if (remarks.length + (code?.frames.length ?? 0) < MIN_RECORDS) return;
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=0');
}
