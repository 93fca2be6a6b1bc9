import { append } from '../../model/multimap.ts';

/** Executable memory, as a process mapped it at `time`. */
export interface Mapping {
  time: number;
  start: number;
  end: number;
  fileOffset: number;
  binary: number;
}

/** A fork or an exec: what the process mapped before is gone. After a fork, it has its parent's memory. */
interface Birth {
  time: number;
  parent: number | null;
}

const MAX_FORK_DEPTH = 64;

function latestBefore<Event extends { time: number }>(events: Event[] | undefined, time: number): Event | undefined {
  for (let i = (events?.length ?? 0) - 1; events && i >= 0; i--) if (events[i].time <= time) return events[i];
  return undefined;
}

function insertByTime<Event extends { time: number }>(
  byProcess: Map<number, Event[]>,
  pid: number,
  event: Event,
): void {
  const events = byProcess.get(pid);
  if (events) events.splice(events.findLastIndex(({ time }) => time <= event.time) + 1, 0, event);
  else append(byProcess, pid, event);
}

/** The memory of each process over time. perf writes a buffer per CPU, so events may come in any order. */
export class AddressSpaces {
  private readonly mappings = new Map<number, Mapping[]>();
  private readonly births = new Map<number, Birth[]>();

  map(pid: number, mapping: Mapping): void {
    insertByTime(this.mappings, pid, mapping);
  }

  fork(pid: number, parent: number, time: number): void {
    insertByTime(this.births, pid, { time, parent });
  }

  exec(pid: number, time: number): void {
    insertByTime(this.births, pid, { time, parent: null });
  }

  find(pid: number, time: number, address: number, depth = 0): Mapping | null {
    const birth = latestBefore(this.births.get(pid), time);
    const mappings = this.mappings.get(pid) ?? [];
    for (let i = mappings.length - 1; i >= 0; i--) {
      const mapping = mappings[i];
      if (birth && mapping.time < birth.time) break;
      if (address >= mapping.start && address < mapping.end && mapping.time <= time) return mapping;
    }
    if (!birth || birth.parent === null || depth === MAX_FORK_DEPTH) return null;
    return this.find(birth.parent, birth.time, address, depth + 1);
  }
}
