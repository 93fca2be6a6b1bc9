import fc from 'fast-check';
import { expect, test } from 'vitest';
import { output } from '../../test/support/run.ts';
import { splitCommand } from './c-family/command-line.ts';
import { parseDependencies } from './dependency-file.ts';
import { RustcArguments } from './rust/rustc-arguments.ts';
import { publicFunctions } from './rust/uncompiled.ts';

const words = (characters) =>
  fc.array(fc.string({ unit: fc.constantFrom(...characters), minLength: 1 }), { minLength: 1 });

test('a command is split as the shell splits it', () => {
  const quote = fc.constantFrom(
    (word) => `'${word.replaceAll("'", "'\\''")}'`,
    (word) => `"${word.replace(/["\\$`]/g, '\\$&')}"`,
    (word) => word.replace(/\W/g, '\\$&'),
  );
  fc.assert(
    fc.property(words(`a= "'\\$*(#`), quote, (list, quoted) => {
      const command = list.map(quoted).join('  ');
      expect(splitCommand(command)).toEqual(
        output('sh', ['-c', `printf '%s\\n' ${command}`])
          .split('\n')
          .slice(0, -1),
      );
    }),
    { numRuns: 40 },
  );
});

test('escaped paths come back from a dependency file', () => {
  fc.assert(
    fc.property(words('a/. #$é'), fc.constantFrom(' ', ' \\\n  ', ' \\\r\n '), (paths, gap) => {
      const list = paths.map((path) => path.replace(/[ #]/g, '\\$&').replaceAll('$', '$$$$')).join(gap);
      expect(parseDependencies(`my out/a.o: ${list}\n\nphony.h:\n# env-dep:A=b: c\n`)).toEqual({
        targets: ['my out/a.o'],
        prerequisites: [...new Set(paths)],
      });
    }),
  );
});

test.each(['-C opt-level=0 -C target-cpu=z', '-O -Copt_level=0 --codegen target-cpu=z', '--codegen=target-cpu=z'])(
  "rustc's flags mean the same in the spelling %s",
  (line) => {
    const args = new RustcArguments(['a.rs', ...line.split(' ')]);
    expect([args.isOptimized, args.last('-Ctarget-cpu'), args.all('')]).toEqual([false, 'z', ['a.rs']]);
    expect(args.without(['-Ctarget-cpu']).join(' ')).not.toMatch(/cpu|codegen/);
  },
);

test('public functions are found past comments, literals and conditional items', () => {
  const source = `/// pub fn documented() {}
    #[inline] pub const fn first(a: [u8; 2]) -> char {
      let _ = ("}", r#"}"#); // }
      '}'
    }
    #[cfg(feature = "x")]
    impl A {
      pub fn conditional() {}
    }
    extern "C" {
      pub fn declared();
    }
    impl<'a> B<'a> {
      pub unsafe extern "C" fn second(&'a self) {}
      pub(crate) fn private() {}
    }`;
  expect(publicFunctions(source)).toEqual([
    { name: 'first', firstLine: 2, lastLine: 5 },
    { name: 'second', firstLine: 14, lastLine: 14 },
  ]);
});
