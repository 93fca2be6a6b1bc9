import type { Command } from 'commander';
import { hotSpots, predictBottlenecks } from '../../api/hot.ts';
import { NO_PROFILE } from '../../load/profile/find-profile.ts';
import { UserError } from '../../model/user-error.ts';
import { HOT_WRITERS } from '../../output/hot/formats.ts';
import { print } from '../console.ts';
import {
  formatOption,
  newCommand,
  type SharedFlags,
  selectionOf,
  spotLimit,
  topOption,
  withSharedFlags,
} from '../options.ts';
import { noteLeftOut, readInputs } from '../reading.ts';
import { tuneForShortRun } from '../short-run.ts';

const DEFAULT_TOP = 20;

interface Flags extends SharedFlags {
  top?: number;
  format: keyof typeof HOT_WRITERS;
}

export function command(): Command {
  const list = newCommand('hot', 'Show where the time goes, by loop and function.', [
    'optlens hot                           from the last `optlens profile`',
    'optlens hot perf.data                 also from samply and callgrind',
    'optlens hot perf.data build/          with the reasons in these remark files',
  ])
    .argument('[input...]', "profiles, captures, binaries or remark files (default: this project's last profile)")
    .addOption(topOption(`how many spots to list (default: up to ${DEFAULT_TOP}, and all in JSON)`))
    .addOption(formatOption(Object.keys(HOT_WRITERS)));
  return withSharedFlags(list).action(printHotSpots);
}

async function printHotSpots(paths: string[], flags: Flags): Promise<void> {
  const { external, format, jobs } = flags;
  const build = await readInputs(paths, flags, { profile: 'required', onlyFor: 'hot-spots' });
  await tuneForShortRun(build);
  await predictBottlenecks(build, { external, jobs });
  const hot = hotSpots(build, { ...selectionOf(flags), external, ...spotLimit(flags, DEFAULT_TOP) });
  if (!hot) throw new UserError(NO_PROFILE);
  await print(HOT_WRITERS[format](hot));
  noteLeftOut(hot.leftOut);
}
