import { existsSync, readFileSync } from 'node:fs';

const MODEL_OPTION = /^--?(mcpu|mattr|iterations|dispatch|noalias|lqueue|squeue|register-file-size|call-latency)(=|$)/;
const CPU_OPTION = /^--?mcpu=/;

/** llvm-mca's arguments with the CPUs taken out, since each CPU needs a run of its own. */
export function splitArguments(given: readonly string[]): { cpus: string[]; args: string[] } {
  const args: string[] = [];
  for (const arg of given) {
    const isValue = !arg.startsWith('-') && MODEL_OPTION.exec(args.at(-1) ?? '')?.[2] === '';
    args.push(isValue ? `${args.pop()}=${arg}` : arg);
  }
  return {
    cpus: args.filter((arg) => CPU_OPTION.test(arg)).map((arg) => arg.replace(CPU_OPTION, '')),
    args: args.filter((arg) => !CPU_OPTION.test(arg)),
  };
}

const flagsPath = (assembly: string): string => assembly.replace(/\.\w+$/, '.flags');

/** MC Ruler's measured compile leaves this comment, through the prelude in MeasuredCompile.cmake. */
export const isSavedUnoptimized = (assembly: string): boolean =>
  existsSync(flagsPath(assembly)) && readFileSync(assembly).includes('mc_ruler: not optimized');

/** Of the `LLVM_MCA_FLAGS` that MC Ruler saved beside an assembly file, those that change the figures. */
export function savedArguments(assembly: string): { cpus: string[]; args: string[] } {
  const path = flagsPath(assembly);
  const { cpus, args } = splitArguments(existsSync(path) ? readFileSync(path, 'utf8').split(/\r?\n/) : []);
  return { cpus, args: args.filter((arg) => MODEL_OPTION.test(arg)) };
}
