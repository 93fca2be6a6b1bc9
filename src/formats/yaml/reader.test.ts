import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { dump, FAILSAFE_SCHEMA, load as loadYaml } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { fixture } from '../../../test/support/files.ts';
import { describeRemark } from '../../analysis/describe.ts';
import { COMPILE_TIME, RemarkTable } from '../../model/remark-table.ts';
import { YamlReader } from './reader.ts';

/** Every record in order, repeats included, and the damage. */
function read(input, chunkSize = Infinity) {
  const bytes = Buffer.from(input);
  const table = new RemarkTable();
  const [rows, damage] = [[], []];
  const reader = new YamlReader({
    pools: table.pools,
    resolveFile: (name) => table.pools.internFile(name, name),
    add: (...ids) => rows.push(table.add(...ids, 1, COMPILE_TIME)),
    damage: (found) => damage.push(found),
  });
  for (let at = 0; at < bytes.length; at += chunkSize) reader.push(bytes.subarray(at, at + chunkSize));
  reader.end();
  const set = { remarks: table, sources: new Map(), demangle: (symbol) => symbol };
  return { remarks: rows.map((row) => ({ ...describeRemark(set, row), count: 1 })), damage };
}

const text = (name) => readFileSync(fixture(name), 'utf8');
const remarksOf = (name) => read(text(name)).remarks;
const callees = (name) => remarksOf(name).map(({ args }) => args[0].value);
const kinds = text('yaml/kinds.clang14.opt.yaml');
const records = kinds.split(/^(?=--- !)/m);
const clean = read(kinds).remarks;

describe("LLVM's own output", () => {
  test.each([
    'yaml/kinds.clang14.opt.yaml',
    'yaml/kinds.clang22.opt.yaml',
    'yaml/chain.clang22.opt.yaml',
    'yaml/keys.clang14.opt.yaml',
    'bitstream/v1-keys.expected.yaml',
    'bitstream/v1-noloc.expected.yaml',
    'bitstream/v1-unicode.expected.yaml',
    'bitstream/v1-hotness.expected.yaml',
  ])('%s reads as a general YAML parser reads it', (name) => {
    const place = (at) => ({ file: at?.File ?? null, line: at ? +at.Line : null, column: at ? +at.Column : null });
    const expected = text(name)
      .split(/^--- !\w+$/m)
      .slice(1)
      .map((document) => loadYaml(document, { schema: FAILSAFE_SCHEMA }))
      .map(({ Pass, Name, Function: symbol, DebugLoc, Hotness, Args = [] }) => ({
        pass: Pass,
        name: Name,
        function: symbol,
        ...place(DebugLoc),
        hotness: Hotness ? BigInt(Hotness) : null,
        args: Args.map(({ DebugLoc: at, ...rest }) => ({
          key: Object.keys(rest)[0],
          value: Object.values(rest)[0],
          ...place(at),
        })),
      }));
    expect(read(text(name))).toMatchObject({ remarks: expected, damage: [] });
  });

  test('has six kinds', () => {
    expect(new Set(clean.map(({ kind }) => kind)).size).toBe(6);
  });

  test('paths may hold bare commas, wrap, and come from Windows', () => {
    expect(remarksOf('bitstream/v1-paths.expected.yaml').map(({ file, line, column }) => [file, line, column])).toEqual(
      [
        ['a,b c.c', 10, 27],
        ['some/fairly/long/directory/file.c', 20, 33],
        ['some/much/longer/directory/name/that/wraps/earlier/file.c', 30, 31],
        ["C:\\src\\it's.c", 40, 29],
      ],
    );
  });

  test('block scalars that are not valid YAML keep their text, in both layouts', () => {
    const expected = ['  indented first line\nb\nc', '\n\nafter blanks\n\n', 'x\n...\n--- !Passed\ny', 'bad\uFFFD'];
    expect(callees('bitstream/v1-blocks.expected.yaml')).toEqual(expected);
    expect(callees('yaml/blocks.clang19.opt.yaml')).toEqual(expected);
  });

  test('quotes and escapes are undone, and nothing is taken for a number or a boolean', () => {
    expect(callees('yaml/strings.clang19.opt.yaml')).toEqual(
      expect.arrayContaining([
        '<b class="x">it\'s &amp; </b>',
        'tab\there',
        'one\nbreak',
        'bell\x07 esc\x1b del\x7f back\\slash "q"',
        'null',
        'yes',
        '0x10',
        '1_000',
        'a, b',
      ]),
    );
  });

  test('a pass may be empty, and hotness takes all 64 bits', () => {
    const record = (hotness) =>
      `--- !Analysis\nPass:            ''\nName:            N\nFunction:        f\nHotness:         ${hotness}\n...\n`;
    expect(read(record(2n ** 64n - 1n)).remarks).toMatchObject([
      { pass: '', hotness: 2n ** 64n - 1n, file: null, args: [] },
    ]);
    expect(read(record(2n ** 64n)).damage).toMatchObject([{ line: 1, reason: expect.stringContaining('Hotness') }]);
  });
});

describe('the same remarks come from a file', () => {
  const all = kinds + text('yaml/blocks.clang19.opt.yaml') + text('bitstream/v1-paths.expected.yaml');

  test.each([
    ['with CRLF', all.replaceAll('\n', '\r\n')],
    ['with a byte-order mark', `\uFEFF${all}`],
    ['joined from files with byte-order marks', all.replace(/^--- !Missed/gm, '\uFEFF$&')],
    ['with no final newline', all.trimEnd()],
    ['with comments and blank lines', `# saved by hand\n\n${all.replaceAll('\n...\n', '\n...\n\n# next\n')}`],
  ])('%s', (_, variant) => {
    expect(read(variant)).toEqual(read(all));
  });

  const record = (value) =>
    `--- !Missed\nPass:            p\nName:            n\nFunction:        f\nArgs:\n  - String:          ${value}\n...\n`;
  const valuesIn = ({ remarks }) => remarks.map(({ message }) => message);

  test('with more distinct text than the scanner keeps, and with a record longer than its buffer', () => {
    const values = Array.from({ length: 12_000 }, (_, i) => `v${i % 9000}`.padEnd(1000 + (i % 9), 'x'));
    values.splice(11_000, 0, 'y'.repeat(5 << 20));
    const result = read(values.map(record).join(''), 1 << 18);
    expect(result.damage).toEqual([]);
    expect(valuesIn(result).join() === values.join()).toBe(true);
  });

  test('while another input, with the same lines under other ids, is half read', () => {
    const rows = [];
    const { pools } = new RemarkTable();
    pools.strings.intern('shifts the ids');
    const first = new YamlReader({ pools, add: (_type, _symbol, _at, list) => rows.push(list) });
    first.push(Buffer.from(record('a') + record('b')));
    expect(valuesIn(read(record('b') + record('a')))).toEqual(['b', 'a']);
    first.end();
    expect(rows.map((list) => pools.text(pools.argumentValue(pools.argumentsIn(list)[0])))).toEqual(['a', 'b']);
    expect(valuesIn(read(record('b')))).toEqual(['b']);
  });

  test('in chunks of any size', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 700 }), (size) => void expect(read(all, size)).toEqual(read(all))),
      { numRuns: 20 },
    );
  });
});

describe('other writers', () => {
  test("opt-diff's output, whose first document has no dashes", () => {
    const { remarks, damage } = read(text('other-writers/opt-diff.yaml'));
    expect(damage).toEqual([]);
    expect(remarks).toHaveLength(text('other-writers/opt-diff.yaml').match(/^Added:/gm).length);
    expect(new Set(remarks.filter(({ added }) => !added).map(({ file }) => file))).toEqual(
      new Set(['données 日本/größe.c']),
    );
  });

  test("Swift's layout, with locations as block mappings", () => {
    const swift = `--- !Passed
Pass:            sil-inliner
Name:            sil.Inlined
DebugLoc:        
  File:            /src/main.swift
  Line:            7
  Column:          12
Function:        'main.bar()'
Args:            
  - Callee:          '"main.foo()"'
    DebugLoc:        
      File:            /src/main.swift
      Line:            2
      Column:          6
  - String:          ' inlined'
...
`;
    expect(read(swift)).toMatchObject({
      damage: [],
      remarks: [
        {
          function: 'main.bar()',
          line: 7,
          column: 12,
          message: '"main.foo()" inlined',
          args: [{ line: 2 }, { line: null }],
        },
      ],
    });
  });

  test("whatever js-yaml's writer makes of any strings", () => {
    const anyText = fc.oneof(
      fc.string({ unit: 'grapheme' }),
      fc.string({ unit: fc.constantFrom(...' \n:#-\'"|>{}[],a1.') }),
    );
    const property = fc.property(
      anyText,
      anyText,
      anyText,
      fc.constantFrom(-1, 1, 2),
      (symbol, value, file, flowLevel) => {
        const fields = {
          Pass: 'p',
          Name: 'n',
          DebugLoc: { File: file, Line: 3, Column: 0 },
          Function: symbol,
          Args: [{ String: value }],
        };
        const document = `--- !Missed\n${dump(fields, { flowLevel })}`;
        const remark = { function: symbol, file, line: 3, message: value };
        expect(read(document + document)).toMatchObject({ damage: [], remarks: [remark, remark] });
      },
    );
    fc.assert(property, { numRuns: 1000 });
  });
});

describe('damage', () => {
  const starts = records.map((_, i) => records.slice(0, i).join('').length);
  const untouched = (from, to) => clean.filter((_, i) => starts[i] + records[i].length <= from || starts[i] >= to);
  const offsets = fc.integer({ min: 1, max: kinds.length - 2 });

  test('a file cut anywhere keeps every whole record, and names the line of the one that is cut', () => {
    const property = fc.property(offsets, (cut) => {
      fc.pre(!starts.includes(cut) && !starts.includes(cut + 1));
      // Whole lines of a first record are a file in the style that closes no record.
      fc.pre(cut > starts[1] || kinds[cut - 1] !== '\n');
      const line = kinds
        .slice(
          0,
          starts.findLast((start) => start < cut),
        )
        .split('\n').length;
      expect(read(kinds.slice(0, cut))).toMatchObject({ remarks: untouched(cut, Infinity), damage: [{ line }] });
    });
    fc.assert(property, { numRuns: 1000 });
  });

  test('bytes overwritten anywhere cost only the records that they touch', () => {
    const property = fc.property(offsets, fc.integer({ min: 1, max: 900 }), (from, length) => {
      const to = Math.min(from + length, kinds.length);
      const { remarks, damage } = read(Buffer.from(kinds).fill(0, from, to), 4096);
      expect(remarks).toEqual(untouched(from, to));
      expect(damage.length).toBeGreaterThan(0);
    });
    fc.assert(property, { numRuns: 500 });
  });

  test('records need no `...` line', () => {
    const open = kinds.replace(/^\.\.\.\n/gm, '');
    for (const size of [7, 4096]) expect(read(open, size)).toMatchObject({ remarks: clean, damage: [] });
    expect(read(open + kinds)).toMatchObject({ remarks: [...clean, ...clean], damage: [] });
    expect(read(open.slice(0, open.indexOf('--- ', 1)))).toMatchObject({ remarks: [clean[0]], damage: [] });
    expect(read(open.slice(0, -3)).damage).toHaveLength(1);
  });

  test('a whole file that follows a cut one is read whole', () => {
    fc.assert(
      fc.property(
        offsets,
        (cut) => void expect(read(kinds.slice(0, cut) + kinds).remarks.slice(-clean.length)).toEqual(clean),
      ),
    );
  });

  test.each([
    ['--- !Wrong\nPass: p\nName: n\nFunction: f\n...\n', 'unknown remark type !Wrong'],
    ['--- !Missed\nPass: p\nFunction: f\n...\n', 'Name is missing'],
    ['--- !Missed\nPass: p\nName: n\nName: m\nFunction: f\n...\n', 'duplicated mapping key'],
    [`--- !Missed\nPass: ${'['.repeat(100_000)}\n...\n`, 'invalid YAML'],
    ['int main() {}\n', 'not a remark record'],
  ])('a bad record is named: %#', (record, reason) => {
    expect(read(record + kinds)).toEqual({
      remarks: clean,
      damage: [{ line: 1, offset: null, reason: expect.stringContaining(reason) }],
    });
  });
});
