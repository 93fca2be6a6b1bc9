import { expect, test } from 'vitest';
import { optlens, optlensJson, optlensOutput } from '../../../test/support/run.ts';

test('a remark name gives its meaning, and each fix with its risk and example', () => {
  const text = optlensOutput(['explain', 'loop-vectorize/cantreorderfpops']);
  expect(text).toMatch(/^float-order: .*rounding/);
  expect(text).toMatch(/reassociate \(C and C\+\+, with clang\)\n {2}help: .*\n {2}risk: /);
  expect(text).toContain('+  #pragma clang fp reassociate(on)');
  expect(text).toContain('(Rust)');
});

test('a name that stands for several causes gives each', () => {
  const { causes } = optlensJson(['explain', 'LoadClobbered']);
  expect(causes.map(({ id }) => id)).toEqual(['reloaded-after-call', 'reloaded-after-store']);
});

test('a fix and a success can be looked up too', () => {
  expect(optlensOutput(['explain', 'cargo-lto'])).toContain('+profile.release.lto = "thin"');
  expect(optlensOutput(['explain', 'Interleaved'])).toContain('not vectorized');
});

test('with no name, the causes are listed', () => {
  expect(optlensOutput(['explain'])).toMatch(/^too-big +call +the function is bigger/m);
});

test('an unknown name is an error that suggests near ones', () => {
  const { status, stdout, stderr } = optlens(['explain', 'NoDefinitoin']);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain('Did you mean NoDefinition?');
  expect(optlens(['explain', 'zzz']).stderr).not.toContain('Did you mean');
});
