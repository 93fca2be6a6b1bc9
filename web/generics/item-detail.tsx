import type { VNode } from 'preact';
import { costInWords, fixesFor } from '../../src/analysis/generics/fixes.ts';
import { WHY_NO_BYTES } from '../../src/analysis/generics/measures.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { Demangle } from '../../src/model/build.ts';
import type { ReportedItem } from '../../src/model/report/generics-section.ts';
import { loadDemangler } from '../data/names.ts';
import { FixList } from '../findings/finding-parts.tsx';
import { FullName } from '../ui/function-name.tsx';
import { Load } from '../ui/loading.tsx';
import { Facts } from '../ui/parts.tsx';
import { SourceLink } from '../ui/places.tsx';
import { Snippet } from '../ui/snippet.tsx';

function Instances({ item, demangle }: { item: ReportedItem; demangle: Demangle }): VNode {
  const unlisted = item.instanceCount - item.instances.length;
  return (
    <ol class="instances" aria-label="Instances">
      {item.instances.map(({ symbol, name, crate, copies, instructions, irLines, bytes }) => (
        <li key={symbol}>
          <FullName name={name ?? demangle(symbol)} />
          <div class="muted">
            {[
              instructions !== null && (instructions > 0 ? plural(instructions, 'instruction') : 'inlined or merged'),
              bytes && plural(bytes, 'byte'),
              irLines !== null && plural(irLines, 'IR line'),
              copies > 1 && `in ${copies} units`,
              item.instantiatedIn.length > 1 && crate && `in ${crate}`,
            ]
              .filter(Boolean)
              .join(' · ')}
          </div>
        </li>
      ))}
      {unlisted > 0 && (
        <li class="muted">
          and {formatCount(unlisted)} smaller, which <code>optlens mono --instances</code> lists
        </li>
      )}
    </ol>
  );
}

export function ItemDetail({ item }: { item: ReportedItem }): VNode {
  const { file, line, estimate, totalEstimate, irLines, repeats, bytes } = item;
  const fixes = fixesFor(item);
  const facts = {
    Location: file && <SourceLink at={{ file, line }} />,
    Crate: item.crate,
    'Instantiated in': item.instantiatedIn.join(', '),
    Repeats: repeats > 0 && `${plural(repeats, 'copy', 'copies')} of an instance that another unit has, too`,
    Bytes: bytes !== null && (bytes > 0 ? formatCount(bytes) : `none: ${WHY_NO_BYTES}`),
    'IR lines': irLines !== null && formatCount(irLines),
    Estimate: estimate !== null && `${formatCount(estimate)} each, ${formatCount(totalEstimate ?? 0)} in all`,
  };
  return (
    <>
      <h2>
        <FullName name={item.name} />
      </h2>
      <p>{costInWords(item)}</p>
      <Snippet at={{ file, line, column: null }} before={0} after={4} />
      <Facts of={facts} />
      {fixes.length > 0 && (
        <dl class="facts explanation">
          <FixList advice={fixes} />
        </dl>
      )}
      {item.instances.length > 0 && (
        <>
          <h3>{plural(item.instanceCount, 'instance')}</h3>
          <Load load={() => loadDemangler()} keys={[]}>
            {(demangle) => <Instances item={item} demangle={demangle} />}
          </Load>
        </>
      )}
    </>
  );
}
