import type { Build } from '../../model/build.ts';
import { PoolSubset } from '../../model/report/pool-subset.ts';
import { mayHoldSecrets } from '../../model/secret-values.ts';

/** An empty subset of a build's pools, for one part of a report. It hides the values that may be secret. */
export const publishedPools = ({ remarks, captures }: Build): PoolSubset =>
  new PoolSubset(remarks.pools, mayHoldSecrets(captures));
