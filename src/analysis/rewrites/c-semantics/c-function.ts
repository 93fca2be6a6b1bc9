import type { Unit } from '../../../model/manifest.ts';
import { memo, memoPerObject } from '../../../model/memo.ts';
import { groupBy } from '../../../model/multimap.ts';
import type { SourceFunction } from '../../../model/source-index.ts';
import { OLD_STYLE_LIST } from '../../source/outline.ts';
import type { FileIndex } from '../../source/source-index.ts';
import { holds } from '../../source/span.ts';
import { nameMaker } from '../layout.ts';
import { parseTree, type SyntaxNode } from '../syntax.ts';
import { type Declarations, type Declared, namesIn } from './declarations.ts';
import { type CType, commonType, elementOf, INT, isNumber, isScalar, SIZE, UNKNOWN } from './types.ts';

export interface Variable extends Declared {
  type: CType;
  /** A `member` is reached through `this`. A `constant` is an enumerator. */
  storage: 'parameter' | 'local' | 'static' | 'member' | 'constant';
  isReference: boolean;
}

/** How the code is compiled. */
export interface Dialect {
  compiler: Unit['compiler']['family'];
  flags: readonly string[];
  /** Whether it is compiled as C++. */
  isCpp: boolean;
}

const C_KEYWORDS =
  /^(auto|case|char|class|const|default|delete|double|else|enum|float|int|long|new|operator|register|short|signed|static|switch|template|this|union|void)$/;
const COMPARISON = /^([<>]=?|[=!]=|&&|\|\|)$/;
/** Library functions whose result depends on their arguments alone. `sqrt` can set errno, but always to one value. */
const PURE_FUNCTION = /^(std::)?(l?l?abs|(fabs|fmin|fmax|sqrt|floor|ceil|trunc|copysign)f?)$|^std::(min|max|clamp)$/;

/** A C or C++ function's syntax, and what its names and expressions mean. */
export class CFunction {
  readonly head: SyntaxNode;
  readonly body: SyntaxNode;
  readonly parameters: SyntaxNode[];
  /** The parameters of an old-style definition, which need no declaration. */
  private readonly listedNames: string[] = [];
  private readonly variables = new Map<SyntaxNode, Variable>();
  private readonly code: string;
  /** Words that are compiled with the function, but are not in its tree: those of macros, and of other `#if` arms. */
  private readonly unseen: Set<string>;
  private readonly identifiers: Map<string, SyntaxNode[]>;

  constructor(
    readonly file: FileIndex,
    readonly source: SourceFunction,
    readonly declarations: Declarations,
    readonly dialect: Dialect,
    private readonly reservedNames?: ReadonlySet<string>,
  ) {
    const { range, body } = source;
    // The two are parsed apart, so that macros among the specifiers do not disturb the body.
    const head = file.source.parsable(range.start, body.start);
    this.head = parseTree(file, range.start, `${head}{}`);
    const tree = parseTree(file, body.start, file.source.parsable(body.start, body.end));
    this.body = tree.children.length === 1 ? tree.children[0] : tree;
    const declarator = this.head
      .all('function_declarator')
      .find((node) => node.field('declarator')?.key === source.name);
    this.parameters = declarator?.field('parameters')?.children ?? [];
    const list = head.trimEnd().endsWith(';') && OLD_STYLE_LIST.exec(head);
    if (list) {
      const end = list.index + list[0].length;
      this.listedNames = list[1].split(/\s*,\s*/);
      this.parameters = parseTree(file, range.start + end, head.slice(end)).children;
    }
    this.code = file.code(range);
    const arms = file.source.armsLeftOut(range.start).filter(({ start }) => holds(range, start));
    this.unseen = new Set([
      ...declarations.expansionOf(this.code),
      ...arms.flatMap((arm) => file.code(arm).match(/\w+/g) ?? []),
    ]);
    this.identifiers = groupBy(this.body.all('identifier'), ({ key }) => key);
  }

  /** The macros within a node that bring in one of these keywords. */
  macrosWith(node: SyntaxNode, ...keywords: string[]): SyntaxNode[] {
    if (!keywords.some((keyword) => this.unseen.has(keyword))) return [];
    const brings = (words: Set<string>): boolean => keywords.some((keyword) => words.has(keyword));
    return node.all('identifier', 'type_identifier').filter(({ key }) => brings(this.declarations.expansionOf(key)));
  }

  /** A source of names for new variables. */
  nameMaker(): (...wishes: string[]) => string {
    const isUsed = (name: string): boolean =>
      this.reservedNames?.has(name) || new RegExp(`(?<![\\w.]|->)${name}\\b`).test(this.code);
    return nameMaker(
      (name) => isUsed(name) || this.unseen.has(name) || C_KEYWORDS.test(name) || this.declarations.isMacro(name),
    );
  }

  /** Whether a type's name is a template parameter, or is defined in this function. */
  private readonly hides = (name: string): boolean =>
    /^\w+$/.test(name) &&
    new RegExp(`\\b(typename|class|using)\\s+${name}\\b|\\btypedef\\b[^;]*\\b${name}\\s*[;,[]|\\b${name}\\s*\\{`).test(
      this.code,
    );

  /** What an identifier names. Null for a macro, and for what no file at hand declares. */
  readonly variableOf = memo((use: SyntaxNode): Variable | null => this.resolve(use));

  private resolve(use: SyntaxNode): Variable | null {
    const { declarations } = this;
    if (!use.is('identifier') || declarations.isMacro(use.key)) return null;
    const local = this.localDeclaration(use);
    if (!local && this.listedNames.includes(use.key)) return null;
    const members = this.dialect.isCpp ? declarations.find('member', use.key) : [];
    const outer = local ? [] : [...members, ...declarations.find('variable', use.key)];
    const declared = local ?? outer[0];
    if (!declared) return null;
    const known = this.variables.get(declared.name);
    if (known) return known;
    const { declaration, name } = declared;
    const isStatic = declaration.children.some(({ key }) => /^(static|extern|thread_local|_Thread_local)$/.test(key));
    const localStorage =
      declaration.type.endsWith('parameter_declaration') || this.parameters.includes(declaration)
        ? 'parameter'
        : isStatic
          ? 'static'
          : 'local';
    const outerStorage = members.length > 0 ? 'member' : declaration.is('enumerator') ? 'constant' : 'static';
    const variable: Variable = {
      ...declared,
      type: UNKNOWN,
      storage: local ? localStorage : outerStorage,
      isReference:
        name.around('reference_declarator') !== null && declaration.holds(name.around('reference_declarator') ?? name),
    };
    this.variables.set(name, variable);
    const type = local ? this.localType(local) : declarations.typeOfAll(outer);
    // A parameter that is written as an array is a pointer.
    const decays = type.kind === 'array' && variable.storage === 'parameter' && !variable.isReference;
    variable.type = decays ? { ...type, kind: 'pointer', isRestrict: false } : type;
    return variable;
  }

  private localType(declared: Declared): CType {
    const { name, declaration } = declared;
    const twins = declaration.parent
      ? declaredIn(declaration.parent).filter((other) => other.name.key === name.key)
      : [];
    // Each arm of an `#if` can give it another type.
    if (twins.length > 1) return UNKNOWN;
    const value = name.parent?.field('value');
    const isDeduced = declared.declaration.field('type')?.key === 'auto' && declared.name.parent?.is('init_declarator');
    const type = isDeduced && value ? this.typeOf(value) : this.declarations.typeOf(declared, this.hides);
    return isDeduced && type.kind === 'pointer'
      ? { ...type, isRestrict: false }
      : isDeduced && !isNumber(type)
        ? UNKNOWN
        : type;
  }

  private localDeclaration(use: SyntaxNode): Declared | undefined {
    const isMeant = ({ name }: Declared): boolean => name.key === use.key && name.start <= use.start;
    for (let scope = use.parent; scope; scope = scope.parent) {
      const found = declaredIn(scope).findLast(isMeant);
      if (found) return found;
    }
    return this.parameters.flatMap(namesIn).find(isMeant);
  }

  /** The uses of a variable within a node, by default the whole body. */
  usesOf(variable: Variable, within = this.body): SyntaxNode[] {
    const named = this.identifiers.get(variable.name.key) ?? [];
    return named.filter((use) => within.holds(use) && use !== variable.name && this.variableOf(use) === variable);
  }

  /** Whether a variable is a number or a pointer that only its own name can reach. */
  readonly isPrivate = memo((variable: Variable): boolean => {
    const { storage, type, isReference, declaration, name } = variable;
    if ((storage !== 'local' && storage !== 'parameter') || isReference || !isScalar(type)) return false;
    const specifiers = this.file.code({ start: declaration.start, end: name.start }).replace(/=[^,]*/g, '');
    if (/\bconst\b[^*]*$/.test(specifiers)) return true;
    if (this.unseen.has(name.key) || this.unseen.has('##')) return false;
    // Code that the parser did not understand could take its address.
    const inErrors =
      this.body.hasError && this.body.all('ERROR').some(({ key }) => new RegExp(`\\b${name.key}\\b`).test(key));
    return !inErrors && !this.usesOf(variable).some((use) => this.mayEscape(use));
  });

  private mayEscape(use: SyntaxNode): boolean {
    let node = use;
    while (node.parent?.is('parenthesized_expression', 'conditional_expression') && node.role !== 'condition')
      node = node.parent;
    const { parent } = node;
    if (
      use.around('lambda_expression', 'gnu_asm_expression') ||
      (parent?.is('pointer_expression') && parent.operator === '&')
    )
      return true;
    if (parent?.is('init_declarator')) return parent.get('declarator').is('reference_declarator');
    if (!parent?.is('argument_list', 'initializer_list')) return false;
    const callee = parent.parent?.field('function')?.key ?? '';
    if (this.isPureFunction(callee) || this.takesByValue(callee)) return false;
    return this.dialect.isCpp || this.declarations.isMacro(callee) || /^[A-Z\d_]+$/.test(callee);
  }

  /** Whether a function is the project's only one of its name, and has no reference among its parameters. */
  private readonly takesByValue = memo((name: string): boolean => {
    const found = /^\w+$/.test(name) && this.declarations.definitionOf(name);
    if (!found || this.declarations.find('variable', name).length + this.declarations.find('member', name).length > 0)
      return false;
    const parameters = new CFunction(found.file, found.source, this.declarations, this.dialect).parameters;
    const isValue = (parameter: SyntaxNode): boolean =>
      !parameter.key.includes('&') &&
      (parameter.key.includes('*') || isNumber(this.declarations.describedType(parameter, () => false)));
    return parameters.length > 0 && parameters.every(isValue);
  });

  isPureFunction(name: string): boolean {
    return PURE_FUNCTION.test(name) && !this.declarations.isMacro(name) && !this.declarations.definitionOf(name);
  }

  /** Whether a variable keeps its first value throughout the function. */
  isNeverChanged(variable: Variable): boolean {
    return this.isPrivate(variable) && !this.usesOf(variable).some(isWritten);
  }

  typeOf(expression: SyntaxNode): CType {
    const node = expression.bare;
    const inner = (role: string): CType => this.typeOf(node.get(role));
    switch (node.type) {
      case 'identifier':
        return this.variableOf(node)?.type ?? (this.declarations.isIntegerMacro(node.key) ? INT : UNKNOWN);
      case 'number_literal':
        return literalType(node.key);
      case 'char_literal':
      case 'true':
      case 'false':
        return INT;
      case 'sizeof_expression':
        return SIZE;
      case 'subscript_expression':
        return elementOf(inner('argument'));
      case 'pointer_expression':
        return node.operator === '*' && inner('argument').kind !== 'container' ? elementOf(inner('argument')) : UNKNOWN;
      case 'field_expression':
        return this.fieldType(node);
      case 'cast_expression':
        return this.declarations.describedType(node.get('type'), this.hides);
      case 'update_expression':
        return inner('argument');
      case 'assignment_expression':
        return inner('left');
      case 'unary_expression':
        return node.operator === '!' && isScalar(inner('argument')) ? INT : commonType(inner('argument'), INT);
      case 'conditional_expression':
        return node.field('consequence') ? commonType(inner('consequence'), inner('alternative')) : UNKNOWN;
      case 'binary_expression':
        return binaryType(node.operator, inner('left'), inner('right'));
      case 'call_expression':
        return this.callType(node);
      default:
        return UNKNOWN;
    }
  }

  private fieldType(node: SyntaxNode): CType {
    const name = node.get('field').key;
    if (this.declarations.isMacro(name)) return UNKNOWN;
    if (node.get('argument').is('this')) return this.declarations.typeOfAll(this.declarations.find('member', name));
    const holder = this.typeOf(node.get('argument'));
    const record = node.operator === '->' ? elementOf(holder) : holder;
    return record.kind === 'record'
      ? this.declarations.typeOfAll(this.declarations.find('field', `${record.name}.${name}`))
      : UNKNOWN;
  }

  /** The container whose `size()` a call asks for. */
  sizedContainer(call: SyntaxNode): SyntaxNode | null {
    const callee = call.is('call_expression') ? call.get('function') : null;
    const container = callee?.field('field')?.key === 'size' && callee.operator === '.' ? callee.get('argument') : null;
    return container && this.typeOf(container).kind === 'container' ? container : null;
  }

  private callType(call: SyntaxNode): CType {
    const callee = call.get('function');
    if (this.sizedContainer(call)) return SIZE;
    const [descriptor] = callee.key.startsWith('static_cast<') ? callee.all('type_descriptor') : [];
    if (descriptor) return this.declarations.describedType(descriptor, this.hides);
    if (!this.isPureFunction(callee.key)) return UNKNOWN;
    const given = call
      .get('arguments')
      .children.map((argument) => this.typeOf(argument))
      .reduce(commonType, INT);
    if (/abs$|^std::/.test(callee.key) && !/sqrt|fabs|floor|ceil|trunc/.test(callee.key)) return given;
    const isSingle = callee.key.endsWith('f') || (callee.key.startsWith('std::') && given.spelling === 'float');
    return isNumber(given) ? literalType(isSingle ? '1.0f' : '1.0') : UNKNOWN;
  }
}

/** The names that a block, a statement's header or a lambda brings into scope. */
const declaredIn = memoPerObject((scope: SyntaxNode): Declared[] => {
  const parts = scope.children.flatMap((child) => {
    if (child.is('case_statement', 'labeled_statement')) return child.children;
    return child.is('condition_clause', 'abstract_function_declarator', 'parameter_list') ? child.all() : [child];
  });
  const declarations = parts.filter((part) => part.is('declaration', 'parameter_declaration'));
  return [...(scope.is('for_range_loop') ? [scope] : []), ...declarations].flatMap(namesIn);
});

/** Whether an expression is assigned to, incremented or decremented. */
export function isWritten(use: SyntaxNode): boolean {
  let node = use;
  while (node.parent?.is('parenthesized_expression')) node = node.parent;
  return Boolean(
    node.parent?.is('update_expression') || (node.parent?.is('assignment_expression') && node.role === 'left'),
  );
}

function literalType(literal: string): CType {
  if (/^-?(0x[\da-f']+|0b[01']+|[\d']+)[ul]*$/i.test(literal)) {
    const [isSigned, isLong] = [!/u/i.test(literal), /l/i.test(literal)];
    const fits = Math.abs(Number.parseInt(literal.replaceAll("'", ''), /x/i.test(literal) ? 16 : 10)) < 2 ** 31;
    if (!fits) return { kind: 'integer', isSigned: false, bytes: 8, spelling: '' };
    return {
      kind: 'integer',
      isSigned,
      bytes: isLong ? 8 : 4,
      spelling: `${isSigned ? '' : 'unsigned '}${isLong ? 'long' : 'int'}`,
    };
  }
  if (!/^-?[\d.]+(e[+-]?\d+)?f?$/i.test(literal)) return UNKNOWN;
  return /f$/i.test(literal)
    ? { kind: 'float', bytes: 4, spelling: 'float' }
    : { kind: 'float', bytes: 8, spelling: 'double' };
}

function binaryType(operator: string, left: CType, right: CType): CType {
  if (COMPARISON.test(operator)) return isScalar(left) && isScalar(right) ? INT : UNKNOWN;
  if (left.kind === 'pointer' && right.kind === 'integer') return { ...left, isRestrict: false };
  return commonType(left, /<<|>>/.test(operator) && right.kind === 'integer' ? INT : right);
}
