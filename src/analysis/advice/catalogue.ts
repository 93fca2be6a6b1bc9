import type { Topic } from '../../model/finding.ts';
import type { Unit } from '../../model/manifest.ts';
import type { Language } from '../../model/source-file.ts';

export type Compiler = Unit['compiler']['family'];

/** Why an optimization was missed, whatever each compiler and version calls it. */
export interface Cause {
  /** Its name in `optlens explain` and in the docs. */
  id: string;
  topic: Topic;
  /** One line, which stands as the reason of a finding. */
  summary: string;
  meaning: string;
  /** LLVM's remark names. */
  names: readonly string[];
  /** For a name that stands for several causes: what its message has. */
  message?: RegExp;
  /** What GCC's message has, since GCC gives its records no names. */
  gcc?: RegExp;
  /** From 0 to 1: how often a change to the source or the flags removes it. An estimate, for ranking. */
  fixability: number;
  /** Ids of fixes, the safest and most general first. */
  fixes: readonly string[];
}

/** The texts in which a fix looks for signs that it fits, or that it is there already. Empty where not known. */
export interface Evidence {
  /** The loop with the pragmas above it, or the statement of a call. Source is given without comments and strings. */
  site: string;
  /** The rest of the line, from where the main reason points. */
  subject: string;
  /** The function around the site, from its attributes down to the site's end. */
  function: string;
  /** That function's head up to its `{`, and then the site. */
  headAndSite: string;
  /** The head of the function called, with its attributes, up to its `{` or `;`. */
  callee: string;
  calleeName: string;
  /** Absolute outside the user's code, and just `/` where no more is known than that. */
  calleeFile: string;
  /** The build's flags, then `lto=…` and `target=…`. */
  flags: string;
  /** The ids of all the finding's causes. */
  causes: string;
  /** The compiler's own messages, and then `size=…` with the callee's machine instructions. */
  messages: string;
}

export type Signs = { readonly [Where in keyof Evidence]?: RegExp };

export interface Fix {
  id: string;
  languages: readonly Language[];
  /** Absent if every compiler of those languages takes it. */
  compilers?: readonly Compiler[];
  /** Code stands between backticks. */
  text: string;
  risk: string | null;
  /** It is proposed only if all of these are found… */
  needs?: Signs;
  /** …and none of these. */
  unless?: Signs;
}

export const either = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

export const C_FAMILY: readonly Language[] = ['c', 'c++'];
export const RUST: readonly Language[] = ['rust'];

export const LOADED_INDEX = /\[[^\]]*\[/;
/** An update of an element whose index is itself loaded. */
export const HISTOGRAM = /\]\s*\][\w.]*\s*(\+\+|--|\+=)|\+\+\s*\w+\[[^\]]*\[/;

/** The call is on a path that the compiler takes for cold, and for which it lowers its threshold. */
export const COLD_CALL = /threshold=-?\d{1,2}\)|call is (cold|unlikely)/;
/** Inlining by force does not pay on a cold path, nor for a function of hundreds of instructions. */
export const COLD_OR_HUGE = either(COLD_CALL, /cost=\d{4}|size=([2-9]\d\d|\d{4})/);

/** Functions of the C, C++ and Rust libraries, whose source the user does not change. */
export const LIBRARY_FUNCTION =
  /^[<&]*(mut )?((std|core|alloc|hashbrown|__gnu_cxx)::|\[|(str|char|bool|[iuf](\d+|size))[> ])|^(__|operator (new|delete)|(mem|str|wcs|pthread_)[a-z_]+$|(v?(f|s|sn)?(printf|scanf)|f?put[sc]|putchar|f?get[sc]|f(read|write|flush|open|close)|read|write|[mc]alloc|realloc|free|rand|abort|exit|to(lower|upper))$|(sqrt|cbrt|a?(sin|cos|tan)h?|atan2|exp2?|log(2|10)?|pow|fmod|hypot|floor|ceil|l?l?round)[fl]?$)/;

/** Signs of a callee that the user cannot edit. Only files outside the source roots are named by their whole path. */
export const FOREIGN_CALLEE: Signs = { calleeName: LIBRARY_FUNCTION, calleeFile: /^(\/|\w:[\\/])/ };

export const HAS_CALL = /call-in-loop|may-throw/;

export const CODE_GROWTH = 'Each caller grows, which can slow the program down. Measure it.';
