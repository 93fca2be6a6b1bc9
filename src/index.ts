// The library: what the commands are made of. It returns data, and never prints.

export * from './api/analyzer.ts';
export * from './api/assembly.ts';
export * from './api/building.ts';
export * from './api/comparing.ts';
export * from './api/exporting.ts';
export * from './api/findings.ts';
export * from './api/fixing.ts';
export * from './api/generics.ts';
export * from './api/hot.ts';
export * from './api/profiling.ts';
export * from './api/reading.ts';
export * from './api/reporting.ts';
export * from './api/throughput.ts';
export * from './api/trying.ts';
