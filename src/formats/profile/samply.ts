// The format is the Firefox Profiler's: https://github.com/firefox-devtools/profiler/blob/main/src/types/profile.ts

import { KERNEL, NO_STACK, SampleCollector, type Samples, type StackId, UNKNOWN_BINARY } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';

/** It is parsed whole, which takes several times its size in memory. */
export const MAX_SAMPLY_BYTES = 400 << 20;

type Column = (number | null)[];

interface Tables {
  stackTable: { prefix: Column; frame: number[] };
  frameTable: { address: number[]; func: number[]; inlineDepth?: number[] };
  funcTable: { resource: number[] };
  resourceTable: { lib: Column };
}

interface Profile {
  libs: { path: string; codeId?: string | null }[];
  /** Newer versions keep the tables here rather than in each thread. */
  shared?: Partial<Tables>;
  threads: (Tables & { samples: { stack: Column; weight?: number[] | null; threadCPUDelta?: Column } })[];
}

export function readSamply(bytes: Uint8Array): Samples {
  try {
    return collect(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
    throw new UserError('it is damaged, or not as `samply record --save-only` writes it. Record it again.');
  }
}

function collect({ libs, threads, shared }: Profile): Samples {
  const collector = new SampleCollector();
  const binaries = libs.map(({ path, codeId }) =>
    path.startsWith('[kernel') ? collector.binary(KERNEL) : collector.binary(path, codeId?.toLowerCase()),
  );
  const sharedStacks = shared?.stackTable && internStacks(shared as Tables, binaries, collector);
  for (const thread of threads) {
    const stacks = sharedStacks ?? internStacks(thread, binaries, collector);
    const { stack, weight, threadCPUDelta } = thread.samples;
    const knowsCpuTime = threadCPUDelta?.some(Boolean);
    stack.forEach((index, i) => {
      // samply also samples threads that wait.
      if (index === null || (knowsCpuTime && threadCPUDelta?.[i] === 0)) return;
      const count = weight?.[i] ?? 1;
      if (!stacks[index] || !(count >= 0 && count < 2 ** 32)) throw new TypeError('not a sample');
      collector.add(stacks[index], Number(count));
    });
  }
  return collector.finish({ profiler: 'samply', unit: 'samples', addressing: 'base' });
}

/** A stack comes after its caller's, which is its prefix. */
function internStacks(tables: Tables, binaries: number[], collector: SampleCollector): StackId[] {
  const { stackTable, frameTable, funcTable, resourceTable } = tables;
  const stacks: StackId[] = [];
  stackTable.frame.forEach((frame, i) => {
    const caller = stacks[stackTable.prefix[i] ?? -1] ?? NO_STACK;
    const binary =
      binaries[resourceTable.lib[funcTable.resource[frameTable.func[frame]]] ?? -1] ?? collector.binary(UNKNOWN_BINARY);
    const address = collector.binaries[binary].path.startsWith('[') ? 0 : frameTable.address[frame];
    const isInlined = Boolean(frameTable.inlineDepth?.[frame]) && caller !== NO_STACK;
    stacks.push(isInlined ? caller : collector.stacks.internStack(binary, address, caller));
  });
  return stacks;
}
