// Damaged code and profiles go all the way to findings, hot spots and listings, or are refused in plain words.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assembly, findFunctions } from '../src/api/assembly.ts';
import { findings } from '../src/api/findings.ts';
import { hotSpots } from '../src/api/hot.ts';
import { contentsOf, SECTION_FLAG } from '../src/formats/binary/elf-sections.ts';
import { ObjdumpListing } from '../src/formats/binary/objdump-listing.ts';
import { load } from '../src/load/load.ts';
import { UserError } from '../src/model/user-error.ts';
import { built } from './support/binaries.ts';
import { optlensOutput } from './support/run.ts';

const folder = built(
  `gcc -O3 -g -S p.c -o gcc.s; clang-22 --target=arm64-apple-macos12 -O2 -g -S p.c -o mac.s
  gcc -O2 -c p.c; objdump -d --no-show-raw-insn p.o > listing; gcc -O2 -g spin.c -o spin`,
  { 'spin.c': 'int rand(void);\nint main(void) { for (int i = 0; i < 5000000; i++) rand(); }' },
);
const textOf = (name) => readFileSync(join(folder, name), 'latin1');

async function analyse(name, text) {
  writeFileSync(join(folder, name), text, 'latin1');
  try {
    const build = await load([join(folder, name)], { sourceDirs: [folder] });
    findings(build, { all: true });
    hotSpots(build, {});
    for (const excerpt of findFunctions(build, 'e').flatMap(({ excerpts }) => excerpts)) assembly(build, excerpt, {});
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}

const place = fc.noBias(fc.nat());
const NUMBERS = [0, -1, 1.5, 2 ** 31, 2 ** 32, 1e15];
const lineEdit = fc.oneof(
  fc.constant(() => ''),
  fc.nat(30).map((length) => (line) => line.slice(0, length)),
  fc.constantFrom(...NUMBERS).map((number) => (line) => line.replace(/\d+/, number)),
  fc.tuple(fc.nat(30), fc.constantFrom(...'"(,:[\\#<\0\xff')).map(
    ([at, added]) =>
      (line) =>
        line.slice(0, at) + added + line.slice(at + 1),
  ),
);
const damaged = (text) =>
  fc.array(fc.tuple(place, lineEdit), { minLength: 1, maxLength: 30, size: 'max' }).map((edits) => {
    const lines = text.split('\n');
    for (const [at, edit] of edits) lines[at % lines.length] = edit(lines[at % lines.length]);
    return lines.join('\n');
  });

test.each(['gcc.s', 'mac.s'])('assembly: %s', (name) =>
  fc.assert(
    fc.asyncProperty(damaged(textOf(name)), (text) => analyse('damaged.s', text)),
    { seed: 1, numRuns: 40 },
  ),
);

test('assembly with an alias of something that is no function', () =>
  analyse('alias.s', `${textOf('gcc.s')}\n.set other_name, hook\n.set elsewhere, .L3\n`));

test("objdump's text gives at most an instruction for each line", () => {
  const property = fc.property(damaged(textOf('listing')), (text) => {
    const listing = new ObjdumpListing('x86-64', 0, 10);
    listing.read(Buffer.from(text, 'latin1'));
    expect(listing.take().address.length).toBeLessThanOrEqual(text.split('\n').length);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a kept profile with a value of the wrong type among its samples', async () => {
  optlensOutput(['profile', './spin'], { cwd: folder });
  const text = textOf('.optlens/optlens-profile.json');
  const pathsIn = (value) =>
    typeof value === 'object' && value !== null
      ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((rest) => [key, ...rest])])
      : [];
  const paths = fc.constantFrom(...pathsIn(JSON.parse(text).samples));
  const property = fc.asyncProperty(paths, fc.constantFrom(null, 'x', [], {}, ...NUMBERS), (path, value) => {
    const profile = JSON.parse(text);
    path.slice(0, -1).reduce((holder, key) => holder[key], profile.samples)[path.at(-1)] = value;
    return analyse('damaged.json', JSON.stringify(profile));
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a zstd section that holds far more than its header says is refused', () => {
  const header = Buffer.alloc(24);
  header.writeUInt32LE(2, 0);
  header.writeUInt32LE(1000, 8);
  // Each block of four bytes stands for 128 KB of zeros, so these make 25 GB.
  const blocks = Buffer.from(`28b52ffd0038${'02001000'.repeat(200_000)}03001000`, 'hex');
  const bytes = Buffer.concat([header, blocks]);
  const section = { name: '.debug_info', type: 1, flags: SECTION_FLAG.compressed, offset: 0, size: bytes.length };
  expect(() => contentsOf((at, length) => bytes.subarray(at, at + length), section)).toThrow('damaged');
});
