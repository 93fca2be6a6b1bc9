// Test code for the rewrites is the body of a function `kernel`, whose signature is the same for all of one language.
import { byteString } from '../../src/analysis/rewrites/byte-string.ts';
import { edited, offersForCallee, offersForLoop } from '../../src/analysis/rewrites/propose.ts';
import { sourceIndexer } from '../../src/load/source-parser.ts';

const indexer = await sourceIndexer();

const C_PRELUDE = `#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define SIZE 24
#define NEXT(p) (*(p)++)
#define TURN() (k ^= 1)
#define STOP_IF(test) if (test) break
#define COUNT() do { static word calls; report(calls++); } while (0)
typedef unsigned word;
struct S { word *data; int n; word total; unsigned char *bytes; word **rows; };
word g[32][32], h[32][32], u[1024], v[1024];
float x[64], y[64];
volatile word port;
void report(word value) { u[1000] = u[1000] * 31 + value; }
static word larger(word p, word q) { if (p > q) return p; return q; }
void report_all(struct S *s) { report(s->total); }
`;
const RUST_PRELUDE = `struct Log { items: Vec<u32>, total: u32 }
fn report(v: &mut Vec<u32>, value: u32) -> u32 { v.push(value); value }
`;

export const PRELUDES = { c: C_PRELUDE, 'c++': `#include <vector>\n${C_PRELUDE}`, rust: RUST_PRELUDE };
export const C_PARAMETERS = 'word *a, word *b, struct S *s, const char *text, int n, int k';
export const RUST_PARAMETERS = 'a: &mut [u32], b: &[u32], x: &[f32], v: &mut Vec<u32>, n: usize, k: usize';

const indent = (text, unit) => text.replace(/^(?=.)/gm, unit);

/** A body in its function. Code that starts with `@` is a whole definition already. */
export function definition(language, body) {
  if (body.startsWith('@')) return `${body.slice(1)}\n`;
  return language === 'rust'
    ? `fn kernel(${RUST_PARAMETERS}) -> u64 {\n${indent(body, '    ')}\n    0\n}\n`
    : `static long kernel(${C_PARAMETERS}) {\n${indent(body, '  ')}\n  return 0;\n}\n`;
}

/** Every offer for the loops and iterator chains of some code, and for its last function as a callee. */
export function offersFor(
  language,
  code,
  { compiler = 'clang', flags = ['-fopenmp-simd'], prelude = PRELUDES[language] } = {},
) {
  const file = indexer(Buffer.from(prelude + code, 'latin1'), language);
  const view = { dialect: { compiler, flags, isCpp: language === 'c++' }, files: [file] };
  const own = file.functions.at(-1);
  const chains = own.calls.filter(({ callee }) => /^(any|all|sum)$/.test(callee)).map(({ name }) => name.start);
  const offsets = [...own.loops.map(({ range }) => range.start), ...chains];
  const offers = [
    ...offsets.flatMap((offset) => offersForLoop(file, offset, view)),
    ...offersForCallee(file, own.body.start, view),
  ];
  return offers.map((offer) => ({
    ...offer,
    code: offer.edits && byteString(edited(file, offer.edits)).slice(prelude.length),
  }));
}
