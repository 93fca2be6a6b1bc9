import { spawnSync } from 'node:child_process';
import type { RemarkSet } from '../../model/build.ts';
import type { Ids, Row, StringId } from '../../model/ids.ts';
import { UserError } from '../../model/user-error.ts';

/** Each function that `rows` name, with what the user's `command` makes of it. It takes and gives a name a line. */
export function namesFrom(command: string, { remarks }: RemarkSet, rows: Ids<Row>): [string, string][] {
  const { pools } = remarks;
  const ids = new Set<StringId>();
  for (const row of rows) {
    ids.add(remarks.function(row));
    for (const argument of pools.argumentsIn(remarks.arguments(row))) {
      if (/Calle[er]$/.test(pools.text(pools.argumentKey(argument)))) ids.add(pools.argumentValue(argument));
    }
  }
  const symbols = [...ids].map((id) => pools.text(id)).filter((symbol) => /^[^\r\n]+$/.test(symbol));
  const input = symbols.map((symbol) => `${symbol}\n`).join('');
  const { status, stdout, stderr } = spawnSync(command, { shell: true, input, encoding: 'utf8', maxBuffer: Infinity });
  const names = stdout.split(/\r?\n/).slice(0, -1);
  if (status !== 0 || names.length !== symbols.length) {
    const cause = stderr.trim().split('\n')[0] || 'it did not print one line for each name';
    throw new UserError(`--demangler \`${command}\` failed: ${cause}. Without the flag, optlens demangles by itself.`);
  }
  return symbols.map((symbol, i) => [symbol, names[i]]);
}
