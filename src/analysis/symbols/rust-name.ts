// Parses the name of a Rust function, as rustc prints it in its statistics or as a demangler does.

/** A type, trait or constant. */
export interface Term {
  /** `path`, `any` for what could be anything, or the type's own spelling, such as `&mut`, `[]`, `dyn Any` or `3`. */
  head: string;
  path: string[];
  args: Term[];
}

/** `<self as trait>::path`, where either of the first two may be absent. */
export interface RustName {
  self: Term | null;
  trait: Term | null;
  /** The module that holds the impl, where rustc writes `module::<impl …>`. */
  implModule: string[];
  path: string[];
  /** The arguments written after each segment of `path`. */
  args: Term[][];
}

/** Stands in a path for a type that has none, such as a slice or a parameter. */
export const UNNAMED_TYPE = '_';

const TOKEN =
  /'(?:\\.[^']*|[^\\])'|'[\p{L}\p{N}_]+|"(?:\\.|[^"\\])*"|\{\{?[\w:#. -]+\}\}?|->|::|-?[\p{L}\p{N}_#]+|\S/gu;
const OPENERS = new Set('<([{');
const CLOSERS = new Set('>)]}');
const ANY: Term = { head: 'any', path: [], args: [] };
/** Impls differ near the surface, while the types of instances nest without end. */
const MAX_DEPTH = 8;

const term = (head: string, args: Term[] = []): Term => ({ head, path: [], args });
const isLifetime = (token: string): boolean => token.startsWith("'") && !token.endsWith("'");

class Parser {
  private readonly tokens: string[];
  private at = 0;

  constructor(text: string) {
    this.tokens = text.replaceAll('{K#', '{constant#').match(TOKEN) ?? [];
  }

  name(depth: number): RustName {
    const name: RustName = { self: null, trait: null, implModule: [], path: [], args: [] };
    do {
      if (!this.eat('<')) {
        name.path.push(this.tokens[this.at++] ?? '');
        name.args.push(this.eat('<') ? this.list(depth) : []);
      } else if (this.peek() === 'impl' || name.path.length === 0) this.qualifier(name, depth);
      else name.args[name.path.length - 1] = this.list(depth);
    } while (this.eat('::'));
    return name;
  }

  /** `<Type>`, `<Type as Trait>`, `<impl Type>` or `<impl Trait for Type>`. Only the innermost impl is kept. */
  private qualifier(name: RustName, depth: number): void {
    this.eat('impl');
    const first = this.type(depth);
    const isTraitFirst = this.eat('for');
    const second = isTraitFirst || this.eat('as') ? this.type(depth) : null;
    [name.self, name.trait] = isTraitFirst ? [second, first] : [first, second];
    [name.implModule, name.path, name.args] = [name.path, [], []];
    this.skipUntil();
    this.at++;
  }

  /** Reads up to and including the closing bracket. */
  private list(depth: number): Term[] {
    const terms: Term[] = [];
    while (this.at < this.tokens.length && !CLOSERS.has(this.peek())) {
      if (!isLifetime(this.peek())) terms.push(this.type(depth));
      this.skipUntil(',', ';');
      if (!this.eat(',')) this.eat(';');
    }
    this.at++;
    return terms;
  }

  private type(outerDepth: number): Term {
    const depth = outerDepth + 1;
    const token = this.peek();
    if (depth > MAX_DEPTH || token === '_' || token === 'impl' || token.startsWith('{')) return ANY;
    if (this.eat('&') || this.eat('*')) {
      if (isLifetime(this.peek())) this.at++;
      const head = this.eat('mut') ? `${token}mut ` : this.eat('const') ? '*const ' : token;
      return term(head, [this.type(depth)]);
    }
    if (this.eat('[')) {
      const args = this.list(depth);
      return term(args.length > 1 ? '[;]' : '[]', args);
    }
    if (this.eat('(')) {
      const args = this.list(depth);
      return args.length === 1 && this.tokens[this.at - 2] !== ',' ? args[0] : term(`(${args.length})`, args);
    }
    if (this.eat('dyn')) return this.traitObject(depth);
    if (/^(for|unsafe|extern|fn)$/.test(token)) {
      this.skipUntil(',', ';', 'as');
      return term('fn');
    }
    if (/^(['"\d!-]|true$|false$)/.test(token)) return term(this.tokens[this.at++]);
    const { self, trait, path, args } = this.name(depth);
    if (trait && path.length === 1) return ANY;
    // A type that is declared inside a method.
    const outer = self ? (self.path.length > 0 ? self.path : [UNNAMED_TYPE]) : [];
    return { head: 'path', path: [...outer, ...path], args: args.at(-1) ?? [] };
  }

  private traitObject(depth: number): Term {
    const traits: string[] = [];
    do {
      if (this.eat('for') && this.eat('<')) this.list(depth);
      if (!isLifetime(this.peek())) traits.push(this.name(depth).path.at(-1) ?? '');
      this.skipUntil('+', ',', ';', 'as');
    } while (this.eat('+'));
    return term(`dyn ${traits.sort().join(' + ')}`);
  }

  /** Moves to the next of `stops`, or to the bracket that closes the current list. */
  private skipUntil(...stops: string[]): void {
    for (let depth = 0; this.at < this.tokens.length; this.at++) {
      const token = this.tokens[this.at];
      if (depth === 0 && (CLOSERS.has(token) || stops.includes(token))) return;
      if (OPENERS.has(token)) depth++;
      else if (CLOSERS.has(token)) depth--;
    }
  }

  private peek(): string {
    return this.tokens[this.at] ?? '';
  }

  private eat(token: string): boolean {
    if (this.tokens[this.at] !== token) return false;
    this.at++;
    return true;
  }
}

export const parseRustName = (text: string): RustName => new Parser(text).name(0);

/** A type without its arguments: `Vec`, `&[_]`. */
export function outline({ head, path, args }: Term): string {
  if (head === 'path') return path.join('::');
  if (/^[&*]/.test(head)) return `${head}_`;
  if (head.startsWith('(')) return `(${args.map(() => '_').join(', ')})`;
  return { any: '_', '[]': '[_]', '[;]': '[_; _]' }[head] ?? head;
}

/** Where a path leaves its modules: at the first type or trait, or else at the function. */
export function itemStart(path: readonly string[]): number {
  const type = path.findIndex((segment, index) => /^[\p{Lu}{]/u.test(segment) && (index > 0 || segment[0] !== '{'));
  return type < 0 ? path.length - 1 : path[type].startsWith('{') ? type - 1 : type;
}

export const STANDARD_CRATES = new Set(['std', 'core', 'alloc']);
