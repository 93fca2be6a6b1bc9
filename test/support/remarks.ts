import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { convert } from '../../src/api/convert.ts';
import { scratch } from './files.ts';

/** Converts in this process, and returns the result with the output's path and bytes. */
export async function converted(inputs, to, options = {}) {
  const path = join(scratch(), 'converted');
  const result = await convert([inputs].flat(), path, { to, ...options });
  return { ...result, path, bytes: readFileSync(path) };
}

export const asYaml = async (inputs, options) => (await converted(inputs, 'yaml', options)).bytes.toString();

/** The path of a new file with this content. */
export const fileWith = (content, name = 'input') => join(scratch({ [name]: content }), name);
