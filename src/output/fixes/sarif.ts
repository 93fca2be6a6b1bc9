import { gainOf } from '../../analysis/findings/fix-words.ts';
import type { ProvenFix } from '../../model/fix.ts';
import type { SarifEntry } from '../sarif.ts';

export function fixEntry(fix: ProvenFix): SarifEntry {
  const { id, title, finding, file, line, editedFile, edits, safety, assumption, share } = fix;
  return {
    rule: { id: `fix/${id}`, summary: title },
    level: 'note',
    message: `${title}: ${gainOf(fix)}. ${assumption ? `It assumes that ${assumption}.` : 'It is safe.'}`,
    at: { file, line, column: null },
    id: `${finding}/${id}`,
    fix: { description: title, file: editedFile, edits },
    properties: { safety, share },
  };
}
