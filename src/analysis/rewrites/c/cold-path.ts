import { isRareBranch, testsIn } from '../branches.ts';
import { type CFunction, isWritten } from '../c-semantics/c-function.ts';
import { effectsOf } from '../c-semantics/effects.ts';
import { isScalar } from '../c-semantics/types.ts';
import { braced, contents, itemBefore, replaceWith } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';

/** A function that is mostly a rare case, such as growing a buffer, becomes small enough to inline without it. */
export const coldPath: Rewrite<CFunction> = {
  id: 'cold-path',
  title: 'Move the rare case into a function of its own',
  propose(fn) {
    const { file, source, body } = fn;
    const branch = testsIn(body)
      .map((test) => test.get('consequence'))
      .find((node) => isRareBranch(node, body));
    const head = file.code({ start: source.range.start, end: source.body.start });
    if (
      !branch ||
      body.hasError ||
      !/^\w+$/.test(source.name) ||
      !/^(static|inline)\b/.test(head) ||
      source.range.column > 1
    )
      return null;
    const [jump] = effectsOf(fn, branch).jumps;
    precondition(!jump, `${quote(jump ?? '')} leaves the rare case`);
    const hidden = branch
      .all('identifier')
      .find(({ key }) =>
        fn.declarations.isMacro(key)
          ? !fn.declarations.isIntegerMacro(key)
          : /^(__func__|__FUNCTION__|assert|alloca|va_\w+|\w*setjmp)$/.test(key),
      );
    precondition(!hidden, `${quote(hidden ?? '')} may depend on the function that it is in`);
    const variables = [...new Set(branch.all('identifier').flatMap((name) => fn.variableOf(name) ?? []))].filter(
      ({ name }) =>
        name.file === file && name.start >= source.range.start && name.end <= source.range.end && !branch.holds(name),
    );
    for (const variable of variables) {
      const isValue = isScalar(variable.type) && variable.type.spelling !== '' && fn.isPrivate(variable);
      precondition(
        isValue && !fn.usesOf(variable, branch).some(isWritten),
        `the rare case may change ${quote(variable.name)}`,
      );
      precondition(
        variable.storage === 'parameter' || variable.name.around('init_declarator'),
        `${quote(variable.name)} may have no value yet`,
      );
    }
    const name = `${source.name}_slow`;
    precondition(!file.source.code.includes(name), `the name ${quote(name)} is taken`);
    const parameters = variables.map(
      ({ type, name }) => `${type.spelling}${type.spelling.endsWith('*') ? '' : ' '}${name.text}`,
    );
    const signature = `static __attribute__((cold, noinline)) void ${name}(${parameters.join(', ') || 'void'})`;
    const call = `${name}(${variables.map((variable) => variable.name.text).join(', ')});`;
    return {
      edits: [
        itemBefore(file, source.range.start, braced(body, signature, contents(branch))),
        replaceWith(branch, braced(branch, '', call)),
      ],
      assumes: [],
    };
  },
};
