import type { SyntaxNode } from '../syntax.ts';

/** What the rewrites know of a Rust type. */
export type RustType =
  /** A number, `bool` or `char`. The name of an unsuffixed literal is `integer` or `float`. */
  | { kind: 'scalar'; name: string }
  | { kind: 'reference'; target: RustType; isMutable: boolean }
  | { kind: 'sequence'; element: RustType; container: 'slice' | 'array' | 'vec'; length?: SyntaxNode }
  | { kind: 'tuple'; parts: RustType[] }
  /** A range, or an iterator over sequences with adapters that run none of the user's code. */
  | { kind: 'iterator'; item: RustType; isRange: boolean }
  | { kind: 'named'; name: string }
  | { kind: 'unknown' };

export const UNKNOWN: RustType = { kind: 'unknown' };
export const scalar = (name: string): RustType => ({ kind: 'scalar', name });
export const referenceTo = (target: RustType, isMutable = false): RustType => ({
  kind: 'reference',
  target,
  isMutable,
});
export const sliceOf = (element: RustType): RustType => ({ kind: 'sequence', element, container: 'slice' });

/** The type behind any number of references. */
export const peeled = (type: RustType): RustType => (type.kind === 'reference' ? peeled(type.target) : type);

export function scalarName(type: RustType): string {
  const target = peeled(type);
  return target.kind === 'scalar' ? target.name : '';
}

export const isFloat = (type: RustType): boolean => scalarName(type).startsWith('f');
export const isInteger = (type: RustType): boolean => /^[iu]/.test(scalarName(type));

/** The type that a type's syntax stands for. */
export function writtenType(node: SyntaxNode | null | undefined): RustType {
  switch (node?.type) {
    case 'primitive_type':
      return node.key === 'str' ? UNKNOWN : scalar(node.key);
    case 'reference_type':
      return referenceTo(
        writtenType(node.field('type')),
        node.children.some((child) => child.is('mutable_specifier')),
      );
    case 'array_type': {
      const length = node.field('length') ?? undefined;
      return {
        kind: 'sequence',
        element: writtenType(node.field('element')),
        container: length ? 'array' : 'slice',
        length,
      };
    }
    case 'tuple_type':
      return { kind: 'tuple', parts: node.children.map(writtenType) };
    case 'generic_type': {
      const [name, argument] = [node.get('type').key, writtenType(node.get('type_arguments').children[0])];
      if (name === 'Vec') return { kind: 'sequence', element: argument, container: 'vec' };
      return name === 'Box' ? referenceTo(argument, true) : { kind: 'named', name };
    }
    case 'type_identifier':
      return { kind: 'named', name: node.key };
    default:
      return UNKNOWN;
  }
}

/** What a `for` loop over a value of this type yields. */
export function itemOf(type: RustType): RustType {
  if (type.kind === 'iterator') return type.item;
  const sequence = peeled(type);
  if (sequence.kind !== 'sequence') return UNKNOWN;
  return type.kind === 'reference' ? referenceTo(sequence.element, type.isMutable) : sequence.element;
}
