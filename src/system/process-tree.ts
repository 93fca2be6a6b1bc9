import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { groupBy } from '../model/multimap.ts';

/** How long a program has to end by itself after a signal. */
const GRACE_MS = 2000;
const POLL_MS = 20;

/** The parent of a process that is still running; otherwise null. */
function parentOf(pid: number): number | null {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, 'latin1')
      .replace(/^.*\) /s, '')
      .split(' ');
    return state === 'Z' ? null : Number(parent);
  } catch {
    return null;
  }
}

/** The processes below `root`. Only Linux tells. */
export function descendantsOf(root: number): number[] {
  const all = existsSync('/proc') ? readdirSync('/proc').map(Number).filter(Number.isInteger) : [];
  const children = groupBy(all, parentOf);
  const below = (pid: number): number[] => (children.get(pid) ?? []).flatMap((child) => [child, ...below(child)]);
  return below(root);
}

function send(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended meanwhile.
    }
  }
}

/** Signals the processes, and kills those that do not end in time. */
export async function endProcesses(pids: number[], signal: NodeJS.Signals): Promise<void> {
  const running = (): number[] => pids.filter((pid) => parentOf(pid) !== null);
  send(pids, signal);
  for (let waited = 0; waited < GRACE_MS && running().length > 0; waited += POLL_MS) await setTimeout(POLL_MS);
  send(running(), 'SIGKILL');
}

/** The signal that an abort stands for. */
export const signalOf = ({ reason }: AbortSignal): NodeJS.Signals =>
  typeof reason === 'string' && reason.startsWith('SIG') ? (reason as NodeJS.Signals) : 'SIGTERM';
