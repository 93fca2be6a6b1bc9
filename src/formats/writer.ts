import type { RemarkSink } from './sink.ts';

/** Takes a writer's bytes. Their memory is reused once it returns. */
export type Emit = (bytes: Uint8Array) => void;

/** What a format cannot hold. A writer reports it once for each distinct text, or each remark, that loses it. */
export type Loss = 'invalid-utf8' | 'final-newline' | 'nul' | 'inlining' | 'change';

export const BATCH_BYTES = 1 << 18;

/** Writes remarks as they arrive. */
export interface RemarkWriter extends Pick<RemarkSink, 'add'> {
  /** Emits what is still held back. */
  flush(): void;
}
