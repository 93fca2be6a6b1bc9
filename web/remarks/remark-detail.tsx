import type { VNode } from 'preact';
import { describeRemark } from '../../src/analysis/describe.ts';
import { plural } from '../../src/analysis/words.ts';
import { FullName } from '../ui/function-name.tsx';
import { Facts, Hotness } from '../ui/parts.tsx';
import { SourceLink } from '../ui/places.tsx';
import { Snippet } from '../ui/snippet.tsx';
import { remarksOfFunction } from './filters.tsx';
import { InliningChain, inRawLayer, KindBadge, Message, placeOfRemark, type RemarkProps } from './remark-parts.tsx';

export function RemarkDetail(props: RemarkProps): VNode {
  const { set, row } = props;
  const { pass, name, demangled, hotness, count, args, inlining, function: symbol } = describeRemark(set, row);
  const at = placeOfRemark(props);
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
      <Facts
        of={{
          Location: <SourceLink at={at} />,
          Function: (
            <a href={remarksOfFunction(symbol, { bookkeeping: at?.params?.bookkeeping })} title="All its remarks">
              <FullName name={demangled} />
            </a>
          ),
          Symbol: symbol !== demangled && <FullName name={symbol} />,
          Hotness: hotness !== null && <Hotness value={hotness} isExact />,
          Reported: plural(count, 'time'),
        }}
      />
      {inlining && <h3>Inlined through</h3>}
      <InliningChain {...props} />
      {named.length > 0 && <h3>Arguments</h3>}
      <dl class="facts">
        {named.map((argument) => (
          <>
            <dt>{argument.key}</dt>
            <dd>
              <FullName name={set.demangle(argument.value)} />{' '}
              {argument.file !== null && <SourceLink at={inRawLayer(argument)} short />}
            </dd>
          </>
        ))}
      </dl>
    </>
  );
}
