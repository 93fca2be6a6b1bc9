import { cpSync, existsSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compiled, LANGUAGES, loopsWithCall, project, sourceOf } from '../../../test/diff/projects.ts';
import { build, cargoToml, RUST_LOOP } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { optlens } from '../../../test/support/run.ts';
import { validSarif } from '../../../test/support/sarif.ts';

const { c } = LANGUAGES;
const check = (cwd, args = [], env = {}) => optlens(['check', ...args], { cwd, env });
const failures = (cwd, args = []) => JSON.parse(check(cwd, [...args, '--format', 'json']).stdout).failures;
const expectingLoops = (source) => source.replace(/^( +)for /gm, '$1// optlens: expect vectorized\n$1for ');

function built(language, source, folder = scratch()) {
  build(project(language, source, folder));
  return folder;
}

describe('expectations', () => {
  test.each(Object.entries(LANGUAGES))(
    'in %s, only the loops that are not vectorized fail, with reason and advice',
    (_, language) => {
      const source = expectingLoops(sourceOf(language));
      const { status, stdout } = check(built(language, source));
      expect(status).toBe(1);
      const line =
        source
          .split('\n')
          .findLastIndex((text, i, lines) => /^ +for /.test(text) && /sum \+= [fx]/.test(lines[i + 1])) + 1;
      expect(stdout.match(/^error.*\n.*/gm)).toEqual([expect.stringContaining(`${language.file}:${line}:`)]);
      expect(stdout).toMatch(/expected vectorized.*round.*= help: /s);
    },
  );

  test('those that are met pass, until the source is edited; filters hide none', () => {
    const source = `${c.head}${expectingLoops(c.others[0])}`.replace('twice(a[i]);', '$& // optlens: expect inlined');
    const folder = built(c, source);
    expect(check(folder)).toMatchObject({ status: 0, stdout: 'Check passed: 2 of 2 expectations met.\n' });
    writeFiles(folder, { [c.file]: source.replace('static', '__attribute__((noinline)) static') });
    expect(check(folder)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('older than the sources'),
    });
    build(folder);
    expect(failures(folder, ['--function', 'nothing', '--file', 'other.c']).map(({ expected }) => expected)).toEqual([
      'vectorized',
      'inlined',
    ]);
  });

  test('one that is misspelt, misplaced, in unused code or outside the build fails', () => {
    const loop = '  for (int i = 0; i < n; i++) a[i] += 1;\n';
    const source = [
      'void f(int *a, int n) {\n  // optlens: expect vectorised\n',
      `${loop}  n++; // optlens: expect vectorized\n  // optlens: expect inlined\n${loop}`,
      `  // optlens: expect vectorized\n  for (int k = 0; k < n; k++, a += n)\n${loop}}\n`,
      '#include "unused.h"\n',
    ].join('');
    const unused = `static inline void g(int *a, int n) {\n  // optlens: expect vectorized\n${loop}}\n`;
    const folder = built(c, source, scratch({ 'src/unused.h': unused, 'src/neon.c': unused }));
    const all = failures(folder);
    expect(all.map(({ kind, file, line }) => `${kind} ${file}:${line}`)).toEqual([
      'unmatched src/neon.c:2',
      'unmatched src/unused.h:2',
      'misspelt src/work.c:2',
      'unmatched src/work.c:4',
      'unmatched src/work.c:5',
      'unmatched src/work.c:7',
    ]);
    expect([all[0].help, all[5].help]).toEqual([
      expect.stringContaining('--not-built'),
      expect.stringContaining('innermost'),
    ]);
    expect(failures(folder, ['--not-built', 'src/*'])).toEqual(all.slice(1));
    expect(validSarif(check(folder, ['--format', 'sarif']).stdout).runs[0].results).toHaveLength(6);
  });

  test('all written calls of a statement must be inlined, unless one is named', () => {
    const calls = ['', ' twice', ' absent'].map(
      (name) => `  n += twice(n) + far(n); // optlens: expect inlined${name}\n`,
    );
    const folder = built(c, `${c.head}int far(int);\nint f(int n) {\n${calls.join('')}  return n;\n}\n`);
    expect(failures(folder)).toMatchObject([
      { kind: 'unmet', line: 5, finding: { callee: 'far' } },
      { kind: 'unmatched', line: 7 },
    ]);
  });

  test.each([
    [
      'c++',
      `#include <vector>
struct Pair { int x; ~Pair(); };
struct Shape { virtual int area(int); };
struct Meters { int x; __attribute__((noinline)) operator int() const { return x * x + 5; } };
__attribute__((noinline)) int operator*(const Pair &a, int b) { return a.x * b + 3; }
__attribute__((noinline)) int cube(int x) { return x * x * x; }
#define CUBE(x) cube(x)
static int next(int x) { return x + 1; }
int all(Pair &pair, Shape &shape, Meters meters, int (*pointer)(int), std::vector<int> &v, int n) {
  auto square = [](int y) __attribute__((noinline)) { return y * y + 3; };
  n += pair * next(n); // fails
  n += CUBE(next(n)); // fails
  n += square(next(n)); // fails
  n += shape.area(next(n)); // fails
  n += pointer(next(n)); // fails
  n += next(meters); // fails
  n += next(Pair{n}.x); // holds
  v.push_back(next(n)); // holds
  return n;
}
`,
    ],
    [
      'rust',
      `pub struct Wide(pub u32);
impl std::ops::Mul<u32> for &Wide {
    type Output = u32;
    #[inline(never)]
    fn mul(self, by: u32) -> u32 { self.0 * by + 3 }
}
#[inline(never)]
fn cube(x: u32) -> u32 { x * x * x }
macro_rules! cubed { ($x:expr) => { cube($x) }; } // is blamed
fn next(x: u32) -> u32 { x * 7 + 1 }
#[inline(never)]
pub fn all(wide: &Wide, dynamic: &dyn Fn(u32) -> u32, v: &mut Vec<u32>, mut n: u32) -> u32 {
    n ^= wide * next(n); // fails
    n ^= cubed!(next(n)); // blames
    n ^= dynamic(next(n)); // fails
    n ^= next(v[n as usize]); // holds
    v.push(next(n)); // holds
    n
}
`,
    ],
  ])('in %s, operators, macros, lambdas and indirect calls count, but not what the compiler adds', (name, source) => {
    const failing = source
      .split('\n')
      .flatMap((line, i) => (/\/\/ (fails|is blamed)$/.test(line) ? `unmet ${i + 1}` : []));
    const folder = built(LANGUAGES[name], source.replace(/\/\/ (fails|holds|blames)/g, '// optlens: expect inlined'));
    expect(
      failures(folder)
        .map(({ kind, line }) => `${kind} ${line}`)
        .sort(),
    ).toEqual(failing.sort());
  });

  test('a call that is left to link time does not count as inlined', () => {
    const folder = scratch({
      'a.c': 'int far(int);\nint f(int n) {\n  return far(n) + 1; // optlens: expect inlined\n}\n',
      'b.c': 'int far(int n) { return n; }\n',
    });
    const entries = ['a.c', 'b.c'].map((file) => ({
      directory: folder,
      file,
      arguments: ['clang-22', '-O2', '-flto', '-c', file],
    }));
    writeFiles(folder, { 'compile_commands.json': JSON.stringify(entries) });
    build(folder);
    expect(failures(folder)).toMatchObject([{ kind: 'unmet', finding: { verdict: 'deferred' } }]);
  });

  test('remarks from your own build are checked too, if they are newer than the source and whole', () => {
    const folder = scratch();
    const remarks = compiled(c, `\ufeff${c.head}${expectingLoops(c.others[0])}`.replaceAll('\n', '\r\n'), { folder });
    expect(check(folder, [remarks]).status).toBe(0);
    const yaml = join(remarks, 'work.opt.yaml');
    writeFiles(remarks, { 'work.opt.yaml': `${readFileSync(yaml)}--- !Missed\nPass: [\n` });
    expect(check(folder, [remarks])).toMatchObject({ status: 2, stderr: expect.stringContaining('unreadable') });
    writeFiles(remarks, { 'work.opt.yaml': '' });
    expect(check(folder, [remarks]).status).toBe(1);
    const old = compiled(c, expectingLoops(sourceOf(c)), { folder });
    utimesSync(join(old, 'work.opt.yaml'), 1, 1);
    expect(check(folder, [old])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('older than the sources'),
    });
  });

  test('on GitHub Actions, failures are annotations at paths in the checkout', () => {
    const checkout = scratch();
    const folder = built(c, expectingLoops(c.others[1]), join(checkout, 'my,lib'));
    const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: checkout };
    const annotation =
      /^::error file=my%2Clib\/src\/work\.c,line=4,col=3,title=[^:]+::expected vectorized.*%0AReason: .*%0AHelp: /m;
    expect(check(folder, [], env).stdout).toMatch(annotation);
    const { stdout, stderr } = check(folder, ['--format', 'json'], env);
    expect([JSON.parse(stdout).passed, stderr]).toEqual([false, expect.stringMatching(annotation)]);
    expect(check(folder).stdout).not.toContain('::error');
  });
});

describe('a baseline', () => {
  const baseline = ['--baseline', 'optlens.json'];
  const update = [...baseline, '--update'];

  test('holds in a moved checkout, with CRLF and a BOM, fails on a regression, and takes it with --update', () => {
    const first = built(c, sourceOf(c));
    expect(check(first)).toMatchObject({ status: 2, stderr: expect.stringContaining('nothing to check') });
    expect(check(first, baseline)).toMatchObject({ status: 2, stderr: expect.stringContaining('--update') });
    expect(check(first, update).status).toBe(0);
    const text = readFileSync(join(first, 'optlens.json'), 'utf8');
    expect(text).not.toContain(first);

    const folder = scratch();
    cpSync(first, folder, { recursive: true });
    rmSync(first, { recursive: true });
    writeFiles(folder, { 'optlens.json': `\ufeff${text.replaceAll('\n', '\r\n')}` });
    expect(check(folder, update)).toMatchObject({ status: 0, stderr: expect.stringContaining('up to date') });
    built(c, sourceOf(c, loopsWithCall(c, 2)), folder);
    expect(check(folder, [...baseline, '--function', 'total'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('1 regression'),
    });
    expect(check(folder, update).status).toBe(0);
    expect(readFileSync(join(folder, 'optlens.json'), 'utf8')).toBe(
      text.replace(/"vectorized \[\](: [^"]*7\*c\[i\];)/, '"not-vectorized [call]$1opaque();'),
    );
  });

  test('never passes a build that did not look, and never overwrites another file', () => {
    const folder = scratch();
    const remarks = compiled(c, sourceOf(c), { folder });
    expect(check(folder, [remarks, ...update]).status).toBe(0);
    const unoptimized = compiled(c, sourceOf(c), { folder, flags: ['-O0'] });
    expect(failures(folder, [unoptimized, ...baseline]).map(({ finding }) => finding.verdict)).toEqual(
      Array(5).fill('unknown'),
    );
    const other = compiled({ file: 'other.c' }, 'int one(void) { return 1; }\n', { folder });
    expect(failures(folder, [other, ...baseline])).toMatchObject([{ kind: 'unseen', file: c.file }]);
    expect(check(folder, [other, '--baseline', 'empty.json', '--update']).status).toBe(2);
    expect(existsSync(join(folder, 'empty.json'))).toBe(false);

    expect(check(folder, [remarks, '--baseline', '.']).stderr).toContain('. is a folder');

    const files = { 'package.json': '{"version": 1}', 'newer.json': '{"format": "optlens-baseline", "version": 3}' };
    writeFiles(folder, files);
    for (const [name, content] of Object.entries(files)) {
      expect(check(folder, [remarks, '--baseline', name, '--update']).status).toBe(2);
      expect(readFileSync(join(folder, name), 'utf8')).toBe(content);
    }
  });

  test('fails a Rust function whose loop gets no code any more, but not one whose loop is gone', () => {
    const folder = scratch({ 'Cargo.toml': cargoToml('kern') });
    const buildWith = (triple) => {
      writeFiles(folder, { 'src/lib.rs': RUST_LOOP + triple });
      build(folder);
    };
    const head = 'pub fn triple(v: &[u32; 999], w: &mut [u32; 999])';
    const body = ' {\n    for i in 0..999 {\n        w[i] = v[i] * 3;\n    }\n}\n';
    buildWith(`#[inline(never)]\n${head}${body}`);
    expect(check(folder, update).status).toBe(0);
    buildWith(`#[inline]\n${head}${body}`);
    expect(failures(folder, baseline)).toMatchObject([{ kind: 'unseen', file: 'src/lib.rs', line: 8 }]);
    buildWith(`#[inline]\n${head} {\n    w[0] = v[0];\n}\n`);
    expect(failures(folder, baseline)).toEqual([]);
  });

  test('has no path of the machine even if the sources are not found', () => {
    const folder = scratch();
    check(folder, [compiled(c, sourceOf(c), { keepSource: false }), ...update]);
    expect(Object.keys(JSON.parse(readFileSync(join(folder, 'optlens.json'), 'utf8')).files)).toEqual(['work.c']);
  });
});
