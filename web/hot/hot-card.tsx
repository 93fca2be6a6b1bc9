import type { VNode } from 'preact';
import { leastNotableShare } from '../../src/analysis/hot/notable.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { HotSpots } from '../../src/model/hot-spots.ts';
import { href } from '../route.ts';
import { Card, Share } from '../ui/parts.tsx';
import { SourceLink } from '../ui/places.tsx';
import { capitalized, Prose } from '../ui/text.tsx';
import { describeTotal, SpotName, SpotSummary, SpotVerdict, TimeBar } from './spot-parts.tsx';
import { placeOfSpot, treeOf } from './spots.ts';

const ROWS = 14;

/** The top of the overview: where the time goes, and the part of the tree that has the most of it. */
export function HotCard({ data }: { data: HotSpots }): VNode {
  const tree = treeOf(data.spots);
  const least = leastNotableShare(data.spots);
  const notable = tree.filter(({ spot }) => spot.totalShare >= least);
  const largest = new Set(notable.sort((a, b) => b.spot.totalShare - a.spot.totalShare).slice(0, ROWS));
  // A spot's total has those within it, so with these the outermost rows add up to the whole.
  const others = tree.filter((row) => !largest.has(row) && row.depth === 0);
  const rest = others.reduce((sum, { spot }) => sum + spot.totalShare, 0);
  const aside = (
    <>
      {describeTotal(data)} · <a href={href('hot')}>All {formatCount(tree.length)} spots</a>
    </>
  );
  return (
    <Card title="Where the time goes" aside={aside}>
      <TimeBar {...data} />
      {data.warnings.map((warning) => (
        <p key={warning} class="banner">
          <Prose text={capitalized(warning)} />
        </p>
      ))}
      <ol class="spots">
        {tree
          .filter((row) => largest.has(row))
          .map((row) => (
            <li key={row.number}>
              <Share value={row.spot.totalShare} />
              <a class="plain" href={href('hot', { spot: row.number })}>
                <SpotName {...row} />
              </a>
              <span>{row.spot.file !== null && <SourceLink at={placeOfSpot(row.spot)} short />}</span>
              <span>
                <SpotVerdict {...row} />
              </span>
              <SpotSummary {...row} />
            </li>
          ))}
        {others.length > 0 && (
          <li class="muted">
            <Share value={rest} />
            <a class="plain" href={href('hot', { spot: others[0].number })}>
              in {plural(others.length, 'smaller spot')}
            </a>
          </li>
        )}
      </ol>
    </Card>
  );
}
