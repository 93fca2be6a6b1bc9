/** A build that has nothing to compile ends sooner, and needs none of this. */
const DELAY_MS = 600;

async function getReady(): Promise<void> {
  await Promise.all([
    import('./build-analysis.ts'),
    import('../load/load.ts'),
    import('../load/load-binaries.ts'),
    import('../api/sections/assembly-data.ts'),
    import('../api/sections/comparison.ts'),
    import('../api/sections/generics-data.ts'),
    import('../api/sections/loops-data.ts'),
  ]);
  // Last, since the parser sets a flag of V8, and code that is loaded after that cannot use its cache.
  await (await import('../load/source-parser.ts')).sourceIndexer();
  await (await import('../toolchain/mca/simulate.ts')).prepareSimulation();
}

/** Loads what the analysis will need while this process only waits for the compiler. Returns what calls that off. */
export function getReadyMeanwhile(): () => void {
  // Whatever fails here fails again where it is needed, and is reported there.
  const timer = setTimeout(() => getReady().catch(() => {}), DELAY_MS).unref();
  return () => clearTimeout(timer);
}
