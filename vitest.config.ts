import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{src,web,test}/**/*.test.ts'],
    globalSetup: 'test/support/bundle.ts',
    setupFiles: 'test/support/setup.ts',
    // Many tests run real compilers, and a timeout here only guards against a hang.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: '100%',
    // A test file ends before V8's inlining pays.
    execArgv: ['--max-inlined-bytecode-size-cumulative=0'],
  },
});
