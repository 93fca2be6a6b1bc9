import type { Cause } from './catalogue.ts';

/** LLVM gives these names to every call that it may not inline, and says why in the message. */
const FORBIDDEN = ['NeverInline', 'NotInlined'];

const CAUSES: Omit<Cause, 'topic'>[] = [
  {
    id: 'defined-elsewhere',
    summary: 'the function is defined in another file or crate, so its body is not visible here',
    meaning:
      'The compiler works on one translation unit or crate at a time. Besides the cost of the call, it must assume that an unseen function changes any memory within its reach, so values are loaded again after it. Nothing can be done for a function in a shared library.',
    names: ['NoDefinition'],
    gcc: /function body not available/,
    fixability: 0.8,
    fixes: ['lto', 'show-the-body', 'inline-attribute', 'cargo-lto', 'cpu-with-instruction', 'target-with-instruction'],
  },
  {
    id: 'too-big',
    summary: 'the function is bigger than the compiler is willing to copy into this caller',
    meaning:
      'The compiler estimates how much code inlining would add, and compares that cost with a threshold. The threshold is higher for functions marked `inline` and for hot calls, and much lower on paths that look cold. clang stops counting at the threshold, so the real cost can be far higher. For a big function, the call is cheap beside the work that it does.',
    names: ['TooCostly', 'IncreaseCostInOtherContexts', 'sil.NoInlinedCost'],
    gcc: /limit reached|exceeds --param|code (size )?would grow/,
    fixability: 0.4,
    fixes: ['cold-path', 'cold-function', 'always-inline', 'inline-always'],
  },
  {
    id: 'marked-noinline',
    summary: 'the function is marked as never to be inlined',
    meaning:
      'Someone asked for this, usually to keep a rare path out of its callers. clang also marks every function so at `-O0` and under `-fno-inline`, and rustc marks calls on the way out of a panic.',
    names: FORBIDDEN,
    message: /: (noinline|optnone) /,
    fixability: 0.05,
    fixes: ['drop-noinline', 'drop-inline-never'],
  },
  {
    id: 'target-mismatch',
    summary: 'the function is compiled for CPU features, or with options, that its caller does not have',
    meaning:
      'Inlining would move instructions into code that may run on a CPU without them. One such call, behind a test for the feature, is as it should be. A call for each element is slow.',
    names: FORBIDDEN,
    message: /: (conflicting attributes|incompatible)/,
    gcc: /target specific option mismatch|optimization options? mismatch/,
    fixability: 0.7,
    fixes: ['same-target', 'same-features'],
  },
  {
    id: 'replaceable',
    summary: 'another definition may replace the function when the program is linked or loaded',
    meaning:
      'The body in sight may not be the one that runs. That holds for weak symbols and, with GCC and `-fPIC`, for every function that a shared library exports.',
    names: FORBIDDEN,
    message: /: interposable/,
    gcc: /can be overwritten at link time/,
    fixability: 0.8,
    fixes: ['no-interposition'],
  },
  {
    id: 'recursive',
    summary: 'the function calls itself',
    meaning: 'Inlining it would never end. Only a rewrite as a loop removes the calls.',
    names: [...FORBIDDEN, 'Recursive'],
    message: /: recursive|calls itself/,
    gcc: /recursive/,
    fixability: 0,
    fixes: [],
  },
  {
    id: 'indirect-call',
    summary: 'the function is chosen at run time, through a pointer or a virtual method',
    meaning:
      'The compiler can inline only a call whose target it knows. An indirect call also costs a branch that the CPU has to predict.',
    names: ['IndirectCall'],
    fixability: 0.2,
    fixes: ['final-class', 'generic-callable'],
  },
  {
    id: 'variadic',
    summary: 'the function takes a variable number of arguments',
    meaning: '`va_start` needs a stack frame of its own, so a function that uses it is always called.',
    names: FORBIDDEN,
    message: /: (varargs|contains VarArgs)/,
    gcc: /variable argument lists/,
    fixability: 0,
    fixes: [],
  },
  {
    id: 'not-inlinable',
    summary: 'GCC may not inline this function: it is marked noinline, or uses something that needs its own frame',
    meaning: 'GCC gives one message for `noinline`, variable arguments, `setjmp`, `alloca` and computed `goto`.',
    names: [],
    gcc: /function not inlinable/,
    fixability: 0.05,
    fixes: ['drop-noinline'],
  },
];

export const CALL_CAUSES: readonly Cause[] = CAUSES.map((cause) => ({ ...cause, topic: 'call' }));
