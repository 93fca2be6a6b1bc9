import { INLINE_KEYWORD } from '../../source/grammar.ts';
import type { CFunction } from '../c-semantics/c-function.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';

const SPECIFIERS = /\b((?:static|(?:__)?inline(?:__)?)(?:\s+(?:static|(?:__)?inline(?:__)?))?)\s/;

/** Overrules the inliner's cost limit for a function that a loop calls. */
export const alwaysInline: Rewrite<CFunction> = {
  id: 'always-inline',
  title: 'Always inline the function',
  propose({ file, source }) {
    const text = file.code({ start: source.range.start, end: source.body.start });
    if (/always_inline|FORCE_?INLINE/i.test(text)) return null;
    precondition(!/no_?inline|\bcold\b/i.test(text), `${quote(source.name)} is marked to stay a call`);
    precondition(
      !source.calls.some(({ callee }) => callee === source.name.split('::').at(-1)),
      `${quote(source.name)} calls itself`,
    );
    const frameBound = source.calls.find(({ callee }) =>
      /alloca$|setjmp$|^va_start$|^__builtin_(return|frame)_address$/.test(callee),
    );
    precondition(!frameBound, `${quote(frameBound?.callee ?? '')} needs the function's own frame`);
    const specifiers = SPECIFIERS.exec(text);
    // `inline` would take an external function's symbol away, and GCC warns of the attribute without it.
    precondition(specifiers, `${quote(source.name)} is neither \`static\` nor \`inline\``);
    const at = source.range.start + specifiers.index + specifiers[1].length;
    const added = `${INLINE_KEYWORD.test(text) ? '' : ' inline'} __attribute__((always_inline))`;
    return { edits: [{ start: at, end: at, text: added }], assumes: [] };
  },
};
