import { chmodSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fixture, repository, scratch } from '../../../test/support/files.ts';
import { optlens, optlensJson, optlensOutput, output } from '../../../test/support/run.ts';
import { validSarif } from '../../../test/support/sarif.ts';
import { REWRITE_IDS } from '../../analysis/rewrites/propose.ts';
import { ASSUMPTIONS } from '../../model/fix.ts';

const sample = (name) => readFileSync(fixture('fixes', name), 'utf8');

function built(name, text, flags = [], env = { CC: 'clang-22' }) {
  const cwd = scratch({ [name]: text });
  optlensOutput(['build', name, '--', ...flags], { cwd, env });
  return { cwd, read: () => readFileSync(join(cwd, name), 'latin1') };
}

const brief = ({ id, line, safety }) => `${line} ${id} ${safety}`;

const KERNELS = `${sample('columns.c')}struct Buffer { unsigned char *bytes; int size; };
void flip(struct Buffer *b) { /* caf\xe9 */
  for (int i = 0; i < b->size; i++)
    b->bytes[i] ^= 1;
}
void skew(void) {
  for (int x = 1; x < 511; x++)
    for (int y = 1; y < 511; y++)
      m[y][x] = m[y - 1][x + 1] * 2;
}
`.replaceAll('\n', '\r\n');

describe('a C file with CRLF and Latin-1', () => {
  const project = built('my kernels.c', Buffer.from(KERNELS, 'latin1'), ['-O3', '-Wall']);

  test('gets its fixes proven, and is not changed', () => {
    const result = optlensJson(['fix'], project);
    expect(result.fixes.map(brief).sort()).toEqual([
      '14 local-bound assumes',
      '4 interchange safe',
      '9 interchange safe',
    ]);
    expect(result.fixes.find(({ line }) => line === 14)).toMatchObject({
      assumption: '`b->bytes` never points into `*b`',
      before: expect.stringMatching(/^not vectorized/),
      after: expect.stringMatching(/^vectorized in 16 lanes, 0\.\d+ cycles per element \(predicted\)$/),
      speedup: null,
      applied: false,
    });
    expect(result.rejected).toContainEqual(
      expect.objectContaining({ id: 'interchange', line: 19, reason: expect.stringContaining('would reorder') }),
    );
    expect(project.read()).toBe(KERNELS);
  });

  test('has findings that show the fix in place of the advice', () => {
    const [finding] = optlensJson(['findings', '--at', 'my kernels.c:14'], project).findings.filter(
      ({ topic }) => topic === 'loop',
    );
    expect(finding.provenFixes.map(({ id }) => id)).toEqual(['local-bound']);
    expect(finding.advice.map(({ id }) => id)).not.toContain('local-bound');
    expect(optlensOutput(['findings', '--at', 'my kernels.c:14'], project)).toContain('+  const int size = b->size;');
  });

  test('gets the same text from --apply, from the patch and from SARIF, and gets its own back from --undo', () => {
    const { cwd, read } = project;
    const args = ['fix', '--allow', 'no-overlap'];
    const patch = optlensOutput([...args, '--format', 'patch'], { cwd, encoding: 'buffer' });
    const { results } = validSarif(optlensOutput([...args, '--format', 'sarif'], project)).runs[0];
    const copy = scratch({ 'my kernels.c': Buffer.from(KERNELS, 'latin1') });
    output('git', ['apply'], { cwd: copy, input: patch });

    chmodSync(join(cwd, 'my kernels.c'), 0o640);
    expect(optlensJson([...args, '--apply'], project).fixes.every(({ applied }) => applied)).toBe(true);
    expect(read()).toContain('/* caf\xe9 */\r\n  const int size = b->size;\r\n');
    expect(readFileSync(join(copy, 'my kernels.c'), 'latin1')).toBe(read());
    const lines = KERNELS.split(/(?<=\n)/);
    const replacements = results.flatMap(({ fixes }) => fixes[0].artifactChanges[0].replacements);
    for (const { deletedRegion, insertedContent } of replacements.sort(
      (a, b) => b.deletedRegion.startLine - a.deletedRegion.startLine,
    )) {
      lines.splice(deletedRegion.startLine - 1, deletedRegion.endLine - deletedRegion.startLine, insertedContent.text);
    }
    expect(lines.join('')).toBe(read());
    expect(statSync(join(cwd, 'my kernels.c')).mode & 0o777).toBe(0o640);

    expect(optlens(['fix', '--apply'], project)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('since the build'),
    });
    const applied = read();
    writeFileSync(join(cwd, 'my kernels.c'), `${applied}// mine`, 'latin1');
    expect(optlens(['fix', '--undo'], project)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('has changed'),
    });
    writeFileSync(join(cwd, 'my kernels.c'), applied, 'latin1');
    optlensOutput(['fix', '--undo'], project);
    expect(read()).toBe(KERNELS);
    expect(optlens(['fix', '--undo'], project).stderr).toContain('nothing to undo');
  });

  test('gets only the safe fixes without --allow', () => {
    const { fixes } = optlensJson(['fix', '--apply'], project);
    expect(fixes.filter(({ applied }) => applied).map(({ safety }) => safety)).toEqual(['safe', 'safe']);
    expect(project.read()).toContain('i < b->size');
    optlensOutput(['fix', '--undo'], project);
  });

  test.each([
    [['--allow', 'everything'], 'no assumption and no rewrite'],
    [['--measure'], 'Run `optlens profile` first'],
  ])('refuses %s', (args, message) => {
    expect(optlens(['fix', ...args], project)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

test.each([
  ['a new warning', 'warning'],
  ['does not compile', 'error'],
])('a candidate is rejected alone if the reason is: %s', (reason, level) => {
  const text = `#pragma clang diagnostic ${level} "-Wshadow"
static int found;
int *flag(void) { return &found; }
int any(const int *a, int n) {
  for (int i = 0; i < n; i++) if (a[i] == 7) return 1;
  return 0;
}
${sample('columns.c')}`;
  const { fixes, rejected } = optlensJson(['fix'], built('k.c', text, ['-O3']));
  expect(rejected).toMatchObject([{ id: 'run-to-the-end', reason: expect.stringContaining(reason) }]);
  expect(fixes.map(({ id }) => id)).toEqual(['interchange', 'interchange']);
});

test.each(['gcc', 'clang-22'])('under wrap, a warning that %s gave before is shown, and is not new', (compiler) => {
  const cwd = scratch({ 'k.c': `${KERNELS}void idle(void) { int unused; }\n` });
  const { stderr } = optlens(['wrap', '--', compiler, '-O3', '-Wall', '-c', 'k.c'], { cwd });
  expect(stderr.match(/warning: unused variable/g)).toHaveLength(1);
  const { fixes, rejected } = optlensJson(['fix'], { cwd });
  expect(rejected.filter(({ reason }) => reason.includes('warning'))).toEqual([]);
  expect(fixes.map(({ id }) => id)).toContain('local-bound');
});

test('where one cause hides another, the next fix goes on top', () => {
  const text = `struct Series { float *values; unsigned char *marks; int count; };
float mark(struct Series *s) {
  float total = 0;
  for (int i = 0; i < s->count; i++) {
    s->marks[i] = 1;
    total += s->values[i];
  }
  return total;
}
`;
  const { fixes } = optlensJson(['fix'], built('k.c', text, ['-O3']));
  expect(fixes).toMatchObject([{ id: 'local-bound+reassociate', assumes: ['no-overlap', 'float-rounding'] }]);
});

test('a fix that changes the output is rejected by --measure, and is not applied later', () => {
  const project = built(
    'drift.c',
    sample('drift.c').replace(
      'printf("%f\\n", total(v, 4000000));',
      'float t = 0; for (int r = 0; r < 20; r++) { v[r] = r; t += total(v, 4000000); } printf("%f\\n", t);',
    ),
    ['-O3'],
  );
  const at = ['--at', 'drift.c:7'];
  expect(optlensJson(['fix', ...at], project).fixes[0].assumption).toContain('several percent');
  optlensOutput(['profile'], project);
  const { fixes, rejected } = optlensJson(['fix', ...at, '--measure', '--budget', '2'], project);
  expect(fixes).toEqual([]);
  expect(rejected).toContainEqual(
    expect.objectContaining({ id: 'reassociate', reason: expect.stringContaining('changes the output') }),
  );
  const later = optlensJson(['fix', ...at, '--allow', 'reassociate', '--apply'], project);
  expect(later.fixes.filter(({ applied }) => applied)).toEqual([]);
  expect(project.read()).toContain('for (int i = 0; i < n; i++) s += v[i];');
});

test('a call into another crate is inlined by a change to that crate', () => {
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const cwd = scratch({
    'Cargo.toml': `${manifest('app')}[dependencies]\nsink = { path = "sink" }\n[workspace]\n`,
    'src/main.rs':
      'fn main() {\n    let mut bytes = Vec::new();\n    for i in 0..std::env::args().count() {\n        sink::put(&mut bytes, i as u8);\n    }\n    println!("{bytes:?}");\n}\n',
    'sink/Cargo.toml': manifest('sink'),
    'sink/src/lib.rs': '/// Adds a byte.\npub fn put(bytes: &mut Vec<u8>, byte: u8) {\n    bytes.push(byte);\n}\n',
  });
  optlensOutput(['build'], { cwd });
  expect(optlensJson(['fix', '--apply'], { cwd }).fixes).toMatchObject([
    {
      id: 'inline-attribute',
      file: 'src/main.rs',
      line: 4,
      editedFile: 'sink/src/lib.rs',
      after: 'inlined',
      applied: true,
    },
  ]);
  expect(readFileSync(join(cwd, 'sink/src/lib.rs'), 'utf8')).toContain('/// Adds a byte.\n#[inline]\npub fn put');
});

test('Rust loops get their fixes', () => {
  const text = `${sample('countdown.rs')}${sample('flat-map.rs').replace('fn f', 'fn g')}#[no_mangle] pub fn doubled(a: &[u32], out: &mut Vec<u32>) {
    for x in a {
        out.push(x.wrapping_mul(2));
    }
}
`;
  const { fixes } = optlensJson(['fix'], built('k.rs', text));
  expect(fixes.map(brief).sort()).toEqual(['11 extend safe', '4 countdown safe', '8 regroup assumes']);
  expect(fixes.map(({ after }) => after)).toEqual(fixes.map(() => expect.stringMatching(/^vectorized/)));
  expect(fixes.find(({ id }) => id === 'countdown').patch).toContain('w[1..].iter()');
});

test('a fix goes to its own file, where a path dependency has one of the same name', () => {
  const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const sum = (name) => `#[inline(never)]
pub fn ${name}(a: &[f32]) -> f32 {
    let mut total = 0.0;
    for x in a {
        total += x;
    }
    total
}
`;
  const top = scratch({
    'app/Cargo.toml': `${crate('app')}[dependencies]\ndep = { path = "../dep" }\n`,
    'app/src/lib.rs': sum('mine'),
    'dep/Cargo.toml': crate('dep'),
    'dep/src/lib.rs': sum('theirs'),
  });
  const cwd = join(top, 'app');
  optlensOutput(['build'], { cwd });
  const patch = optlensOutput(['fix', '--apply', '--allow', ASSUMPTIONS.join(), '--format', 'patch'], { cwd });
  expect(patch.match(/^\+\+\+ .*/gm).sort()).toEqual(['+++ b/../dep/src/lib.rs', '+++ b/src/lib.rs']);
  for (const [folder, name] of [
    ['app', 'mine'],
    ['dep', 'theirs'],
  ]) {
    const text = readFileSync(join(top, folder, 'src/lib.rs'), 'utf8');
    expect(text).toContain(name);
    expect(text).not.toBe(sum(name));
  }
});

test('an edit that the build does not read is not taken for one that does no good', () => {
  const header = join(
    scratch({ 'k.h': 'void add(int *a, int *n) {\n  for (int i = 0; i < *n; i++)\n    a[i] += 3;\n}\n' }),
    'k.h',
  );
  const { fixes, rejected } = optlensJson(['fix'], built('a.c', `#include "${header}"\n`));
  expect(fixes).toEqual([]);
  expect(rejected[0].reason).toContain('names this file by its absolute path');
});

test('the manual lists each rewrite and each assumption', () => {
  const manual = readFileSync(join(repository, 'docs/fix.md'), 'utf8');
  const listed = Array.from(manual.matchAll(/^\| `(\w[\w-]*)`/gm), ([, name]) => name);
  expect(new Set(listed)).toEqual(new Set([...REWRITE_IDS, ...ASSUMPTIONS, 'patch', 'sarif', 'json']));
});

test('what was applied is told, even if the report then cannot be written', () => {
  const { cwd, read } = built('columns.c', sample('columns.c'));
  const page = join(cwd, '.optlens/web/index.html');
  rmSync(page);
  mkdirSync(join(page, 'in the way'), { recursive: true });
  const { status, stdout } = optlens(['fix', '--apply'], { cwd });
  expect([status, stdout]).toEqual([2, expect.stringContaining('--undo')]);
  expect(read()).not.toBe(sample('columns.c'));
});
