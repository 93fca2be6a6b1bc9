import { memoPerObject } from '../../../model/memo.ts';
import type { FileIndex } from '../../source/source-index.ts';
import { nameMaker } from '../layout.ts';
import { parseTree, type SyntaxNode } from '../syntax.ts';
import {
  isFloat,
  itemOf,
  peeled,
  type RustType,
  referenceTo,
  scalar,
  scalarName,
  sliceOf,
  UNKNOWN,
  writtenType,
} from './types.ts';

export interface Binding {
  name: SyntaxNode;
  type: RustType;
  /** Whether it is declared `mut`. */
  isMutable: boolean;
  /** The expression that a `let` or a `const` gives it. */
  value: SyntaxNode | null;
}

export interface MethodCall {
  receiver: SyntaxNode;
  method: string;
  args: SyntaxNode[];
}

export const treeOf = memoPerObject((file: FileIndex) => parseTree(file, 0, file.source.code));

export function methodCall(expression: SyntaxNode): MethodCall | null {
  const node = expression.bare;
  const callee = node.is('call_expression') ? node.get('function') : null;
  const member = callee?.is('generic_function') ? callee.get('function') : callee;
  if (!member?.is('field_expression')) return null;
  return { receiver: member.get('value'), method: member.get('field').key, args: node.get('arguments').children };
}

/** Methods of numbers that cannot panic, and give the receiver's type or a `bool`. */
export const TOTAL_METHOD =
  /^(min|max|sqrt|floor|ceil|mul_add|rotate_(left|right)|(wrapping|saturating)_(add|sub|mul)|to_ascii_(lower|upper)case|is_(ascii\w*|nan|finite))$/;
const KEYWORDS = /^(as|box|crate|enum|fn|for|gen|if|impl|in|let|loop|match|mod|move|mut|priv|pub|ref|self|type|use)$/;

/** A Rust function's syntax, and what its names and expressions mean. */
export class RustFunction {
  readonly body: SyntaxNode;
  readonly name: string;
  private readonly bindings = new Map<SyntaxNode, Binding>();

  /** `crate` gives the files in which to look for a struct. */
  constructor(
    readonly item: SyntaxNode,
    private readonly crate: (name: string) => readonly FileIndex[],
  ) {
    this.body = item.get('body');
    this.name = item.get('name').text;
  }

  get attributes(): SyntaxNode[] {
    const before = this.item.parent?.children.filter(({ end }) => end <= this.item.start) ?? [];
    return before.slice(before.findLastIndex((node) => !node.is('attribute_item')) + 1);
  }

  /** Whether code mentions a name, be it in a macro's arguments or in a format string. */
  mentions(code: SyntaxNode, name: string): boolean {
    return code.uses(name).length > 0 || new RegExp(`\\{${name}[:}]|[:.]${name}\\$`).test(code.text);
  }

  /** A source of names that hide nothing which `scope` uses. */
  nameMaker(scope = this.item): (...wishes: string[]) => string {
    return nameMaker((name) => KEYWORDS.test(name) || !/^[a-z_]\w*$/.test(name) || this.mentions(scope, name));
  }

  bindingOf(use: SyntaxNode): Binding | null {
    for (let inner = use, scope = use.parent; scope; inner = scope, scope = scope.parent) {
      for (const binder of bindersIn(scope, inner).toReversed()) {
        const pattern = binder.field('pattern') ?? binder.field('name') ?? binder;
        const name = pattern.all('identifier', 'self', 'shorthand_field_identifier').find(({ key }) => key === use.key);
        if (name) return this.bind(name, pattern, binder);
      }
    }
    return null;
  }

  private bind(name: SyntaxNode, pattern: SyntaxNode, binder: SyntaxNode): Binding {
    const known = this.bindings.get(name);
    if (known) return known;
    const isMutable =
      (name === pattern ? binder : name.parent)?.children.some((node) => node.is('mutable_specifier')) ?? false;
    const given = binder.is('let_declaration', 'const_item') ? binder.field('value') : null;
    const position =
      pattern.is('tuple_pattern') && given?.is('tuple_expression')
        ? pattern.children.findIndex((part) => part.holds(name))
        : -1;
    const isWhole = pattern.children[position]?.key.replace(/^mut /, '') === name.key && !pattern.key.includes('..');
    const value = name === pattern ? given : isWhole ? (given?.children[position] ?? null) : null;
    const binding: Binding = { name, type: UNKNOWN, isMutable: isMutable && !binder.key.startsWith('&'), value };
    this.bindings.set(name, binding);
    binding.type = name.is('self') ? this.selfType(binder) : partType(pattern, this.boundType(binder), name);
    return binding;
  }

  private selfType(parameter: SyntaxNode): RustType {
    const type = writtenType(this.item.around('impl_item')?.field('type'));
    return parameter.key.startsWith('&') ? referenceTo(type, parameter.key.includes('mut')) : type;
  }

  private boundType(binder: SyntaxNode): RustType {
    if (binder.field('type')) return writtenType(binder.field('type'));
    const value = binder.field('value');
    if (binder.is('for_expression') && value) return itemOf(this.typeOf(value));
    if (binder.is('let_declaration') && value) return this.typeOf(value);
    const call = binder.is('closure_parameters') && binder.children.length === 1 ? binder.parent?.parent?.parent : null;
    const adapter = call && methodCall(call);
    return adapter && /^(any|all|map|for_each|flat_map)$/.test(adapter.method)
      ? itemOf(this.typeOf(adapter.receiver))
      : UNKNOWN;
  }

  typeOf(expression: SyntaxNode): RustType {
    const node = expression.bare;
    const [first, second] = [0, 1].map(
      (i) => (): RustType => (node.children[i] ? this.typeOf(node.children[i]) : UNKNOWN),
    );
    switch (node.type) {
      case 'identifier':
      case 'self':
        return this.bindingOf(node)?.type ?? UNKNOWN;
      case 'integer_literal':
        return scalar(/[iu](\d+|size)$/.exec(node.key)?.[0] ?? /^[\d_]+(f\d\d)$/.exec(node.key)?.[1] ?? 'integer');
      case 'float_literal':
        return scalar(/f\d\d$/.exec(node.key)?.[0] ?? 'float');
      case 'boolean_literal':
        return scalar('bool');
      case 'string_literal':
        return node.text.endsWith("'") ? scalar(node.text.startsWith('b') ? 'u8' : 'char') : UNKNOWN;
      case 'type_cast_expression':
        return writtenType(node.field('type'));
      case 'reference_expression':
        return referenceTo(this.typeOf(node.get('value')), node.children[0].is('mutable_specifier'));
      case 'unary_expression': {
        const type = first();
        return node.operator !== '*'
          ? scalarName(type)
            ? peeled(type)
            : UNKNOWN
          : type.kind === 'reference'
            ? type.target
            : UNKNOWN;
      }
      case 'binary_expression':
        return binaryType(node.operator, first(), second());
      case 'tuple_expression':
        return { kind: 'tuple', parts: node.children.map((part) => this.typeOf(part)) };
      case 'array_expression':
        return { kind: 'sequence', element: first(), container: 'array', length: node.field('length') ?? undefined };
      case 'range_expression':
        return {
          kind: 'iterator',
          item: node.children.length === 2 ? binaryType('+', first(), second()) : UNKNOWN,
          isRange: true,
        };
      case 'index_expression': {
        const sequence = peeled(first());
        if (sequence.kind !== 'sequence') return UNKNOWN;
        return peeled(second()).kind === 'iterator' ? sliceOf(sequence.element) : sequence.element;
      }
      case 'field_expression':
        return this.fieldType(peeled(first()), node.get('field').key);
      case 'macro_invocation':
        return node.key.startsWith('vec!') ? { kind: 'sequence', element: UNKNOWN, container: 'vec' } : UNKNOWN;
      case 'call_expression':
        return this.callType(node);
      default:
        return UNKNOWN;
    }
  }

  private fieldType(holder: RustType, field: string): RustType {
    if (holder.kind === 'tuple') return holder.parts[Number(field)] ?? UNKNOWN;
    if (holder.kind !== 'named') return UNKNOWN;
    const structsIn = (file: FileIndex): SyntaxNode[] =>
      treeOf(file)
        .all('struct_item')
        .filter((node) => node.get('name').key === holder.name);
    const own = structsIn(this.item.file);
    const structs = own.length > 0 ? own : this.crate(holder.name).flatMap(structsIn);
    const fields = structs
      .flatMap((node) => node.all('field_declaration'))
      .filter((node) => node.get('name').key === field);
    return structs.length === 1 && fields.length === 1 ? writtenType(fields[0].field('type')) : UNKNOWN;
  }

  private callType(node: SyntaxNode): RustType {
    const call = methodCall(node);
    if (!call)
      return /^Vec(::<.*>)?::(new|with_capacity)$/.test(node.get('function').key)
        ? { kind: 'sequence', element: UNKNOWN, container: 'vec' }
        : UNKNOWN;
    const { method, args } = call;
    const receiver = peeled(this.typeOf(call.receiver));
    const over = (item: RustType): RustType => ({ kind: 'iterator', item, isRange: false });
    if (receiver.kind === 'scalar' && TOTAL_METHOD.test(method))
      return method.startsWith('is_') ? scalar('bool') : receiver;
    if (receiver.kind === 'scalar' && method === 'abs' && isFloat(receiver)) return receiver;
    if (receiver.kind === 'sequence') {
      if (method === 'len' || method === 'is_empty') return scalar(method === 'len' ? 'usize' : 'bool');
      if (/^iter(_mut)?$/.test(method)) return over(referenceTo(receiver.element, method !== 'iter'));
      if (/^(windows|chunks(_exact)?(_mut)?)$/.test(method))
        return over(referenceTo(sliceOf(receiver.element), method.endsWith('mut')));
    }
    if (receiver.kind !== 'iterator') return UNKNOWN;
    if (/^(rev|skip|take|step_by)$/.test(method)) return receiver;
    if (/^(copied|cloned)$/.test(method) && scalarName(receiver.item)) return over(peeled(receiver.item));
    if (method === 'enumerate')
      return { ...receiver, item: { kind: 'tuple', parts: [scalar('usize'), receiver.item] } };
    const other = args.length === 1 ? this.typeOf(args[0]) : UNKNOWN;
    if (other.kind !== 'iterator' && peeled(other).kind !== 'sequence') return UNKNOWN;
    if (method === 'chain')
      return { ...receiver, isRange: receiver.isRange || (other.kind === 'iterator' && other.isRange) };
    return method === 'zip' ? { ...receiver, item: { kind: 'tuple', parts: [receiver.item, itemOf(other)] } } : UNKNOWN;
  }
}

/** The parts of `scope` that bind names for its child `inner`, in the order in which they hide one another. */
function bindersIn(scope: SyntaxNode, inner: SyntaxNode): SyntaxNode[] {
  if (scope.is('block', 'source_file', 'declaration_list')) {
    const items = scope.children.filter((node) => node.is('const_item', 'static_item'));
    return [...items, ...scope.children.filter((node) => node.is('let_declaration') && node.end <= inner.start)];
  }
  if (scope.is('let_chain'))
    return scope.children.filter((node) => node.is('let_condition') && node.end <= inner.start);
  if (scope.is('match_arm')) return [scope];
  if (inner.role !== 'body' && inner.role !== 'consequence') return [];
  if (scope.is('for_expression')) return [scope];
  if (scope.is('function_item')) return scope.get('parameters').children;
  if (scope.is('closure_expression')) return [scope.get('parameters')];
  return scope.field('condition')?.all('let_condition') ?? [];
}

/** The type of one name in a pattern that matches a value of `type`. */
function partType(pattern: SyntaxNode, type: RustType, name: SyntaxNode): RustType {
  if (pattern === name) return type;
  const position = pattern.children.findIndex((child) => child.holds(name));
  const inner = pattern.children[position];
  if (pattern.is('mut_pattern', 'closure_parameters')) return partType(inner, type, name);
  if (pattern.is('reference_pattern') && type.kind === 'reference') return partType(inner, type.target, name);
  // The tree leaves out `_`, so the commas tell the position.
  const before = pattern.file.code({ start: pattern.start + 1, end: inner.start }).replace(/\([^()]*\)/g, '');
  const isPlain = pattern.is('tuple_pattern') && !/\.\.|[([{]/.test(before);
  return isPlain && type.kind === 'tuple'
    ? partType(inner, type.parts[before.split(',').length - 1] ?? UNKNOWN, name)
    : UNKNOWN;
}

function binaryType(operator: string, left: RustType, right: RustType): RustType {
  const names = [left, right].map(scalarName);
  if (names.includes('')) return UNKNOWN;
  if (/^([<>]=?|[=!]=|&&|\|\|)$/.test(operator)) return scalar('bool');
  return scalar(/^(integer|float)$/.test(names[0]) && !/<<|>>/.test(operator) ? names[1] : names[0]);
}
