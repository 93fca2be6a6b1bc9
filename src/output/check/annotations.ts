import type { Failure } from '../../model/check.ts';
import { withoutHome } from '../private-paths.ts';
import { printable } from '../terminal/style.ts';
import { explanation, FAILURE_TITLES } from './formats.ts';

const escapeData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** A failure as a workflow command of GitHub Actions. `pathOf` gives a file's path in the repository. */
export function annotation(failure: Failure, pathOf: (file: string) => string | null): string {
  const { file, line, column, kind, message } = failure;
  const properties = Object.entries({
    file: file && (pathOf(file) ?? withoutHome(file)),
    line,
    col: column,
    title: `optlens: ${FAILURE_TITLES[kind]}`,
  })
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}=${escapeProperty(String(value))}`);
  return `::error ${properties.join(',')}::${escapeData([message, ...explanation(failure)].map(withoutHome).map(printable).join('\n'))}\n`;
}
