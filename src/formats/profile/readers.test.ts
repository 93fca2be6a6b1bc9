import { copyFileSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { condaProgram } from '../../../scripts/tool-cache.mjs';
import { fixture, scratch } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { UserError } from '../../model/user-error.ts';
import { profileKindIn } from './kinds.ts';
import { PIPE_HEADER_BYTES } from './perf-data.ts';
import { PerfRecords } from './perf-records.ts';
import { readProfile } from './readers.ts';
import { decodeProfile, encodeProfile } from './stored.ts';

const folder = scratch();
const shell = (command) => output('sh', ['-c', command], { cwd: folder, env: { HOME: folder } });
copyFileSync(fixture('profile/busy.c'), join(folder, 'busy.c'));
shell('gcc -O2 -g1 -fno-omit-frame-pointer -pthread -Wl,--build-id busy.c -o busy');
const PERF = 'echo 20 | perf record -q -N --no-bpf-event';

const bytesOf = (name) => readFileSync(join(folder, name));
const readerOf = (bytes) => (offset, length) => bytes.subarray(offset, offset + length);
const read = (bytes) => readProfile(readerOf(bytes), bytes.length, () => null);

function byBinary({ stacks, weights, binaries }) {
  const sums = {};
  weights.forEach((weight, stack) => {
    const name = weight > 0 && basename(binaries[stacks.binary(stack)].path);
    if (name) sums[name] = (sums[name] ?? 0) + weight;
  });
  return sums;
}

function byAddress({ stacks, weights, binaries }) {
  const sums = {};
  weights.forEach((weight, stack) => {
    if (weight > 0 && binaries[stacks.binary(stack)].path.endsWith('/busy'))
      sums[stacks.address(stack)] = (sums[stacks.address(stack)] ?? 0) + weight;
  });
  return Object.fromEntries(Object.entries(sums).map(([address, sum]) => [address, Math.round(sum)]));
}

shell(`${PERF} -e cpu-clock -o plain.data ./busy`);
shell(`${PERF} -e cpu-clock -g -o - sh -c './busy > /dev/null' > pipe.data`);
shell(`${condaProgram('samply', 'samply')} import --save-only -o samply.json.gz plain.data`);
shell('echo 1 | valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=counts ./busy');

describe('perf.data', () => {
  test.each([
    ['plain.data', null],
    ['pipe.data', null],
    ['two.data', '-e page-faults -e cpu-clock --sample-cpu -g'],
    ['stacks.data', '-e cpu-clock --call-graph dwarf,512 --buildid-mmap'],
    ['period.data', '-e task-clock:u -c 300000 --sample-identifier'],
  ])('%s has the samples that perf script prints', (name, flags) => {
    if (flags) shell(`${PERF} ${flags} -o ${name} ./busy`);
    const expected = {};
    for (const line of shell(`perf script -i ${name} -G -F event,ip,dso`).split('\n')) {
      const binary = /-clock.*\((.*)\)$/.exec(line)?.[1].replace('.kallsyms', '');
      if (binary) expected[basename(binary)] = (expected[basename(binary)] ?? 0) + 1;
    }
    const samples = read(bytesOf(name));
    expect(expected.busy).toBeGreaterThan(50);
    expect(samples.total).toBe(Object.values(expected).reduce((sum, count) => sum + count));
    for (const binary of ['busy', 'libc.so.6']) expect(byBinary(samples)[binary]).toBeCloseTo(expected[binary]);
    expect(samples.warnings).toEqual([]);
  });

  test('its build ids are those of the binaries', () => {
    const buildId = /Build ID: (\w+)/.exec(shell('readelf -n busy'))[1];
    expect(read(bytesOf('plain.data')).binaries).toContainEqual({ path: join(folder, 'busy'), buildId });
  });

  test('chunks may be cut anywhere', () => {
    const bytes = bytesOf('pipe.data');
    const whole = byAddress(read(bytes));
    const property = fc.property(fc.integer({ min: 1, max: 3000 }), (size) => {
      const records = new PerfRecords(() => null);
      for (let at = PIPE_HEADER_BYTES; at < bytes.length; at += size) records.push(bytes.subarray(at, at + size));
      expect(byAddress(records.end())).toEqual(whole);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test('a file that is cut short gives the samples before the cut', () => {
    const bytes = bytesOf('pipe.data');
    const samples = read(bytes.subarray(0, bytes.length - 4003));
    expect(samples.total).toBeGreaterThan(read(bytes).total - 100);
    expect(samples.warnings).toEqual(['the profile is cut short, and was read up to its end.']);
  });

  test('a compressed file is refused with the way out', () => {
    shell(`${PERF} -z -o packed.data ./busy`);
    expect(() => read(bytesOf('packed.data'))).toThrow('without -z');
  });
});

test("samply's JSON has the addresses of the perf.data that it was made from", () => {
  expect(byAddress(read(bytesOf('samply.json.gz')))).toEqual(byAddress(read(bytesOf('plain.data'))));
});

test("samply's JSON gives the same samples in any order of keys, indented or compressed", () => {
  const profile = JSON.parse(gunzipSync(bytesOf('samply.json.gz')).toString());
  const sorted = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const texts = [
    JSON.stringify(profile, sorted, 2),
    ...Object.keys(profile).map((key) =>
      JSON.stringify({ [key]: null, ...profile }, null, '\t').replaceAll('\n', '\r\n'),
    ),
  ];
  const expected = byAddress(read(bytesOf('samply.json.gz')));
  for (const bytes of texts.flatMap((text) => [Buffer.from(text), gzipSync(text)])) {
    expect(profileKindIn(readerOf(bytes))).toBe('samply');
    expect(byAddress(read(bytes))).toEqual(expected);
  }
});

describe("callgrind's output", () => {
  test('adds up to its own total, whatever its line ends', () => {
    const text = bytesOf('counts').toString();
    for (const variant of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
      const samples = read(Buffer.from(variant));
      expect(samples).toMatchObject({ total: Number(/^totals: (\d+)/m.exec(text)[1]), warnings: [] });
      expect(samples.jumps.map(({ count }) => count)).toContain(599_999);
    }
  });

  test('is refused without addresses', () => {
    shell('valgrind -q --tool=callgrind --callgrind-out-file=lines true');
    expect(() => read(bytesOf('lines'))).toThrow('--dump-instr=yes');
  });
});

test('stored samples come back whole', () => {
  const profile = {
    run: { program: '/bin/app', args: [], directory: '/', stdin: null, ending: '0' },
    unrepeatable: null,
    code: [],
    samples: read(bytesOf('counts')),
    carried: { spots: [], findings: [] },
  };
  const text = encodeProfile(profile);
  const { samples } = decodeProfile(Buffer.from(text), 'file');
  expect(byAddress(samples)).toEqual(byAddress(profile.samples));
  expect(samples.symbols).toEqual(profile.samples.symbols);
  expect(() => decodeProfile(Buffer.from(text.slice(0, -9)), 'file')).toThrow('file is damaged');
});

test.each(['plain.data', 'pipe.data', 'counts', 'samply.json.gz'])(
  'damage to %s gives samples or a clear error',
  (name) => {
    const original = name.endsWith('.gz') ? gunzipSync(bytesOf(name)) : bytesOf(name).subarray(0, 60_000);
    const place = fc.oneof(fc.nat(400), fc.nat(original.length - 1));
    const property = fc.property(
      fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1 }),
      fc.option(place),
      (edits, cut) => {
        const bytes = Buffer.from(original.subarray(0, cut ?? undefined));
        for (const [at, value] of edits) bytes[at] = value;
        try {
          if (profileKindIn(readerOf(bytes))) expect(read(bytes).weights.every((weight) => weight >= 0)).toBe(true);
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 150 });
  },
);
