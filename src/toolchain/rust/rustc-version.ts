import { UserError } from '../../model/user-error.ts';
import { runTool } from '../../system/process.ts';

export const INSTALL_RUST = 'Install Rust from https://rustup.rs.';

/** The first with -Zverbose-asm. */
const OLDEST_MINOR_VERSION = 81;

export interface Rustc {
  program: string;
  release: string;
  minor: number;
  host: string;
  /** The major version of its LLVM. */
  llvm: number;
}

/** The 95 of 1.95.0. Throws if that is too old. */
export function supportedMinor(tool: 'cargo' | 'rustc', release: string): number {
  const minor = Number(release.split('.')[1]);
  if (minor < OLDEST_MINOR_VERSION) {
    throw new UserError(
      `${tool} ${release} is too old. Install Rust 1.${OLDEST_MINOR_VERSION} or later: rustup update.`,
    );
  }
  return minor;
}

export async function identifyRustc(program: string): Promise<Rustc> {
  const { stdout } = await runTool([program, '-vV'], `${program} does not run.`, { ifMissing: INSTALL_RUST });
  const field = (name: string): string => new RegExp(`^${name}: (.*)`, 'm').exec(stdout)?.[1] ?? '';
  const release = field('release');
  const minor = supportedMinor('rustc', release);
  return { program, release, minor, host: field('host'), llvm: Number.parseInt(field('LLVM version'), 10) };
}

/** The compiler itself, where `program` may be rustup's stand-in for it. */
export async function rustcFile(program: string): Promise<string> {
  const { stdout } = await runTool([program, '--print=sysroot'], `${program} does not run.`);
  return `${stdout.trim()}/bin/rustc`;
}
