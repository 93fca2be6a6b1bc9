/** A crate that cargo compiled, or found to be fresh. */
export interface Artifact {
  target: { name: string; kind: string[] };
  package_id: string;
  manifest_path: string;
  filenames: string[];
}

/** A run of a build script, made just now or not. */
export interface ScriptRun {
  package_id: string;
  out_dir: string;
}

export interface Messages {
  artifacts: Artifact[];
  scriptRuns: ScriptRun[];
}

/** Reads what `--message-format=json` prints. Procedural macros can print to the same stream. */
export function parseMessages(text: string): Messages {
  const lines = text.split('\n');
  const ofReason = <Message>(reason: string): Message[] =>
    lines.filter((line) => line.startsWith(`{"reason":"${reason}"`)).map((line) => JSON.parse(line));
  return { artifacts: ofReason('compiler-artifact'), scriptRuns: ofReason('build-script-executed') };
}
