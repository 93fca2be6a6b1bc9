import type { SampledFiles } from '../../binary/sampled-files.ts';
import { addressOfOffset, baseAddress } from '../../model/binary-image.ts';
import type { CodeImage, Segment } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { NO_STACK, SampleCollector, type Samples, type StackId } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';

/** glibc has a version of `memcpy` and its like for each instruction set. */
const CPU_VARIANT = /^__([a-z\d]+)_(avx|evex|s?sse|erms|fma|generic|simd|sve).*/;

/** A profile's address as a disassembly has it; null if the binary has nothing there. */
export function linkAddress(
  addressing: Samples['addressing'],
  segments: readonly Segment[],
  address: number,
): number | null {
  if (addressing === 'file') return addressOfOffset(segments, address);
  return addressing === 'base' ? baseAddress(segments) + address : address;
}

/** Adds up the profiles of several runs or processes. */
export function mergeSamples(parts: Samples[]): Samples {
  const [first] = parts;
  if (parts.length === 1) return first;
  const other = parts.find(
    ({ profiler, addressing }) => profiler !== first.profiler || addressing !== first.addressing,
  );
  if (other)
    throw new UserError('these profiles are of different kinds, and cannot be added up. Name those of one profiler.');
  const collector = new SampleCollector();
  const jumps = parts.flatMap((part) => {
    const binaries = part.binaries.map(({ path, buildId }) => collector.binary(path, buildId));
    collector.warnings.push(...part.warnings.filter((warning) => !collector.warnings.includes(warning)));
    copyStacks(part, collector, (stack) => [
      binaries[part.stacks.binary(stack)],
      part.stacks.address(stack),
      part.symbols.get(stack),
    ]);
    return part.jumps.map((jump) => ({ ...jump, binary: binaries[jump.binary] }));
  });
  return collector.finish(first, jumps);
}

function copyStacks(
  { stacks, weights }: Samples,
  collector: SampleCollector,
  frameOf: (stack: StackId) => [binary: number, address: number, symbol: string | undefined],
): void {
  const copies = new Int32Array(stacks.length);
  for (let stack = (NO_STACK + 1) as StackId; stack < stacks.length; stack++) {
    const [binary, address, symbol] = frameOf(stack);
    const copy = collector.stacks.internStack(binary, address, copies[stacks.caller(stack)] as StackId);
    copies[stack] = copy;
    collector.add(copy, weights[stack]);
    if (symbol) collector.symbols.set(copy, symbol);
  }
}

/**
 * The samples in the form that needs no binary any more: addresses count from each image's base, and code without an
 * image is known only by its function.
 */
export function resolveAddresses(
  samples: Samples,
  images: readonly (CodeImage | null)[],
  files: SampledFiles,
): Samples {
  const { stacks, binaries, addressing, symbols } = samples;
  const collector = new SampleCollector();
  collector.binaries.push(...binaries);
  collector.warnings.push(...samples.warnings);
  const inImage = (binary: number, address: number): number => {
    const segments = images[binary]?.binary?.segments ?? [];
    return (linkAddress(addressing, segments, address) ?? baseAddress(segments)) - baseAddress(segments);
  };
  const numbers = new Map<string | undefined, number>([[undefined, 0]]);
  const symbolsIn = memo((binary: number) => {
    const file = files.of(binaries[binary]);
    return memo(
      (address: number) => file && files.symbolsOf(file)(linkAddress(addressing, file.segments, address) ?? -1),
    );
  });
  copyStacks(samples, collector, (stack) => {
    const [binary, address] = [stacks.binary(stack), stacks.address(stack)];
    const known = symbols.get(stack);
    if (images[binary]) return [binary, inImage(binary, address), undefined];
    const symbol = (known ?? symbolsIn(binary)(address)?.name)?.replace(CPU_VARIANT, '$1');
    if (!numbers.has(symbol)) numbers.set(symbol, numbers.size);
    return [binary, numbers.get(symbol) as number, symbol];
  });
  const jumps = samples.jumps
    .filter(({ binary }) => images[binary])
    .map(({ binary, from, to, count }) => ({ binary, from: inImage(binary, from), to: inImage(binary, to), count }));
  return { ...collector.finish({ ...samples, addressing: 'base' }, jumps), total: samples.total };
}
