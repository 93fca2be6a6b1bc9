// Rust's legacy mangling writes a path as text, with its punctuation escaped.
import { parseRustName, type Term } from './rust-name.ts';

const ESCAPES: Record<string, string> = { SP: '@', BP: '*', RF: '&', LT: '<', GT: '>', LP: '(', RP: ')', C: ',' };

const unescaped = (segment: string): string =>
  segment
    .replace(/^_\$/, '$')
    .replace(/\$u([\da-f]{2,4})\$|\$(\w\w?)\$|\.\./g, (_, code, name) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[name] ?? '::'),
    );

/** The names that a v0 symbol would give: an impl is its type and its trait, without their arguments. */
export function rustLegacyPath(segments: readonly string[]): string[] {
  return segments.flatMap((segment, i) => {
    if (!segment.includes('$LT$')) return segment;
    const { self, trait, path } = parseRustName(unescaped(segment));
    if (!self) return path;
    const nameOf = (term: Term | null): string[] =>
      term?.path.slice(-1).filter((name) => !/^([a-z]|[A-Z]$)/.test(name)) ?? [];
    // A path starts with its impl if that lies in the module of the type, or else of the trait.
    const home = i > 0 ? [] : (self.path.length > 1 ? self.path : (trait?.path ?? [])).slice(0, -1);
    return [...home, ...nameOf(self), ...nameOf(trait)];
  });
}
