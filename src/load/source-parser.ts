import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Parser, Language as TreeSitterLanguage } from 'web-tree-sitter';
import type { Grammar, Parse } from '../analysis/source/grammar.ts';
import { FileIndex } from '../analysis/source/source-index.ts';
import { memo } from '../model/memo.ts';
import type { Language } from '../model/source-file.ts';
import { packagePath } from '../system/package-root.ts';

const GRAMMAR_FILES: Record<Grammar, string> = {
  c: 'tree-sitter-c',
  'c++': 'tree-sitter-cpp',
  rust: 'tree-sitter-rust',
};

const webAssembly = (name: string): Uint8Array<ArrayBuffer> => readFileSync(packagePath(`dist/parsers/${name}.wasm`));

const parserFor = memo((grammar: Grammar): Parser => {
  const language = TreeSitterLanguage.loadSync(new WebAssembly.Module(webAssembly(GRAMMAR_FILES[grammar])));
  return new Parser().setLanguage(language);
});

const parse: Parse = (grammar, text, read) => {
  const tree = parserFor(grammar).parse(text);
  if (!tree) throw new Error(`the ${grammar} parser gave no tree`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
};

/** Null for a language that has no grammar. */
export type IndexSource = (bytes: Uint8Array, language: Language) => FileIndex | null;

/** A grammar's lexer is one huge function. V8 would optimize it at once, which takes longer than most runs parse. */
const WASM_BYTES_BEFORE_OPTIMIZING = 1e9;

let runtime: Promise<void> | undefined;

function startRuntime(): Promise<void> {
  setFlagsFromString(`--wasm-tiering-budget=${WASM_BYTES_BEFORE_OPTIMIZING}`);
  // V8 compiles functions when they are first called, so this is quicker than a round through its thread pool.
  const instantiateWasm = (imports: WebAssembly.Imports, take: (...results: object[]) => void): object => {
    const module = new WebAssembly.Module(webAssembly('web-tree-sitter'));
    take(new WebAssembly.Instance(module, imports), module);
    return {};
  };
  return Parser.init({ instantiateWasm });
}

/** Starts the parser's runtime. Each grammar is loaded when its first text is parsed. */
export async function sourceIndexer(): Promise<IndexSource> {
  runtime ??= startRuntime();
  await runtime;
  return (bytes, language) => (language === 'other' ? null : new FileIndex(bytes, language, parse));
}
