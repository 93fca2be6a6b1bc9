import { memo, memoPerObject } from '../../../model/memo.ts';
import type { SourceFunction } from '../../../model/source-index.ts';
import type { FileIndex } from '../../source/source-index.ts';
import { parseTree, type SyntaxNode } from '../syntax.ts';
import { type TopLevelItem, topLevelByWord } from './top-level.ts';
import { builtinType, type CType, INT, UNKNOWN } from './types.ts';

/** A name with its declaration. */
export interface Declared {
  name: SyntaxNode;
  /** The statement, parameter or field that declares it, perhaps among others. */
  declaration: SyntaxNode;
}

const NAMES = ['identifier', 'field_identifier', 'type_identifier', 'primitive_type'];
const MAX_TYPEDEF_CHAIN = 16;

function declaredNames(declarator: SyntaxNode): SyntaxNode[] {
  if (declarator.is(...NAMES)) return [declarator];
  if (declarator.is('structured_binding_declarator')) return declarator.children;
  const inner = declarator.field('declarator') ?? declarator.children.at(-1);
  return inner ? declaredNames(inner) : [];
}

export const namesIn = (declaration: SyntaxNode): Declared[] =>
  declaration.children
    .filter(({ role }) => role === 'declarator')
    .flatMap(declaredNames)
    .map((name) => ({ name, declaration }));

type Kind = 'variable' | 'type' | 'field' | 'member';

/** What an item's text has if it declares a name of each kind. */
const SIGNS: Record<Kind, RegExp> = { variable: /;/, type: /\b(?:typedef|using)\b/, field: /\{/, member: /\{/ };

/** What an item declares, under a prefix for each kind: `variable x`, `type T`, `field S.x`. */
const tableOf = memoPerObject(({ file, start, code }: TopLevelItem): Map<string, Declared[]> => {
  const table = new Map<string, Declared[]>();
  const add = (key: string, declared: Declared): unknown =>
    table.get(key)?.push(declared) ?? table.set(key, [declared]);
  for (const node of parseTree(file, start, code).all()) {
    if (node.is('declaration')) for (const each of namesIn(node)) add(`variable ${each.name.key}`, each);
    if (node.is('type_definition')) for (const each of namesIn(node)) add(`type ${each.name.key}`, each);
    const name = node.is('alias_declaration', 'enumerator') && node.field('name');
    if (name) add(`${node.is('enumerator') ? 'variable' : 'type'} ${name.key}`, { name, declaration: node });
    const record = node.is('field_declaration') && node.parent?.parent;
    for (const each of record ? namesIn(node) : []) {
      if (record) add(`field ${recordName(record)}.${each.name.key}`, each);
      add(`member ${each.name.key}`, each);
    }
  }
  return table;
});

/** Only the items that mention a name are parsed, since a file's declarations can run to megabytes. */
const declaredIn = memoPerObject((file: FileIndex) =>
  memo((key: string): Declared[] => {
    const [kind, word] = [key.slice(0, key.indexOf(' ')) as Kind, /[\w$]*$/.exec(key)?.[0] ?? ''];
    const items = topLevelByWord(file).get(word) ?? [];
    return items.flatMap((item) => (SIGNS[kind].test(item.code) && tableOf(item).get(key)) || []);
  }),
);

const macrosOf = memoPerObject((file: FileIndex): Map<string, string[]> => {
  const macros = new Map<string, string[]>();
  for (const directive of file.source.directives) {
    const [, name, value] = /^#\s*define\s+(\w+)(.*)/s.exec(file.text(directive)) ?? [];
    if (name) macros.set(name, [...(macros.get(name) ?? []), value.replace(/\/\*.*?\*\/|\/\/.*/gs, '')]);
  }
  return macros;
});

const recordName = (specifier: SyntaxNode): string => specifier.field('name')?.key ?? `@${specifier.start}`;

/** The type that all of these have, as in the arms of an `#if`; otherwise unknown. */
function agreed(types: CType[]): CType {
  const shape = (type: CType): string => JSON.stringify(type, (key, value) => (key === 'spelling' ? '' : value));
  return types.length > 0 && types.every((type) => shape(type) === shape(types[0])) ? types[0] : UNKNOWN;
}

/** What a file and the project's headers that it includes declare outside their functions. */
export class Declarations {
  constructor(private readonly files: readonly FileIndex[]) {}

  find(kind: Kind, name: string): Declared[] {
    return this.files.flatMap((file) => declaredIn(file)(`${kind} ${name}`));
  }

  /** The project's only definition of a function. */
  definitionOf(name: string): { file: FileIndex; source: SourceFunction } | null {
    const found = this.files.flatMap((file) =>
      file.functions
        .filter(
          (source) =>
            file.code({ start: source.start, end: source.body.start }).includes(name) &&
            source.name.split('::').at(-1) === name,
        )
        .map((source) => ({ file, source })),
    );
    return found.length === 1 && !this.isMacro(name) ? found[0] : null;
  }

  private macroValues(name: string): string[] {
    return this.files.flatMap((file) => macrosOf(file).get(name) ?? []);
  }

  isMacro(name: string): boolean {
    return this.macroValues(name).length > 0;
  }

  /** The words that the macros in some code bring in, other than their parameters. `##` can make any word. */
  expansionOf(code: string): Set<string> {
    const used = new Set(code.match(/\w+/g));
    const brought = new Set<string>();
    for (const name of used) {
      for (const value of this.macroValues(name)) {
        const parameters: string[] = /^\([^)]*\)/.exec(value)?.[0].match(/\w+/g) ?? [];
        const words = (value.match(/\w+|##/g) ?? []).filter((word) => !parameters.includes(word));
        for (const word of words) for (const set of [used, brought]) set.add(word);
      }
    }
    return brought;
  }

  /** Whether a macro stands for one whole number: a literal, or arithmetic on such numbers in parentheses. */
  isIntegerMacro(name: string, depth = 0): boolean {
    const values = this.macroValues(name);
    const isInteger = (value: string): boolean =>
      /^\s+(\w+|\([\w\s+*/<>|&()-]*\))\s*$/.test(value) &&
      (value.match(/\b[a-z_]\w*/gi) ?? []).every((word) => this.isIntegerMacro(word, depth + 1)) &&
      !/\de/i.test(value.replace(/0x\w+/gi, ''));
    return depth < MAX_TYPEDEF_CHAIN && values.length > 0 && values.every(isInteger);
  }

  typeOfAll(declared: Declared[], depth = 0): CType {
    return agreed(declared.map((each) => this.typeOf(each, () => false, depth)));
  }

  /** `isHidden` tells of names that mean something else here, such as template parameters. */
  typeOf({ name, declaration }: Declared, isHidden: (name: string) => boolean, depth = 0): CType {
    if (declaration.is('enumerator')) return INT;
    if (declaration.is('alias_declaration')) return this.describedType(declaration.get('type'), isHidden, depth);
    const declarator = declaration.children.find((child) => child.role === 'declarator' && child.holds(name)) ?? null;
    return this.declaredType(declaration, declarator, isHidden, depth);
  }

  /** The type in a cast or a template argument. */
  describedType(descriptor: SyntaxNode, isHidden: (name: string) => boolean, depth = 0): CType {
    return this.declaredType(descriptor, descriptor.field('declarator'), isHidden, depth);
  }

  private declaredType(
    declaration: SyntaxNode,
    outermost: SyntaxNode | null,
    isHidden: (name: string) => boolean,
    depth: number,
  ): CType {
    const specifier = declaration.field('type');
    const isOdd = declaration.children.some(
      (child) => child.is('ERROR', 'bitfield_clause', 'attribute_specifier') || /^(volatile|_Atomic)$/.test(child.key),
    );
    if (!specifier || isOdd || depth > MAX_TYPEDEF_CHAIN) return UNKNOWN;
    let type = this.namedType(specifier, isHidden, depth);
    let qualifier = declaration.children.some(({ key }) => key === 'const') ? 'const ' : '';
    for (let node = outermost; node && !node.is(...NAMES); ) {
      if (node.type.endsWith('pointer_declarator')) {
        const words = node.children.filter(({ role }) => role !== 'declarator').map(({ key }) => key);
        if (words.some((word) => !/^(const|_*restrict_*)$/.test(word))) return UNKNOWN;
        const isPlain = type.spelling !== '' && (type.kind !== 'pointer' || !qualifier);
        const spelling = isPlain ? `${qualifier}${type.spelling} *`.replace('* *', '**') : '';
        type = { kind: 'pointer', element: type, isRestrict: words.some((word) => word !== 'const'), spelling };
        qualifier = words.includes('const') ? 'const ' : '';
      } else if (node.type.endsWith('array_declarator')) type = { kind: 'array', element: type, spelling: '' };
      else if (!/^(init|parenthesized|reference)_declarator$/.test(node.type)) return UNKNOWN;
      node =
        node.field('declarator') ??
        (node.is('parenthesized_declarator', 'reference_declarator') ? node.children[0] : null);
    }
    return type;
  }

  private namedType(specifier: SyntaxNode, isHidden: (name: string) => boolean, depth: number): CType {
    const spelling = specifier.key;
    if (isHidden(spelling) || this.isMacro(spelling)) return UNKNOWN;
    if (specifier.is('struct_specifier', 'class_specifier', 'union_specifier')) {
      return { kind: 'record', name: recordName(specifier), spelling: specifier.field('body') ? '' : spelling };
    }
    const [, template] = /^std::(vector|array|span)</.exec(spelling) ?? [];
    if (template) {
      const [argument] = specifier.all('type_descriptor');
      const element = argument ? this.describedType(argument, isHidden, depth + 1) : UNKNOWN;
      return element.spelling === 'bool' ? UNKNOWN : { kind: 'container', template, element, spelling };
    }
    const aliases = this.find('type', spelling);
    // A variable of such a type would not show that it is a reference.
    if (aliases.some(({ declaration }) => /&[^}]*$/.test(declaration.key))) return UNKNOWN;
    const plain: CType = specifier.is('type_identifier') ? { kind: 'record', name: spelling, spelling } : UNKNOWN;
    const type = builtinType(spelling) ?? (aliases.length > 0 ? this.typeOfAll(aliases, depth + 1) : plain);
    return { ...type, spelling: spelling === 'auto' ? '' : spelling };
  }
}
