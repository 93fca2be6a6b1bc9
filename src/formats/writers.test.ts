import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fixture, scratch } from '../../test/support/files.ts';
import { asYaml, converted, fileWith } from '../../test/support/remarks.ts';
import { output } from '../../test/support/run.ts';
import { Pools } from '../model/pools.ts';
import { KINDS } from '../model/remark.ts';
import { v1Closing, v1Opening } from './bitstream/frame.ts';
import { BitstreamWriter } from './bitstream/writer.ts';

const llvmYaml = (version, path) =>
  output(`llvm-remarkutil-${version}`, ['bitstream2yaml', path], { encoding: 'latin1' });

describe("beside LLVM's own output", () => {
  test.each(['kinds.c', 'chain.cpp', 'strings.c'])(
    '%s converts both ways to the bytes that clang 22 writes',
    async (source) => {
      const cwd = scratch();
      for (const format of ['yaml', 'bitstream']) {
        const flags = [`-fsave-optimization-record=${format}`, '-mllvm', '-remarks-section=false'];
        output('clang-22', ['-O2', '-c', fixture('src', source), '-o', 'x.o', ...flags], { cwd });
      }
      const [yaml, bitstream] = [join(cwd, 'x.opt.yaml'), join(cwd, 'x.opt.bitstream')];
      expect(await asYaml(bitstream)).toBe(readFileSync(yaml, 'utf8'));
      expect((await converted(bitstream, 'bitstream')).bytes).toEqual(readFileSync(bitstream));
      expect(llvmYaml(22, (await converted(yaml, 'bitstream')).path)).toBe(readFileSync(yaml, 'latin1'));
    },
  );

  const lossless = readdirSync(fixture('bitstream')).filter((name) => /expected/.test(name) && !/blocks/.test(name));
  test.each(lossless)('llvm-remarkutil reads %s back from each container', async (name) => {
    const path = fixture('bitstream', name);
    const expected = readFileSync(path, 'latin1');
    expect(llvmYaml(22, (await converted(path, 'bitstream')).path)).toBe(expected);
    const standalone = await converted(path, 'bitstream-v0');
    const separate = await converted(path, 'bitstream-v0-separate');
    // LLVM 19 follows a block scalar with an empty line.
    for (const written of [standalone.path, `${separate.path}.meta`])
      expect(llvmYaml(19, written).replaceAll('\n\n', '\n')).toBe(expected);
    for (const { path } of [standalone, separate])
      expect(await asYaml(path)).toBe(Buffer.from(expected, 'latin1').toString());
  });

  test('a file without remarks is valid too', async () => {
    const empty = fixture('bitstream/empty.opt.bitstream');
    expect(llvmYaml(22, (await converted(empty, 'bitstream')).path)).toBe('');
    expect(llvmYaml(19, (await converted(empty, 'bitstream-v0')).path)).toBe('');
    expect(llvmYaml(19, `${(await converted(empty, 'bitstream-v0-separate')).path}.meta`)).toBe('');
  });

  test('what YAML cannot hold is reported', async () => {
    const { losses } = await converted(fixture('bitstream/v1-blocks.opt.bitstream'), 'yaml');
    expect(losses.sort()).toEqual([expect.stringContaining('final newline'), expect.stringContaining('invalid UTF-8')]);
  });

  test('a NUL is reported, and shifts no other string', async () => {
    const yaml = '--- !Passed\nPass:            "a\\0b"\nName:            n\nFunction:        f\n...\n';
    const { path, losses } = await converted(fileWith(yaml), 'bitstream');
    expect(losses).toEqual([expect.stringContaining('NUL')]);
    expect(await asYaml(path)).toBe(yaml.replace('\\0', '\uFFFD'));
  });
});

describe('any remarks', () => {
  const PIECES = [
    ...' \t\n\r\'"\\,:#-|{}[]!&*?%@`~.0e+x_/a\x01\x1b\x7f\x80\x85\xa0\xad\u2028\ufeffé日😀\u{e0001}\u{10ffff}',
  ];
  const WORDS = [
    '\n',
    '\n',
    '...',
    '--- !Passed',
    'DebugLoc',
    ', Line: 1',
    'null',
    'True',
    '0x1F',
    '0o7',
    '.inf',
    '1.5e-3',
    '12',
    'x'.repeat(30),
  ];
  const validText = fc
    .array(fc.constantFrom(...PIECES, ...WORDS), { maxLength: 6 })
    .map((pieces) => Buffer.from(pieces.join('')));
  const anyText = fc.oneof(
    validText,
    fc.uint8Array({ min: 1, maxLength: 6 }).map((bytes) => Buffer.from(bytes)),
  );

  function remarks(text) {
    const number = fc.integer({ min: 0, max: 2 ** 32 - 1 });
    const location = fc.option(fc.tuple(text, number, number));
    const remark = fc.record({
      kind: fc.constantFrom(...KINDS),
      texts: fc.tuple(text, text, text),
      location,
      hotness: fc.option(fc.bigInt({ min: 0n, max: 2n ** 64n - 1n })),
      args: fc.array(fc.tuple(text, text, location), { maxLength: 4 }),
    });
    return fc.array(remark, { minLength: 1, maxLength: 30, size: 'max' });
  }

  function bitstreamOf(list) {
    const pools = new Pools();
    const string = (bytes) => pools.strings.internRange(bytes, 0, bytes.length);
    const place = (at) => (at ? pools.internLocation(pools.internFile(string(at[0]), 0), at[1], at[2]) : 0);
    const pieces = [v1Opening()];
    const writer = new BitstreamWriter(pools, (bytes) => pieces.push(Buffer.from(bytes)), expect.unreachable);
    for (const { kind, texts, location, hotness, args } of list) {
      const [pass, name, symbol] = texts.map(string);
      const ids = Int32Array.from(args, ([key, value, at]) =>
        pools.internArgument(string(key), string(value), place(at)),
      );
      const hotnessId = hotness === null ? 0 : pools.internHotness(hotness);
      writer.add(
        pools.internType(kind, pass, name),
        symbol,
        place(location),
        pools.internArgumentList(ids, ids.length),
        hotnessId,
        0,
      );
    }
    writer.flush();
    return Buffer.concat([...pieces, v1Closing(writer.strings())]);
  }

  const isBlock = (value) => /\n.*\n/s.test(value.toString('latin1')) && !value.includes('\r\n');
  const losesNewline = (value) => isBlock(value) && value.at(-1) === 0x0a;

  test('survive a round trip through YAML and bitstream', async () => {
    const property = fc.asyncProperty(remarks(validText.filter((text) => !losesNewline(text))), async (list) => {
      const bitstream = bitstreamOf(list);
      const yaml = await converted(fileWith(bitstream), 'yaml');
      const again = await converted(yaml.path, 'bitstream');
      expect([yaml.losses, yaml.skipped, again.losses, again.skipped].flat()).toEqual([]);
      expect(again.bytes.toString('latin1')).toBe(bitstream.toString('latin1'));
    });
    await fc.assert(property, { numRuns: 100 });
  });

  test('are written as LLVM writes them, and each loss is reported', async () => {
    const property = fc.asyncProperty(remarks(anyText.filter((text) => !text.includes('\r\n'))), async (list) => {
      const path = fileWith(bitstreamOf(list));
      const { bytes, losses } = await converted(path, 'yaml');
      expect(bytes.toString('latin1')).toBe(llvmYaml(22, path));
      const args = list.flatMap((remark) => remark.args);
      const quoted = [
        ...list.flatMap(({ texts, location }) => [...texts, location?.[0] ?? []]),
        ...args.flatMap(([key, value, at]) => [key, isBlock(value) ? [] : value, at?.[0] ?? []]),
      ];
      expect(/invalid UTF-8/.test(losses.join())).toBe(quoted.some((text) => !isUtf8(Buffer.from(text))));
      expect(/final newline/.test(losses.join())).toBe(args.some(([, value]) => losesNewline(value)));
    });
    await fc.assert(property, { numRuns: 30 });
  });
});
