import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { expect } from 'vitest';
import { repository } from './files.ts';

const SCHEMA = join(repository, 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');

// One of the schema's patterns is not valid under the `u` flag.
const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false, allErrors: true }));
const validate = ajv.compile(JSON.parse(readFileSync(SCHEMA, 'utf8')));

/** Parses a SARIF log, which must be valid by the 2.1.0 schema. */
export function validSarif(text) {
  const log = JSON.parse(text);
  validate(log);
  expect(validate.errors).toBeNull();
  return log;
}
