import type { BuildRequest } from '../../model/manifest.ts';

/** The variables that choose a compiler or its flags. */
const SETTING =
  /^(CC|CXX|(C|CXX|CPP|LD)FLAGS|CMAKE_(BUILD_TYPE|TOOLCHAIN_FILE)|RUSTC|RUSTUP_TOOLCHAIN|RUSTFLAGS|CARGO_(ENCODED_RUSTFLAGS|PROFILE_\w+|(BUILD|TARGET)_\w*(RUSTFLAGS|LINKER)|BUILD_TARGET|TARGET_DIR))$/;

export function settingVariables(): Record<string, string> {
  const names = Object.keys(process.env).filter((name) => SETTING.test(name));
  return Object.fromEntries(names.sort().map((name) => [name, process.env[name] ?? '']));
}

/** Runs `work` in the directory of an earlier build, with those of its variables that are not set now. */
export async function asRequested<T>({ directory, variables }: BuildRequest, work: () => Promise<T>): Promise<T> {
  const here = process.cwd();
  const added = Object.keys(variables).filter((name) => SETTING.test(name) && !(name in process.env));
  process.chdir(directory);
  for (const name of added) process.env[name] = variables[name];
  try {
    return await work();
  } finally {
    for (const name of added) delete process.env[name];
    process.chdir(here);
  }
}
