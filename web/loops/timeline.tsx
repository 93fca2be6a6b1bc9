import type { VNode } from 'preact';
import type { Region, Stages } from '../../src/model/throughput.ts';
import { Instruction } from '../ui/instruction.tsx';

/** What an instruction does between one stage and the next. */
const PHASES = [
  { label: 'waiting for an operand', tone: 'warn' },
  { label: 'waiting to issue', tone: 'bad' },
  { label: 'executing', tone: 'good' },
  { label: 'waiting to retire', tone: 'neutral' },
];
const MAX_ROWS = 400;

/** The first iterations, an instruction to a row and time to the right. */
export function Timeline({ region: { assembly }, timeline }: { region: Region; timeline: Stages[] }): VNode {
  const runs = timeline.slice(0, Math.max(1, Math.floor(MAX_ROWS / assembly.length)) * assembly.length);
  const cycles = Math.max(...runs.flat(), 1);
  const tick = [1, 2, 5, 10, 20, 50, 100].find((step) => cycles / step <= 20) ?? 500;
  const share = (count: number): string => `${(100 * count) / cycles}%`;
  return (
    <section class="timeline" aria-label="Pipeline timeline" style={{ '--cycles': cycles, '--tick': share(tick) }}>
      <header>
        <h3>Pipeline timeline</h3>
        {PHASES.map(({ label, tone }) => (
          <span key={label} class={`dotted ${tone}`}>
            {label}
          </span>
        ))}
      </header>
      <div class="run axis">
        <span>cycle</span>
        <div>
          {Array.from({ length: Math.ceil(cycles / tick) }, (_, i) => (
            <span key={i} style={{ left: share(i * tick) }}>
              {i * tick}
            </span>
          ))}
        </div>
      </div>
      {runs.map((stages, run) => (
        <div key={run} class={run % assembly.length === 0 ? 'run first' : 'run'}>
          <Instruction text={assembly[run % assembly.length]} />
          <div>
            {PHASES.map(
              ({ label, tone }, i) =>
                stages[i + 1] > stages[i] && (
                  <i
                    key={label}
                    class={tone}
                    style={{ left: share(stages[i]), width: share(stages[i + 1] - stages[i]) }}
                    title={`Cycles ${stages[i]} to ${stages[i + 1]}: ${label}`}
                  />
                ),
            )}
          </div>
        </div>
      ))}
    </section>
  );
}
