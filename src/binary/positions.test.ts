import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { built, loadImage } from '../../test/support/binaries.ts';
import { output } from '../../test/support/run.ts';
import { NO_FRAME } from '../model/machine-code.ts';

const CPP = `#include <algorithm>
#include <numeric>
#include <vector>
struct Scale { int by; int operator()(int x) const; };
inline int Scale::operator()(int x) const {
  return x * by;
}
int total(std::vector<int> &v, int by) {
  std::transform(v.begin(), v.end(), v.begin(), Scale{by});
  std::sort(v.begin(), v.end());
  return std::accumulate(v.begin(), v.end(), 0);
}
`;
const RUST = `#[inline(never)]
fn triple(a: &[u32]) -> u32 { a.iter().map(|x| x * 3).sum() }
fn main() { println!("{}", triple(&std::env::args().map(|a| a.len() as u32).collect::<Vec<_>>())); }
`;
const FILES = { 'v.cpp': CPP, 'r.rs': RUST };
const MAC = '-O2 -g -fuse-ld=lld -nostdlib -Wl,-undefined,dynamic_lookup';

/** Each instruction's inline chain, as text, from us and from llvm-symbolizer. It reads `reference`. */
async function chains(folder, name, reference = name) {
  const { build, image, pools } = await loadImage(folder, name);
  const { frames } = build.code;
  const input = Array.from(image.addresses, (address) => `0x${address.toString(16)}\n`).join('');
  const answers = output('llvm-symbolizer-22', ['--no-demangle', '--output-style=JSON', `--obj=${reference}`], {
    cwd: folder,
    input,
  });
  const describe = (name, path, line, column, isLast) => `${isLast ? '' : name} ${basename(path)}:${line}:${column}`;
  const theirs = answers
    .trim()
    .split('\n')
    .map((line) =>
      JSON.parse(line).Symbol.filter((frame) => frame.FileName && (frame.Line > 0 || frame.FileName.includes('/'))),
    )
    .map((chain) =>
      chain
        .map((at, i) => describe(at.FunctionName, at.FileName, at.Line, at.Column, i === chain.length - 1))
        .join(' <'),
    );
  const ours = Array.from(image.frames, (innermost) =>
    frames
      .chain(innermost)
      .map((frame) => {
        const at = frames.location(frame);
        const isLast = frames.caller(frame) === NO_FRAME;
        return describe(
          pools.text(frames.function(frame)),
          pools.text(pools.pathAt(at)),
          pools.lineAt(at),
          pools.columnAt(at),
          isLast,
        );
      })
      .join(' <'),
  );
  return { ours, theirs };
}

test.each([
  ['GCC, DWARF 5', 'g++ -O2 -g -shared -fPIC v.cpp -o out'],
  ['GCC, DWARF 4, static', 'gcc -O2 -gdwarf-4 -static p.c rt.c -o out'],
  ['GCC with LTO', 'gcc -O2 -g -flto -rdynamic p.c rt.c -o out'],
  ['GCC, 64-bit DWARF', 'gcc -O2 -g -gdwarf64 p.c rt.c -o out'],
  ['clang, DWARF 5', 'clang++-22 -O2 -g -shared -fPIC v.cpp -o out'],
  [
    'clang, DWARF 4, dropped functions',
    'clang-14 -O2 -gdwarf-4 -ffunction-sections -Wl,--gc-sections,-u,sum p.c rt.c -o out',
  ],
  ['clang, line tables only', 'clang-22 -O2 -gline-tables-only -no-pie -fuse-ld=lld p.c rt.c -o out'],
  ['an object', 'clang-22 -O2 -g -c p.c -o out'],
  ['an AArch64 object', 'clang-22 --target=aarch64-linux-gnu -O2 -g -c p.c -o out'],
  ['AArch64, GCC', 'aarch64-linux-gnu-gcc -O2 -g -shared -fPIC -nostdlib p.c -o out'],
  ['rustc', 'rustc -O -Cdebuginfo=1 r.rs -o out'],
  ['split DWARF 5', 'clang-22 -O2 -g -gsplit-dwarf -c p.c rt.c; clang-22 p.o rt.o -o out'],
  ['split DWARF 4', 'clang-22 -O2 -gdwarf-4 -gsplit-dwarf -c p.c rt.c; clang-22 rt.o p.o -o out'],
  [
    'a package',
    'clang-22 -O2 -g -gsplit-dwarf -c p.c rt.c; clang-22 rt.o p.o -o out; llvm-dwp-22 rt.dwo p.dwo -o out.dwp; rm *.dwo',
  ],
  [
    'a package of DWARF 4',
    'gcc -O2 -gdwarf-4 -gsplit-dwarf -c p.c rt.c; gcc rt.o p.o -o out; dwp rt.dwo p.dwo -o out.dwp; rm *.dwo',
  ],
  ['Mach-O with a dSYM', `clang-22 --target=arm64-apple-macos12 ${MAC} p.c rt.c -o out`],
  ['a Mach-O object', 'clang-22 --target=x86_64-apple-macos12 -O2 -g -c p.c -o out'],
])('%s: inline chains are those of llvm-symbolizer', async (_, commands) => {
  const { ours, theirs } = await chains(built(commands, FILES), 'out');
  expect(ours.filter((chain) => chain.includes(' <')).length).toBeGreaterThan(2);
  expect(ours.flatMap((chain, i) => (chain === theirs[i] ? [] : [[i, chain, theirs[i]]])).slice(0, 3)).toEqual([]);
});

const WHOLE = 'gcc -O2 -g p.c rt.c -o whole';
const SEPARATE = 'objcopy --only-keep-debug whole .debug/x.dbg; objcopy -S --add-gnu-debuglink=.debug/x.dbg whole out';

test.each([
  ['compressed with zlib', `${WHOLE}; objcopy --compress-debug-sections=zlib whole out`],
  ['compressed the old way', `${WHOLE}; objcopy --compress-debug-sections=zlib-gnu whole out`],
  ['compressed with zstd', `${WHOLE}; objcopy --compress-debug-sections=zstd whole out`],
  ['in a debug file', `${WHOLE}; mkdir .debug; ${SEPARATE}`],
  ['in a debug file, without a build id', `${WHOLE} -Wl,--build-id=none; mkdir .debug; ${SEPARATE}`],
  ['shared by dwz', `${WHOLE}; cp whole out; cp whole twin; dwz -m common out twin`],
  ['split by GCC', `${WHOLE}; gcc -O2 -g -gsplit-dwarf p.c rt.c -o out`],
  [
    'left in the objects of a Mach-O program',
    `clang-22 --target=x86_64-apple-macos12 -O2 -g -c p.c rt.c; clang-22 --target=x86_64-apple-macos12 ${MAC} p.o rt.o -o out; cp out whole; dsymutil-22 whole`,
  ],
])('DWARF that is %s gives the same', async (_, commands) => {
  const { ours, theirs } = await chains(built(commands), 'out', 'whole');
  expect(ours.filter((chain) => chain.includes(' <')).length).toBeGreaterThan(3);
  expect(ours).toEqual(theirs);
});

test.each([
  ['g++ -g1 -c', 'v.o'],
  ['g++ -g1 -S', 'v.s'],
  ['clang++-22 -gline-tables-only -fdebug-info-for-profiling -c', 'v.o'],
])('%s: a frame knows where its function is declared', async (compile, name) => {
  const folder = built(`${compile} -O2 v.cpp`, FILES);
  const { build, image, pools } = await loadImage(folder, name);
  const { frames } = build.code;
  const declared = new Map();
  for (const frame of new Set([...image.frames].flatMap((innermost) => frames.chain(innermost)))) {
    const at = frames.declaration(frame);
    if (pools.text(pools.pathAt(at)) === join(folder, 'v.cpp'))
      declared.set(pools.text(frames.function(frame)), pools.lineAt(at));
  }
  expect(Object.fromEntries(declared)).toEqual({ _ZNK5ScaleclEi: 5, _Z5totalRSt6vectorIiSaIiEEi: 8 });
});
