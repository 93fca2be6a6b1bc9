// Lines of LLVM IR per function: counted from textual IR, and kept in a capture as "LINES<tab>SYMBOL" lines.

import type { IrLines } from '../../model/generics.ts';

const DEFINED_NAME = /@(?:"([^"]*)"|([-\w$.]+))\(/;

/**
 * Counts the lines of each function body that are indented by exactly two spaces, which is cargo-llvm-lines' rule:
 * instructions count, and labels, comments, debug records and the arms of a switch do not.
 */
export class IrLineCounter {
  readonly functions: IrLines = [];
  private symbol: string | null = null;
  private lines = 0;

  add(line: string): void {
    if (line.startsWith('  ')) {
      if (line[2] !== ' ') this.lines++;
    } else if (line.startsWith('define ')) {
      const name = DEFINED_NAME.exec(line);
      this.symbol = name && (name[1] ?? name[2]);
      this.lines = 0;
    } else if (line === '}' && this.symbol !== null) {
      this.functions.push([this.symbol, this.lines]);
      this.symbol = null;
    }
  }
}

export const formatIrLines = (functions: IrLines): string =>
  functions.map(([symbol, lines]) => `${lines}\t${symbol}\n`).join('');

/** Calls `damage` with the number of each line that is not in the format. */
export function parseIrLines(text: string, damage: (line: number, reason: string) => void): IrLines {
  const functions: IrLines = [];
  text.split(/\r?\n/).forEach((line, index) => {
    const fields = /^(\d+)\t(.+)$/.exec(line);
    if (fields) functions.push([fields[2], Number(fields[1])]);
    else if (line !== '') damage(index + 1, 'expected a count of lines and a symbol');
  });
  return functions;
}
