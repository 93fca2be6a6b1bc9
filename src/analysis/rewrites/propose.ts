import type { FileIndex } from '../source/source-index.ts';
import { holds, type Span, spanAt } from '../source/span.ts';
import { byteString, bytesOf } from './byte-string.ts';
import { C_CALLEE_REWRITES, C_LOOP_REWRITES } from './c-rewrites.ts';
import { CFunction, type Dialect } from './c-semantics/c-function.ts';
import { loopIn } from './c-semantics/c-loop.ts';
import { Declarations } from './c-semantics/declarations.ts';
import { LOOPS as C_LOOPS } from './c-semantics/effects.ts';
import { type Proposal, precondition, Refusal, type Rewrite, type TextEdit } from './rewrite.ts';
import { RUST_CALLEE_REWRITES, RUST_CHAIN_REWRITES, RUST_LOOP_REWRITES } from './rust-rewrites.ts';
import { LOOPS as RUST_LOOPS } from './rust-semantics/effects.ts';
import { RustFunction, treeOf } from './rust-semantics/rust-function.ts';
import type { SyntaxNode } from './syntax.ts';

/** What a file's rewrites can see beyond it. */
export interface ProjectView {
  dialect: Dialect;
  /** For C and C++: the file as it was compiled, and the project's headers that it includes. For Rust: all the project's files. */
  files: readonly FileIndex[];
  /** Names that the fixes of other sites declare, and that may end up in the same function. */
  reservedNames?: ReadonlySet<string>;
}

/** What one rewrite makes of one site. `region` is the code whose loops it means to improve. */
export type Offer = { id: string; title: string } & ((Proposal & { region: Span }) | { refusal: string });

export const REWRITE_IDS = [
  ...new Set(
    [C_LOOP_REWRITES, C_CALLEE_REWRITES, RUST_LOOP_REWRITES, RUST_CHAIN_REWRITES, RUST_CALLEE_REWRITES]
      .flat()
      .map(({ id }) => id),
  ),
];

function rustFunctionAt(file: FileIndex, offset: number, { files }: ProjectView): RustFunction | null {
  const item = treeOf(file)
    .all('function_item')
    .findLast((node) => holds(node, offset));
  const declaring = (name: string): FileIndex[] =>
    files.filter((other) => other.source.code.includes(`struct ${name}`));
  return item && !item.hasError ? new RustFunction(item, declaring) : null;
}

export function cFunctionAt(
  file: FileIndex,
  offset: number,
  { files, dialect, reservedNames }: ProjectView,
): CFunction | null {
  const source = spanAt(file.functions, offset);
  return source && new CFunction(file, source, new Declarations(files), dialect, reservedNames);
}

/** The rewrites for the loop whose keyword is at an offset, or in Rust for the iterator chain around it; `only` names one. */
export function offersForLoop(file: FileIndex, offset: number, view: ProjectView, only?: string): Offer[] {
  const wanted = <Site>(all: readonly Rewrite<Site>[]): Rewrite<Site>[] => all.filter(({ id }) => id === (only ?? id));
  if (file.grammar !== 'rust') {
    const fn = cFunctionAt(file, offset, view);
    const loop = fn?.body.all(...C_LOOPS).find(({ start }) => start === offset);
    return fn && loop && !loop.hasError ? offers(wanted(C_LOOP_REWRITES), loopIn(fn, loop), loop) : [];
  }
  const fn = rustFunctionAt(file, offset, view);
  const loop = fn?.body
    .all(...RUST_LOOPS)
    .find((node) => node.start <= offset && /^('\w+\s*:\s*)?$/.test(file.code({ start: node.start, end: offset })));
  if (fn && loop) return offers(wanted(RUST_LOOP_REWRITES), { fn, loop, body: loop.get('body') }, loop);
  const calls = fn?.body.all('call_expression').filter((node) => holds(node, offset)) ?? [];
  return calls.flatMap((call) => (fn ? offers(wanted(RUST_CHAIN_REWRITES), { fn, call }, call) : []));
}

/** The rewrites that can get the function at an offset inlined. */
export function offersForCallee(file: FileIndex, offset: number, view: ProjectView): Offer[] {
  if (file.grammar === 'rust') {
    const fn = rustFunctionAt(file, offset, view);
    return fn ? offers(RUST_CALLEE_REWRITES, fn, fn.item) : [];
  }
  const fn = cFunctionAt(file, offset, view);
  return fn ? offers(C_CALLEE_REWRITES, fn, fn.body) : [];
}

function offers<Site>(rewrites: readonly Rewrite<Site>[], site: Site, node: SyntaxNode): Offer[] {
  return rewrites.flatMap(({ id, title, propose }): Offer | [] => {
    try {
      const proposal = propose(site);
      if (!proposal) return [];
      const { start, end } = proposal.region ?? node;
      requireNothingLost(node, proposal);
      return { id, title, ...proposal, region: { start, end } };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { id, title, refusal: error.message };
    }
  });
}

/** What no tree shows: directives, comments, and the line breaks within literals. */
function requireNothingLost(node: SyntaxNode, { edits, region = node }: Proposal): void {
  const { file } = node;
  const meets = (span: Span, other: Span): boolean => span.start < other.end && other.start < span.end;
  const moved = edits.filter(({ start, end }) => file.code({ start, end }).trim() !== '');
  const judged = node.is('compound_statement', 'function_item') ? moved : [node, ...moved];
  precondition(
    !file.source.directives.some((directive) => judged.some((span) => meets(span, directive))),
    'it holds a preprocessor directive',
  );
  const loops = spanAt(file.functions, node.start)?.loops ?? [];
  const isTuned = loops.some(
    ({ range, pragmas }) => pragmas.length > 0 && (range.start === node.start || range.start === region.start),
  );
  precondition(!isTuned, 'it has a pragma of its own');
  const written = edits.map(({ text }) => text.replace(/\s+/g, '')).join('');
  for (const edit of moved) {
    const comments = file.comments.filter((comment) => meets(comment, edit));
    const lost = comments.some(
      ({ start, end }) => !written.includes(byteString(file.source.bytes.subarray(start, end)).replace(/\s+/g, '')),
    );
    precondition(!lost, 'a comment would be lost');
    const literals = node.all('string_literal').filter((literal) => meets(literal, edit));
    precondition(
      literals.every(({ text }) => !text.includes('\n') || edit.text.includes(text)),
      'a string that spans lines would be indented anew',
    );
  }
}

/** A file's bytes with edits made. New lines end as the line that they start on does. */
export function edited(file: FileIndex, edits: readonly TextEdit[]): Uint8Array {
  const { lines } = file;
  const text = byteString(file.source.bytes);
  let [result, done] = ['', 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const line = Math.max(Math.min(lines.lineAt(edit.start), lines.count - 1), 1);
    const lineEnd = text.slice(lines.endOf(line), lines.startOf(line + 1)) || '\n';
    result += text.slice(done, edit.start) + edit.text.replaceAll('\n', lineEnd);
    done = edit.end;
  }
  return bytesOf(result + text.slice(done));
}
