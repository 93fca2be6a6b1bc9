import { memo } from '../../model/memo.ts';
import { sourceAt } from '../describe.ts';
import type { Side } from './side.ts';
import type { Site } from './site.ts';

/**
 * GCC and LLVM record different things. Makes a test of whether a site of `own` that has no partner in `other` is
 * merely not recorded by the other compiler, rather than gone from the source.
 */
export function unrecordedTest(own: Side, other: Side): (site: Site) => boolean {
  const { pools } = own.set.remarks;
  const fingerprints = memo((): Set<string> => {
    const sources = [...other.set.sources.values()].filter(
      ({ name, owner }) => owner === 'user' && other.hasCode(name),
    );
    return new Set(
      sources.flatMap((source) => other.set.sourceIndex(source)?.functions.map((each) => each.fingerprint) ?? []),
    );
  });
  return ({ index, topic, verdict, file }) => {
    if (topic !== 'loop' && topic !== 'call') return true;
    if (!own.hasCode(file)) return topic === 'call' || !verdict.endsWith('vectorized');
    const { location, definition } = own.records[index];
    const at = sourceAt(own.set, location)?.name === file ? location : definition;
    const source = sourceAt(own.set, at);
    const written = source && own.set.sourceIndex(source)?.functionAt(pools.lineAt(at), pools.columnAt(at));
    return !written || fingerprints(null).has(written.fingerprint);
  };
}
