import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { built, loadImage } from '../../test/support/binaries.ts';
import { BinaryError } from '../formats/binary/object-file.ts';
import { isIntact, readStoredForm, storedForm } from '../formats/binary/stored.ts';
import { UserError } from '../model/user-error.ts';
import { disassemble } from './disassemble.ts';

afterEach(() => vi.unstubAllEnvs());

const LINK = 'gcc -O2 -g p.c rt.c -o out';
const SEPARATE = `${LINK}; objcopy --only-keep-debug out x.dbg; objcopy -S --add-gnu-debuglink=x.dbg out`;
const MAC = 'clang-22 --target=arm64-apple-macos12 -g -fuse-ld=lld -nostdlib p.c rt.c -o out';

test.each([
  ['stripped', `${LINK} -s`, /is stripped\. Link it without -s/],
  ['built without -g', 'gcc -O2 p.c rt.c -o out', /has no line tables\. Compile with -g/],
  [
    'Rust without -g',
    'echo "fn main() {}" > r.rs; rustc -O r.rs -o out',
    /line tables only for library code\. Compile yours with -g/,
  ],
  ['cut short', `${LINK}; truncate -s 9000 out`, /is damaged or cut short .*Build or copy it again/],
  ['without its debug file', `${SEPARATE}; rm x.dbg`, /in x\.dbg, which is missing\. Put that file beside it/],
  [
    'with the debug file of another build',
    `${SEPARATE}; gcc -g p.c rt.c -o x.dbg`,
    /x\.dbg, which is from another build/,
  ],
  ['a debug file', `${SEPARATE}; mv x.dbg out`, /holds only debug information\. Name the program/],
  ['without its .dwo', `${LINK} -gsplit-dwarf; rm out-p.dwo`, /out-p\.dwo, which is missing.*out\.dwp/],
  ['with the dSYM of another build', `${MAC} -O1; mv out old; ${MAC} -O2; mv old out`, /does not match its dSYM/],
  ['LLVM bitcode', 'clang-22 -flto -c p.c -o out', /only code for link-time optimization\. Name the program/],
  ["GCC's LTO code", 'gcc -flto -c p.c; ar rc out p.o', /only code for link-time optimization/],
  ['for RISC-V', 'clang-22 --target=riscv64 -g -c p.c -o out', /x86-64 and AArch64\. Name its remark files/],
  ['for Windows', 'clang-22 --target=x86_64-windows -g -c p.c -o out', /for Windows or WebAssembly/],
  ['a thin archive without its member', 'gcc -g -c p.c; ar rcT out p.o; rm p.o', /member p\.o is missing/],
])('a binary that is %s gets one line that says what to do', async (_, commands, message) => {
  const error = await loadImage(built(commands), 'out').catch((error) => error);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('\n');
});

test('without an objdump for its architecture, it says what to install', async () => {
  vi.stubEnv('OPTLENS_OBJDUMP', 'true');
  await expect(loadImage(built(LINK), 'out')).rejects.toThrow(
    'needs an objdump for x86-64, and none was found. Install binutils or LLVM.',
  );
});

test.each([
  ['an ELF library', 'clang-22 -O1 -g -fPIC -shared -nostdlib -fuse-ld=lld p.c -o out'],
  ['an archive', 'aarch64-linux-gnu-gcc -O2 -gdwarf-4 -c p.c; ar rc out p.o'],
  ['a Mach-O object', 'clang-22 --target=x86_64-apple-macos12 -O1 -g -c p.c -o out'],
])('%s with changed bytes is read, or refused in plain words', async (name, commands) => {
  vi.stubEnv('OPTLENS_OBJDUMP', name === 'an archive' ? 'aarch64-linux-gnu-objdump' : 'objdump');
  const folder = built(commands);
  const intact = readFileSync(join(folder, 'out'));
  const place = fc.oneof(fc.integer({ min: 8, max: 700 }), fc.integer({ min: 8, max: intact.length - 1 }));
  const changes = fc.array(fc.tuple(fc.noBias(place), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff)), {
    minLength: 1,
    maxLength: 12,
  });
  const property = fc.asyncProperty(changes, async (list) => {
    const bytes = Buffer.from(intact);
    for (const [at, value] of list) bytes[at] = value;
    writeFileSync(join(folder, 'changed'), bytes);
    const result = await loadImage(folder, 'changed').catch((error) => error);
    if (result instanceof Error && !(result instanceof UserError)) throw result;
  });
  await fc.assert(property, { seed: 14, numRuns: 60 });
});

test('the stored form keeps everything, and shows any damage', async () => {
  const disassembly = await disassemble(join(built(LINK), 'out'));
  const stored = await storedForm(disassembly);
  const { about, tables, strings, texts } = readStoredForm(stored);
  expect({ about, tables }).toEqual({ about: disassembly.about, tables: disassembly.tables });
  expect([...strings.items, ...texts.items]).toEqual([...disassembly.strings.items, ...disassembly.texts.items]);
  const cuts = fc.property(fc.nat(stored.length - 1), (length) => !isIntact(stored.subarray(0, length)));
  fc.assert(cuts, { seed: 14 });
  const flipped = stored.map((byte, at) => (at === stored.length >> 1 ? ~byte : byte));
  expect(() => readStoredForm(flipped)).toThrow(BinaryError);
  expect(() => readStoredForm(Buffer.from('optlens code 2\n'))).toThrow('from a newer optlens. Upgrade optlens.');
});
