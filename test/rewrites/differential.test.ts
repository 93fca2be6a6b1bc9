// Runs rewritten loops beside their originals. A safe rewrite must agree on every input, and any other on inputs that
// meet all assumptions: arrays that are long and apart, and floats that are small whole numbers.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../support/files.ts';
import { output } from '../support/run.ts';
import { EXAMPLES } from './examples.ts';
import { C_LOOPS, RUST_LOOPS } from './generators.ts';
import { C_PARAMETERS, definition, offersFor, PRELUDES, RUST_PARAMETERS } from './kernels.ts';

const LOOPS = Number(process.env.OPTLENS_TEST_LOOPS ?? 300);

function pairsOf(language, generator) {
  const bodies = [...EXAMPLES[language].map(([, body]) => body), ...(generator ? fc.sample(generator, LOOPS) : [])];
  return [...new Set(bodies)].flatMap((body, position) => {
    const original = definition(language, body);
    return offersFor(language, original)
      .filter(({ code, id }) => code && (position < EXAMPLES[language].length || !id.includes('inline')))
      .filter(
        ({ assumes }) => position < EXAMPLES[language].length || assumes.every(({ name }) => name !== 'no-overflow'),
      )
      .map(({ id, code, assumes }) => ({ id, original, rewritten: code, isSafe: assumes.length === 0 }));
  });
}

const definitions = (pairs) =>
  pairs
    .map(
      ({ original, rewritten }, i) =>
        original.replaceAll('kernel', `old${i}`) + rewritten.replaceAll('kernel', `new${i}`),
    )
    .join('');

/** The harness prints the number of each pair that disagrees. */
const disagreeing = (pairs, printed) => [...new Set(printed.split('\n').filter(Boolean))].map((i) => pairs[i]);

const C_HARNESS = (pairs) => `
typedef long (*Kernel)(${C_PARAMETERS});
static struct { Kernel before, after; int isSafe; } pairs[] = {${pairs.map(({ isSafe }, i) => `{old${i}, new${i}, ${Number(isSafe)}}`).join()}};
static word arena[4096];
static unsigned long mix(unsigned long hash, const void *data, size_t size) {
  for (size_t i = 0; i < size / 4; i++) hash = hash * 1000003 + ((const word *)data)[i];
  return hash;
}
static unsigned long outcome(Kernel kernel, int layout, int n, int k) {
  word seed = n * 31 + k, *places[][2] = {{arena, arena + 1024}, {arena, arena}, {arena + 1, arena}, {arena, arena + 2}, {u, u + 1}, {v + 1, u}, {g[0], h[0]}};
  for (int i = 0; i < 4096; i++) arena[i] = (seed = seed * 1664525 + 1013904223) >> 24;
  memcpy(g, arena, sizeof g); memcpy(h, arena + 7, sizeof h); memcpy(u, arena + 9, sizeof u); memcpy(v, arena + 11, sizeof v);
  for (int i = 0; i < 64; i++) x[i] = arena[i] % 16, y[i] = arena[i + 64] % 16;
  char text[64] = "@some text@";
  struct S s = {layout ? places[layout][1] : arena + 2048, n, 5, layout ? (unsigned char *)text : (unsigned char *)(arena + 3072), 0};
  unsigned long hash = kernel(places[layout][0], places[layout][1], &s, text, n, k) * 31ul + s.total;
  hash = mix(mix(mix(mix(mix(hash, arena, sizeof arena), g, sizeof g), h, sizeof h), u, sizeof u), v, sizeof v);
  return mix(mix(mix(hash, x, sizeof x), y, sizeof y), text, sizeof text);
}
int main(void) {
  static const int sizes[][2] = {{-1, 0}, {0, 3}, {1, 1}, {2, 0}, {3, 5}, {9, 2}, {12, 3}, {19, 7}};
  for (unsigned i = 0; i < sizeof pairs / sizeof *pairs; i++)
    for (int layout = 0; layout < (pairs[i].isSafe ? 7 : 1); layout++)
      for (int j = 0; j < 8; j++)
        if (outcome(pairs[i].before, layout, sizes[j][0], sizes[j][1]) != outcome(pairs[i].after, layout, sizes[j][0], sizes[j][1])) printf("%u\\n", i);
}`;

test.each([
  ['c', 'clang-22', C_LOOPS, 80],
  ['c++', 'clang++-22', null, 1],
])('%s rewrites keep the behaviour', (language, compiler, generator, leastSafe) => {
  const pairs = pairsOf(language, generator);
  expect(pairs.filter(({ isSafe }) => isSafe).length).toBeGreaterThanOrEqual(leastSafe);
  const folder = scratch({ kernels: PRELUDES[language] + definitions(pairs) + C_HARNESS(pairs) });
  output(compiler, ['-x', language, 'kernels', '-w', '-fopenmp-simd', '-lm', '-o', 'run'], { cwd: folder });
  expect(disagreeing(pairs, output(join(folder, 'run'), [], { timeout: 60_000 }))).toEqual([]);
});

const RUST_HARNESS = (pairs) => `
type Kernel = fn(${RUST_PARAMETERS}) -> u64;
fn outcome(kernel: Kernel, lengths: [usize; 3], n: usize, k: usize, top: u32) -> (Result<u64, String>, Vec<u32>, Vec<u32>) {
    let values = |len: usize, seed: usize| -> Vec<u32> {
        (0..len).map(|i| if i == 2 { top } else { ((i * 37 + seed * 11 + n) % 97 + 1) as u32 }).collect()
    };
    let (mut a, b, mut v) = (values(lengths[0], 1), values(lengths[1], 2), values(lengths[2], 3));
    let x: Vec<f32> = values(21, 4).iter().map(|&p| (p % 16) as f32).collect();
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| kernel(&mut a, &b, &x, &mut v, n, k)));
    let message = |cause: Box<dyn std::any::Any + Send>| format!("{:?} {:?}", cause.downcast_ref::<String>(), cause.downcast_ref::<&str>());
    (result.map_err(message), a, v)
}
fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let pairs: &[(Kernel, Kernel, bool)] = &[${pairs.map(({ isSafe }, i) => `(old${i}, new${i}, ${isSafe})`).join()}];
    let hostile = [[0, 0, 0], [1, 1, 0], [5, 3, 4], [3, 8, 1], [7, 7, 7], [4, 0, 9], [0, 4, 2], [40, 40, 40]];
    for (i, &(before, after, is_safe)) in pairs.iter().enumerate() {
        for (n, k, top) in [(4, 2, 50), (9, 1, 7), (0, 0, 0), (1, 3, u32::MAX), (6, 3, 0), (2, 2, u32::MAX)] {
            for lengths in hostile {
                if !is_safe && (lengths[0] < 40 || top % u32::MAX == 0) { continue; }
                let (old, new) = (outcome(before, lengths, n, k, top), outcome(after, lengths, n, k, top));
                if old != new && (is_safe || (old.0.is_ok() && new.0.is_ok())) { println!("{i}"); }
            }
        }
    }
}`;

test('Rust rewrites keep the behaviour, and the same panics after the same side effects', () => {
  const pairs = pairsOf('rust', RUST_LOOPS);
  expect(pairs.filter(({ isSafe }) => isSafe).length).toBeGreaterThanOrEqual(80);
  const folder = scratch({ 'kernels.rs': PRELUDES.rust + definitions(pairs) + RUST_HARNESS(pairs) });
  for (const checks of ['on', 'off']) {
    output('rustc', ['--edition=2021', '--cap-lints=allow', `-Coverflow-checks=${checks}`, 'kernels.rs'], {
      cwd: folder,
    });
    expect(disagreeing(pairs, output(join(folder, 'kernels'), [], { timeout: 20_000 }))).toEqual([]);
  }
});
