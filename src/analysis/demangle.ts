import * as library from 'gecko-profiler-demangle/index_bg.js';
import type { Demangle } from '../model/build.ts';
import { memo } from '../model/memo.ts';
import { enclosingSkeleton, templateSkeleton } from './symbols/itanium-skeleton.ts';

const MAX_SYMBOL_LENGTH = 1 << 16;
/** ThinLTO adds its unit's hash to a local function that another unit uses. */
const THIN_LTO_SUFFIX = /\.llvm\.\d+$/;
const PARAMETERS = /\([^()]*\)(?=[^()]*$)/;

/** The library reads anything, and would turn a C function `f` into `float`. */
export const isMangled = (name: string): boolean => /^(__?Z|__?R[\dA-Z]|\?[\w?$@])/.test(name);

/** Swift writes a function's readable name between quotes. */
const unquoted = (name: string): string => (name[0] === '"' && name.endsWith(')"') ? name.slice(1, -1) : name);

/** Demangles C++, Rust and MSVC names. `loadCode` gives the library's WebAssembly, and runs at the first such name. */
export function createDemangler(loadCode: () => Uint8Array<ArrayBuffer>): Demangle {
  let module: WebAssembly.Module | undefined;
  let isRunning = false;

  function read(symbol: string): string | null {
    if (!isRunning) {
      module ??= new WebAssembly.Module(loadCode());
      const { exports } = new WebAssembly.Instance(module, { './index_bg.js': library });
      library.__wbg_set_wasm(exports);
      (exports.__wbindgen_start as () => void)();
      isRunning = true;
    }
    try {
      const name = library.demangle_any(symbol);
      // It signals failure by returning the symbol without its first underscore.
      return symbol.endsWith(name) && name.length >= symbol.length - 1 ? null : name;
    } catch {
      // A deeply nested name overflows the instance's stack, so the next name gets a fresh one.
      isRunning = false;
      return null;
    }
  }

  /** The library cannot read what clang 18 and later write for enable_if. Such a name is shown without its arguments. */
  function outline(symbol: string): string | null {
    const around = enclosingSkeleton(symbol);
    const skeleton = around ?? templateSkeleton(symbol);
    const name = skeleton && read(skeleton);
    return name && name.replaceAll('<int>', '<…>').replace(PARAMETERS, '(…)') + (around ? '::{local}' : '');
  }

  const demangleNew = memo((symbol: string) => read(symbol) ?? outline(symbol) ?? symbol);
  return (symbol) => {
    const name = symbol.includes('.llvm.') ? symbol.replace(THIN_LTO_SUFFIX, '') : symbol;
    return isMangled(name) && name.length <= MAX_SYMBOL_LENGTH ? demangleNew(name) : unquoted(name);
  };
}
