export type { Answer, SqlValue } from '../output/sqlite/query.ts';
export { CONVERT_FORMATS, type Conversion, type ConvertFormat, type ConvertOptions, convert } from './convert.ts';
export { type QueryOptions, type QueryResult, query, queryBuild } from './query.ts';
