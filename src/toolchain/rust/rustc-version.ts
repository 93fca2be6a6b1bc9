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

export async function identifyRustc(program: string): Promise<Rustc> {
  const { stdout } = await runTool([program, '-vV'], `${program} does not run.`, { ifMissing: INSTALL_RUST });
  const field = (name: string): string => new RegExp(`^${name}: (.*)`, 'm').exec(stdout)?.[1] ?? '';
  const release = field('release');
  const minor = Number(release.split('.')[1]);
  if (minor < OLDEST_MINOR_VERSION) {
    throw new UserError(`rustc ${release} is too old. Install Rust 1.${OLDEST_MINOR_VERSION} or later: rustup update.`);
  }
  return { program, release, minor, host: field('host'), llvm: Number.parseInt(field('LLVM version'), 10) };
}
