import type { VNode } from 'preact';
import { formatFigure } from '../../src/analysis/throughput/words.ts';
import { Instruction } from '../ui/instruction.tsx';
import { SourceLink } from '../ui/places.tsx';
import { isSameLine, type LinkedProps } from './linked-source.tsx';

/** Without the CPU's name, with which llvm-mca starts those of its ports. */
export const shortPortName = (name: string): string => name.replace(/^Zn\d?|^.+?(?=Port|Unit|(FP)?Divider)/, '');

function Heat({ pressure, of }: { pressure: number; of: number }): VNode {
  const share = Math.min(1, pressure / of);
  return (
    <td class="heat" style={{ '--heat': pressure >= 0.005 ? `${Math.round(8 + 72 * share)}%` : '0%' }}>
      {pressure >= 0.005 ? formatFigure(pressure).replace(/^0/, '') : ''}
    </td>
  );
}

/** Each instruction with its costs, and a heat map of the cycles for which it holds each port. */
export function InstructionTable({ region, focus, onFocus }: LinkedProps): VNode {
  const { assembly, sourceLines, simulation, criticalChain, limit } = region;
  const ports = simulation?.ports ?? [];
  const busiest = Math.max(...ports.map(({ pressure }) => pressure));
  const heaviest = simulation?.instructions.reduce((most, { pressure }) => Math.max(most, ...pressure), 1) ?? 1;
  const isLimit = limit === 'dependency';
  return (
    <div class="instructions">
      <table aria-label="Instructions">
        <thead>
          <tr>
            <th>Line</th>
            <th class="text">Instruction</th>
            <th title="Cycles until its result is ready">Latency</th>
            <th title="Cycles between two of them at best">Throughput</th>
            <th>µops</th>
            {ports.map(({ name }) => (
              <th key={name} class="port" title={name}>
                <span>{shortPortName(name)}</span>
              </th>
            ))}
          </tr>
          {simulation && (
            <tr>
              <th colSpan={5}>Busy cycles per iteration</th>
              {ports.map(({ name, pressure }) => (
                <Heat key={name} pressure={pressure} of={busiest} />
              ))}
            </tr>
          )}
        </thead>
        <tbody>
          {assembly.map((text, i) => {
            const [source, figures] = [sourceLines[i], simulation?.instructions[i]];
            const enter = (): void => onFocus(source);
            return (
              <tr
                key={i}
                class={isSameLine(source, focus) ? 'linked' : undefined}
                onMouseEnter={enter}
                onFocusIn={enter}
              >
                <td>
                  {source && (
                    <SourceLink at={source} short>
                      {source.file === region.file ? source.line : undefined}
                    </SourceLink>
                  )}
                </td>
                <td
                  class={criticalChain.includes(i) ? `text on-chain ${isLimit ? 'bad' : 'neutral'}` : 'text'}
                  title={text}
                >
                  <Instruction text={text} />
                </td>
                <td>{figures?.latency}</td>
                <td>{figures && formatFigure(figures.throughput)}</td>
                <td>{figures?.uops}</td>
                {figures?.pressure.map((pressure, port) => (
                  <Heat key={port} pressure={pressure} of={heaviest} />
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
      {criticalChain.length > 0 && (
        <p class={`legend on-chain ${isLimit ? 'bad' : 'neutral'}`}>
          {isLimit
            ? 'The critical dependency chain: each iteration waits for it.'
            : 'The slowest dependency chain between iterations. It is not the limit here.'}
        </p>
      )}
    </div>
  );
}
