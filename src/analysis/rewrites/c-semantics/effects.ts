import { precondition, quote } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';
import { CFunction, isWritten, type Variable } from './c-function.ts';
import { namesIn } from './declarations.ts';
import { isNumber, isScalar } from './types.ts';

/** A read or a write of memory, which is everything but private variables. */
export interface Access {
  node: SyntaxNode;
  /** What is indexed: `a` in `a[i][j]` and `a[i].x`, `s->data` in `s->data[i]`. Without an index, the node itself. */
  base: SyntaxNode;
  subscripts: SyntaxNode[];
  /** The variable that the expression starts from. */
  root: Variable | null;
  /** `object`: within the root itself. `pointer`: where the root points. `loaded`: through a pointer from memory. */
  reach: 'object' | 'pointer' | 'loaded';
  isWrite: boolean;
}

/** What running some code does. */
export interface Effects {
  accesses: Access[];
  /** Private variables from outside the code. */
  read: Set<Variable>;
  assigned: Set<Variable>;
  /** Calls, macros, overloaded operators and all else whose effect is not known. */
  unknown: SyntaxNode[];
  /** The `break`, `continue`, `return` and `goto` statements that leave the code, and the labels that enter it. */
  jumps: SyntaxNode[];
}

export const LOOPS = ['for_statement', 'while_statement', 'do_statement', 'for_range_loop'];
const TRANSPARENT =
  /^((compound|expression|if|for|while|do|switch|case)_statement|(parenthesized|comma|conditional)_expression|else_clause|condition_clause|subscript_argument_list|argument_list)$/;
const OPERATION = /^(binary|unary|update|assignment|cast)_expression$/;
const CONSTANT = /^((number|char)_literal|true|false|null|nullptr|sizeof_expression|statement_identifier)$/;

export const subscriptOf = (node: SyntaxNode): SyntaxNode =>
  (node.field('index') ?? node.get('indices').children[0] ?? node).bare;

function accessOf(fn: CFunction, node: SyntaxNode, visit: (node: SyntaxNode) => void): Access {
  const access: Access = { node, base: node, subscripts: [], root: null, reach: 'object', isWrite: isWritten(node) };
  let part = node;
  let isInBase = false;
  while (
    part.is('subscript_expression', 'field_expression') ||
    (part.is('pointer_expression') && part.operator === '*')
  ) {
    const holder = part.get('argument').bare;
    const type = fn.typeOf(holder);
    if (part.is('subscript_expression')) {
      visit(subscriptOf(part));
      if (isInBase && access.subscripts.length > 0) access.reach = 'loaded';
      else access.subscripts.unshift(subscriptOf(part));
      access.base = isInBase ? access.base : holder;
    } else if (access.subscripts.length > 0) isInBase = true;
    part = holder;
    if (holder.is('this')) return { ...access, reach: 'loaded' };
    if (type.kind === 'pointer') {
      visit(holder);
      const root = fn.variableOf(holder);
      return { ...access, root, reach: root && fn.isPrivate(root) && access.reach === 'object' ? 'pointer' : 'loaded' };
    }
    if (type.kind === 'container') access.reach = 'loaded';
  }
  const root = fn.variableOf(part);
  if (!root) visit(part);
  return { ...access, root, reach: root && !root.isReference && root.storage !== 'member' ? access.reach : 'loaded' };
}

export function effectsOf(fn: CFunction, ...code: SyntaxNode[]): Effects {
  const effects: Effects = { accesses: [], read: new Set(), assigned: new Set(), unknown: [], jumps: [] };
  const isInside = (node: SyntaxNode | null): boolean =>
    node !== null && code.some((part) => node.file === part.file && part.holds(node));

  function visitPlace(node: SyntaxNode): void {
    const variable = fn.variableOf(node);
    if (variable && fn.isPrivate(variable)) {
      if (isInside(variable.name)) return;
      if (isWritten(node)) effects.assigned.add(variable);
      if (!isWritten(node) || node.parent?.operator !== '=') effects.read.add(variable);
    } else if (!isScalar(fn.typeOf(node))) effects.unknown.push(node);
    else if (!node.is('identifier') || (variable && variable.storage !== 'constant')) {
      effects.accesses.push(accessOf(fn, node, visit));
    }
  }

  function visitCall(call: SyntaxNode): void {
    const container = fn.sizedContainer(call);
    if (container)
      effects.accesses.push({ ...accessOf(fn, container, visit), node: call, base: call, reach: 'loaded' });
    else if (!isScalar(fn.typeOf(call)) && !callsPureHelper(fn, call)) effects.unknown.push(call);
    visit(call.get('arguments'));
  }

  function visitDeclaration(declaration: SyntaxNode): void {
    for (const { name } of namesIn(declaration)) {
      const variable = fn.variableOf(name);
      if (!variable || !fn.isPrivate(variable)) effects.unknown.push(declaration);
    }
    for (const declarator of declaration.children) {
      const value = declarator.field('value');
      if (value) visit(value);
    }
  }

  function visit(node: SyntaxNode): void {
    if (CONSTANT.test(node.type)) return;
    if (node.is('identifier', 'subscript_expression', 'field_expression', 'pointer_expression')) visitPlace(node);
    else if (node.is('call_expression')) visitCall(node);
    else if (node.is('declaration')) visitDeclaration(node);
    else if (node.type.match(/^(break|continue|return|goto|labeled)_statement$/)) {
      const target = node.around(...LOOPS, ...(node.is('break_statement') ? ['switch_statement'] : []));
      if (!node.is('break_statement', 'continue_statement') || !isInside(target)) effects.jumps.push(node);
      node.children.forEach(visit);
    } else {
      const isKnown =
        TRANSPARENT.test(node.type) ||
        (OPERATION.test(node.type) && (!node.is('cast_expression') || isScalar(fn.typeOf(node))));
      if (!isKnown) effects.unknown.push(node);
      if (node.is('case_statement') && !isInside(node.around('switch_statement'))) effects.jumps.push(node);
      for (const child of node.children) if (child.role !== 'type') visit(child);
    }
  }

  code.forEach(visit);
  effects.jumps.push(...code.flatMap((part) => fn.macrosWith(part, 'break', 'continue', 'return', 'goto')));
  return effects;
}

/** Whether a call is to a `static` or `inline` function from numbers to a number, without loops, memory or other such calls. */
function callsPureHelper(fn: CFunction, call: SyntaxNode): boolean {
  const name = call.get('function');
  const found =
    name.is('identifier') &&
    (fn.variableOf(name)?.storage ?? 'static') === 'static' &&
    fn.declarations.definitionOf(name.key);
  if (!found || found.source.loops.length > 0 || !found.source.calls.every(({ callee }) => fn.isPureFunction(callee)))
    return false;
  const helper = new CFunction(found.file, found.source, fn.declarations, fn.dialect);
  const [definition] = helper.head.children;
  const takesNumbers = helper.parameters.every(
    (parameter) =>
      parameter.field('declarator')?.is('identifier') &&
      isNumber(fn.declarations.describedType(parameter, () => false)),
  );
  const isPlain =
    !helper.head.hasError &&
    !helper.body.hasError &&
    definition.is('function_definition') &&
    /\b(static|inline)\b/.test(definition.key);
  if (!isPlain || !takesNumbers || found.file.source.directives.some((directive) => helper.body.holds(directive)))
    return false;
  const { accesses, unknown, jumps } = effectsOf(helper, helper.body);
  const givesNumber =
    definition.get('declarator').is('function_declarator') &&
    isNumber(fn.declarations.typeOf({ name: definition.get('type'), declaration: definition }, () => false));
  return givesNumber && accesses.length + unknown.length === 0 && jumps.every((jump) => jump.is('return_statement'));
}

export function requireKnown({ unknown }: Effects): void {
  precondition(unknown.length === 0, `the effect of ${quote(unknown[0] ?? '')} is not known`);
}

/** `allowed` are the types of statement that do no harm. */
export function requireNoJumps({ jumps }: Effects, ...allowed: string[]): void {
  const jump = jumps.find((node) => !node.is(...allowed));
  precondition(!jump, `${quote(jump ?? '')} jumps into or out of the loop`);
}

/** Whether evaluating code changes nothing. */
export const isPure = ({ accesses, assigned, unknown, jumps }: Effects): boolean =>
  assigned.size + unknown.length + jumps.length === 0 && !accesses.some(({ isWrite }) => isWrite);

/** Whether a loop changes none of the private variables that an expression reads, and declares none of them. */
export function keepsVariablesOf(fn: CFunction, loop: SyntaxNode, expression: SyntaxNode): boolean {
  return expression.all('identifier').every((name) => {
    const variable = fn.variableOf(name);
    return (
      !variable ||
      (!(variable.name.file === loop.file && loop.holds(variable.name)) && !fn.usesOf(variable, loop).some(isWritten))
    );
  });
}

/** Whether an expression reads no memory, and has the same value throughout a loop. */
export function isInvariant(fn: CFunction, loop: SyntaxNode, expression: SyntaxNode): boolean {
  const effects = effectsOf(fn, expression);
  const readsOnlyConstants = effects.accesses.every(
    ({ node, root }) =>
      node.is('identifier') &&
      root?.storage === 'static' &&
      !root.isReference &&
      root.type.kind !== 'pointer' &&
      /\bconst(expr)?\b/.test(root.declaration.key),
  );
  return isPure(effects) && readsOnlyConstants && keepsVariablesOf(fn, loop, expression);
}
