import type { Cause } from './catalogue.ts';

/** Loads, registers and the stack. */
export const MEMORY_CAUSES: readonly Cause[] = [
  {
    id: 'reloaded-in-loop',
    topic: 'memory',
    summary: 'the address is the same each time, but the load cannot move out of the loop',
    meaning:
      'The address is the same each time, so the load could be done once before the loop, if the compiler could prove that nothing in the loop writes there. A store through a `char` pointer, or a call to a function that it cannot see, may write almost anywhere.',
    names: ['LoadWithLoopInvariantAddressInvalidated'],
    fixability: 0.7,
    fixes: ['copy-to-local', 'bind-before-loop', 'restrict'],
  },
  {
    id: 'reloaded-after-call',
    topic: 'memory',
    summary: 'the compiler cannot prove that the call leaves the value alone',
    meaning:
      'A function that was not inlined may write to any global, and to anything whose address has been passed around. So a value that was already in a register is read from memory once more.',
    names: ['LoadClobbered'],
    message: /clobbered by (call|invoke)/,
    fixability: 0.4,
    fixes: ['copy-to-local', 'pure'],
  },
  {
    id: 'reloaded-after-store',
    topic: 'memory',
    summary: 'the compiler cannot prove that the store leaves the value alone',
    meaning:
      'The compiler cannot prove that the store and the load use different memory. In C and C++ that is so for two pointers to the same type, and for a `char` pointer beside any other. In Rust it is so for data behind a second pointer, such as the elements of a `Vec` inside a structure.',
    names: ['LoadClobbered'],
    fixability: 0.5,
    fixes: ['copy-to-local', 'restrict'],
  },
  {
    id: 'conditional-load',
    topic: 'memory',
    summary: 'a load stays in the loop because it does not run on every iteration',
    meaning:
      'Moving it before the loop would read through a pointer that the program might never have used, and that might be invalid. It seldom matters.',
    names: ['LoadWithLoopInvariantAddressCondExecuted'],
    fixability: 0.1,
    fixes: [],
  },
  {
    id: 'spills',
    topic: 'registers',
    summary: 'more values are in use at once than there are registers, so some are kept on the stack',
    meaning:
      'A spill stores a register to the stack, and a reload fetches it back. A call in a loop makes this worse, since it may overwrite most registers, and on x86-64 Linux every floating-point one. It matters only in hot loops.',
    names: ['LoopSpillReloadCopies', 'SpillReloadCopies'],
    fixability: 0.2,
    fixes: ['split-loop'],
  },
  {
    id: 'large-frame',
    topic: 'registers',
    summary: 'the function takes a lot of stack',
    meaning:
      'Local arrays and large values passed or returned by value live in the frame, with those of every function that was inlined. A large frame can overflow the stack of a thread or of a recursion, and may have to be probed page by page on each call.',
    names: ['StackSize'],
    fixability: 0.5,
    fixes: ['heap-buffer', 'vec-buffer'],
  },
];
