import { structuredPatch } from 'diff';
import { expect, test } from 'vitest';
import { REWRITE_IDS } from '../../src/analysis/rewrites/propose.ts';
import { EXAMPLES } from './examples.ts';
import { definition, offersFor } from './kernels.ts';

const examples = Object.entries(EXAMPLES).flatMap(([language, list]) =>
  list.map(([id, body]) => ({ language, id, code: definition(language, body) })),
);
const offerOf = ({ language, id, code }) => offersFor(language, code).findLast((offer) => offer.id === id);

test('each rewrite has an example', () => {
  expect(new Set(examples.map(({ id }) => id))).toEqual(new Set(REWRITE_IDS));
});

test('the patches read as they did when they were reviewed', async () => {
  const texts = examples.map((example) => {
    const { refusal, assumes, code } = offerOf(example) ?? { refusal: 'no offer' };
    const lines = refusal
      ? []
      : structuredPatch('', '', example.code, code, '', '', { context: 1 }).hunks.flatMap((hunk) => hunk.lines);
    const safety = refusal ?? (assumes.map(({ name, clause }) => `${name}: ${clause}`).join('; ') || 'safe');
    return `# ${example.id} (${example.language}): ${safety}\n${lines.join('\n')}\n`;
  });
  await expect(texts.join('\n')).toMatchFileSnapshot('patches.txt');
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['Latin-1 comments', (text) => text.replace(/(\/\/|\/\*) /g, '$1 \xe9 ')],
])('a file with %s keeps them', (_, save) => {
  for (const example of examples) {
    expect(offerOf({ ...example, code: save(example.code) }).code).toBe(save(offerOf(example).code));
  }
});

test('a file that is indented with tabs gets tabs', () => {
  const withTabs = (text) => text.replace(/^( {2})+/gm, (spaces) => '\t'.repeat(spaces.length / 2));
  for (const example of examples.filter(({ language }) => language === 'c')) {
    expect(offerOf({ ...example, code: withTabs(example.code) }).code).toBe(withTabs(offerOf(example).code));
  }
});

test.each(['static inline', 'static __inline__', '__inline static', 'static\n__inline__'])(
  'a function that is `%s` gets no second `inline`',
  (specifiers) => {
    const example = examples.find(({ id }) => id === 'always-inline');
    const code = example.code.replace('static long kernel', `${specifiers} long kernel`);
    expect(offerOf({ ...example, code }).code).toContain(`${specifiers} __attribute__((always_inline)) long kernel`);
  },
);

test.each([
  ['arrays', 'int n; word a[]; word b[];', ['no-overlap']],
  ['pointers', 'register int n;\nword *a, *b;', ['no-overlap']],
  ['a callback', 'word a[]; word b[]; int n; int (*done)();', ['no-overlap']],
])("an old-style definition's parameters are no globals: %s", (_, declarations, expected) => {
  const body = '{\n  int i;\n  for (i = 0; i < n; i++) b[0] += a[i];\n}\n';
  const offers = offersFor('c', `void kernel(n, a, b, done)\n${declarations}\n${body}`);
  expect(offers.find(({ id }) => id === 'local-total').assumes.map(({ name }) => name)).toEqual(expected);
  expect(offers.map(({ id }) => id)).not.toContain('local-bound');
});

test('those parameters say nothing of a global in the next function', () => {
  const code = `void first(n, u) int n; char *u; {}
void kernel(void) { for (int i = 0; i < 99; i++) u[0] += v[i]; }`;
  const offerIn = (text) => offersFor('c', text).find(({ id }) => id === 'local-total');
  expect(offerIn(code).code).toContain(offerIn(code.split('\n')[1]).code);
});
