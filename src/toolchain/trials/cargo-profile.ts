import type { BuildRequest } from '../../model/manifest.ts';
import { CargoCommand } from '../rust/cargo-command.ts';
import { RustcArguments } from '../rust/rustc-arguments.ts';

const quoted = (value: string): string => (/^\d+$/.test(value) ? value : JSON.stringify(value));
const isOn = (value: string): string => String(!/^(off|no?|false)$/.test(value));

/** The flags that cargo must be told of through its profile, each with its value there. */
const PROFILE_VALUES: Record<string, (value: string) => string> = {
  '-Copt-level': quoted,
  '-Ccodegen-units': quoted,
  '-Cpanic': quoted,
  '-Clto': (value) => quoted(value === 'thin' ? value : isOn(value) === 'true' ? 'fat' : 'off'),
  '-Coverflow-checks': isOn,
  '-Cdebug-assertions': isOn,
};

export interface CargoSettings {
  profile: string;
  /** Lines of TOML for that profile. */
  entries: string[];
  rustflags: string[];
}

export const cargoCommandOf = ({ cargoCommand, args }: BuildRequest): CargoCommand =>
  new CargoCommand(cargoCommand ?? ['build', ...args]);

/** Where rustc's `flags` belong in a Cargo project. */
export function cargoSettingsOf(request: BuildRequest, flags: readonly string[]): CargoSettings {
  const args = new RustcArguments(flags);
  const entries = Object.entries(PROFILE_VALUES).flatMap(([flag, spell]) => {
    const value = args.last(flag);
    return value === undefined ? [] : `${flag.slice(2)} = ${spell(value)}`;
  });
  const profile = cargoCommandOf(request).values('--profile').at(-1) ?? 'release';
  return { profile, entries, rustflags: args.without(Object.keys(PROFILE_VALUES)) };
}
