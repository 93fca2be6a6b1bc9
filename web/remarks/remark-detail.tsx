import type { VNode } from 'preact';
import { describeRemark } from '../../src/analysis/describe.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import { href } from '../route.ts';
import { Hotness, SourceLink } from '../ui/parts.tsx';
import { Snippet } from '../ui/snippet.tsx';
import { literal } from './filters.tsx';
import {
  InliningChain,
  KindBadge,
  Message,
  paramsShowing,
  RAW_LAYER,
  type RemarkProps,
  shownPosition,
} from './remark-parts.tsx';

export function RemarkDetail(props: RemarkProps): VNode {
  const { set, row } = props;
  const { pass, name, demangled, hotness, count, args, inlining, function: symbol } = describeRemark(set, row);
  const at = shownPosition(props);
  const named = args.filter(({ key }) => key !== 'String');
  return (
    <>
      <h2>
        <KindBadge pools={set.remarks.pools} type={set.remarks.type(row)} /> {pass}/{name}
      </h2>
      <p class="lead">
        <Message set={set} list={set.remarks.arguments(row)} />
      </p>
      {at && <Snippet at={at} />}
      <dl class="facts">
        <dt>Location</dt>
        <dd>
          <SourceLink at={at ?? {}} params={paramsShowing(props)} />
        </dd>
        <dt>Function</dt>
        <dd>
          <a class="function" href={href('remarks', { function: `^${literal(symbol)}$` })} title="All its remarks">
            {demangled}
          </a>
        </dd>
        {symbol !== demangled && (
          <>
            <dt>Symbol</dt>
            <dd class="function muted">{symbol}</dd>
          </>
        )}
        {hotness !== null && (
          <>
            <dt>Hotness</dt>
            <dd>
              <Hotness value={hotness} /> {formatCount(hotness)}
            </dd>
          </>
        )}
        <dt>Reported</dt>
        <dd>{plural(count, 'time')}</dd>
      </dl>
      {inlining && <h3>Inlined through</h3>}
      <InliningChain {...props} />
      {named.length > 0 && <h3>Arguments</h3>}
      <dl class="facts">
        {named.map((argument) => (
          <>
            <dt>{argument.key}</dt>
            <dd>
              <span class="function">{set.demangle(argument.value)}</span>{' '}
              {argument.file !== null && <SourceLink at={argument} short params={RAW_LAYER} />}
            </dd>
          </>
        ))}
      </dl>
    </>
  );
}
