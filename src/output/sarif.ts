import { pathToFileURL } from 'node:url';
import type { Location, Log, Result } from 'sarif';
import { version } from '../../package.json';
import { indexOfColumn } from '../analysis/columns.ts';
import { describeDamage } from '../analysis/damage.ts';
import type { Damage, RecordedPosition } from '../model/remark.ts';
import { jsonDocument } from './json.ts';
import type { LinesOf } from './terminal/diagnostic.ts';

export interface SarifRule {
  id: string;
  summary: string;
  help?: string;
}

export interface SarifEntry {
  rule: SarifRule;
  /** `none` reports something that went well. */
  level: 'error' | 'warning' | 'note' | 'none';
  message: string;
  at: RecordedPosition;
  function?: string;
  /** Lets a viewer follow the result from one commit to the next. */
  id?: string;
  related?: readonly { message: string; at: RecordedPosition }[];
  properties?: Record<string, unknown>;
}

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** In a message, square brackets would make a link. */
const messageOf = (text: string): { text: string } => ({ text: text.replace(/\](?=\(\w)/g, '\\]') });

function artifactOf(file: string): { uri: string; uriBaseId?: string } {
  if (file.startsWith('/')) return { uri: pathToFileURL(file).href.replace(/[[\]^|]/g, encodeURIComponent) };
  const path = file.split(/[\\/]/).map(encodeURIComponent).join('/');
  return /^[a-z]:[\\/]/i.test(file)
    ? { uri: `file:///${path.replace('%3A', ':')}` }
    : { uri: path, uriBaseId: '%SRCROOT%' };
}

function locationOf({ file, line, column }: RecordedPosition, linesOf: LinesOf): Location {
  if (file === null) return {};
  if (!line) return { physicalLocation: { artifactLocation: artifactOf(file) } };
  const source = linesOf(file)?.[line - 1];
  const startColumn = column && source !== undefined ? indexOfColumn(source, column) + 1 : column || undefined;
  return { physicalLocation: { artifactLocation: artifactOf(file), region: { startLine: line, startColumn } } };
}

function resultOf(entry: SarifEntry, ruleIndex: number, linesOf: LinesOf): Result {
  const { rule, level, id, related = [] } = entry;
  const logicalLocations = entry.function ? [{ fullyQualifiedName: entry.function, kind: 'function' }] : undefined;
  return {
    ruleId: rule.id,
    ruleIndex,
    kind: level === 'none' ? 'pass' : 'fail',
    level,
    message: messageOf(entry.message),
    locations: [{ ...locationOf(entry.at, linesOf), logicalLocations }],
    relatedLocations: related.map(({ message, at }, index) => ({
      id: index,
      ...locationOf(at, linesOf),
      message: messageOf(message),
    })),
    partialFingerprints: id ? { 'optlens/v1': id } : undefined,
    properties: entry.properties,
  };
}

/** A SARIF 2.1.0 log. Its columns count UTF-16 units, for which `linesOf` gives the source. */
export function sarifLog(entries: readonly SarifEntry[], linesOf: LinesOf, skipped: readonly Damage[] = []): string {
  const rules = [...new Map(entries.map(({ rule }) => [rule.id, rule])).values()];
  const ruleIndexes = new Map(rules.map(({ id }, index) => [id, index]));
  const descriptors = rules.map(({ id, summary, help = summary }) => ({
    id,
    shortDescription: { text: summary },
    help: { text: help },
    properties: { tags: ['performance'] },
  }));
  const toolExecutionNotifications = skipped.map((damage) => ({
    level: 'warning' as const,
    message: messageOf(`skipped ${describeDamage(damage)}`),
  }));
  const log: Log = {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'optlens', version, rules: descriptors } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        columnKind: 'utf16CodeUnits',
        results: entries.map((entry) => resultOf(entry, ruleIndexes.get(entry.rule.id) ?? -1, linesOf)),
      },
    ],
  };
  return jsonDocument(log);
}
