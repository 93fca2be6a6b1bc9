import type { Manifest } from '../../model/manifest.ts';
import { groupBy } from '../../model/multimap.ts';

export interface CompilerMessage {
  path: string;
  line: number;
  text: string;
}

/** The errors in the output of clang, GCC or rustc that have a place. */
export function errorsIn(output: string): CompilerMessage[] {
  const forms = [
    /^(?<path>[^\s:][^:\n]*):(?<line>\d+):(?:\d+:)? (?:fatal )?error: (?<text>.*)/gm,
    /^error(?:\[\w+\])?: (?<text>.*)\n *--> (?<path>.*?):(?<line>\d+)/gm,
  ];
  return forms.flatMap((form) => [...output.matchAll(form)].map(messageOf));
}

function messageOf({ groups }: RegExpMatchArray): CompilerMessage {
  return { path: groups?.path ?? '', line: Number(groups?.line), text: groups?.text ?? '' };
}

function warningsOf({ units }: Manifest): CompilerMessage[] {
  const lines = [...new Set(units.flatMap(({ diagnostics = [] }) => diagnostics))];
  return lines.flatMap((line) =>
    [...line.matchAll(/^(?<path>.*?)(?::(?<line>\d+))?(?::\d+)?: warning\S*: (?<text>.*)/g)].map(messageOf),
  );
}

/** For each text of which the second build has more warnings than the first, all of those. */
export function newWarnings(old: Manifest, now: Manifest): CompilerMessage[][] {
  const [before, after] = [old, now].map((manifest) => groupBy(warningsOf(manifest), ({ text }) => text));
  return [...after].flatMap(([text, warnings]) =>
    warnings.length > (before.get(text)?.length ?? 0) ? [warnings] : [],
  );
}
