import type { Owner } from './source-file.ts';

/** How rustc names its standard library, which is the same on every machine. */
export const RUST_LIBRARY =
  /^(?:\/rustc\/[\da-f]+\/)?(library\/(?:core|std|alloc|test|stdarch|std_detect|portable-simd|proc_macro|backtrace|unwind|panic_\w+|compiler-builtins)\/.*)/;

const PLACES: { owner: Owner; folder: RegExp }[] = [
  { owner: 'toolchain', folder: /\/lib\/rustlib\/|^\/rustc\/|^\/rust\/deps\/|^library\// },
  { owner: 'toolchain', folder: /(^|\/)usr\/(local\/)?(include|lib|lib64|[\w-]+-linux-\w+)\// },
  { owner: 'toolchain', folder: /\/include\/c\+\+\/|\/lib\/(clang|gcc)\/|\.(sdk|xctoolchain)\/|^\/nix\/store\// },
  { owner: 'toolchain', folder: /\/(Microsoft Visual Studio|Windows Kits)\// },
  { owner: 'dependency', folder: /\/registry\/src\/[^/]+-[\da-f]{16}\/|\/git\/checkouts\// },
  { owner: 'dependency', folder: /\/(_deps|vcpkg_installed|\.conan2?)\/|^\/opt\/.*?\/include\// },
  {
    owner: 'dependency',
    folder:
      /\/((site|dist)-packages|node_modules|\.local\/include|\.cache\/CPM|(\w*conda\w*|miniforge\w*|envs\/[^/]+)\/include)\//,
  },
];

/** Who owns a path that lies in a well-known place, and how long the part is that says so. */
export function externalPlace(path: string): { owner: Owner; prefixLength: number } | null {
  const slashed = path.replaceAll('\\', '/');
  for (const { owner, folder } of PLACES) {
    const match = folder.exec(slashed);
    if (match) return { owner, prefixLength: match.index + match[0].length - 1 };
  }
  return null;
}
