import type { VNode } from 'preact';
import { positionOf } from '../../src/analysis/describe.ts';
import { ownershipOf } from '../../src/analysis/ownership.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import { type ArgumentListId, NO_ARGUMENTS, type Row, type TypeId } from '../../src/model/ids.ts';
import type { Pools } from '../../src/model/pools.ts';
import { BOOKKEEPING_PASSES } from '../../src/model/report/report-index.ts';
import { FunctionName } from '../ui/function-name.tsx';
import { Badge } from '../ui/parts.tsx';
import { type Place, SourceLink } from '../ui/places.tsx';
import { clipped } from '../ui/text.tsx';
import { KIND_LABELS, toneOfKind } from './kinds.ts';

export interface RemarkProps {
  set: RemarkSet;
  row: Row;
}

/** Links from raw remarks lead to raw remarks. */
export const inRawLayer = (at: Place | null): Place | null => at && { ...at, params: { layer: 'remarks' } };

/** Where the source view shows this remark. */
export function placeOfRemark({ set, row }: RemarkProps): Place | null {
  const { pools } = set.remarks;
  const at = positionOf(set, ownershipOf(set).userLocation(row));
  const isBookkeeping = BOOKKEEPING_PASSES.includes(pools.text(pools.passOf(set.remarks.type(row))));
  return at && { ...at, params: { layer: 'remarks', bookkeeping: isBookkeeping ? 1 : null }, isNoted: true };
}

export const functionName = ({ set: { remarks, demangle }, row }: RemarkProps): string =>
  demangle(remarks.pools.text(remarks.function(row)));

export function KindBadge({ pools, type, label }: { pools: Pools; type: TypeId; label?: string }): VNode {
  const kind = pools.kindOf(type);
  const change = pools.changeOf(type);
  return (
    <>
      {change && (
        <span class="change" title={change}>
          {change === 'added' ? '+' : '−'}
        </span>
      )}
      <Badge
        tone={toneOfKind(kind)}
        title={`${kind}: ${pools.text(pools.passOf(type))}/${pools.text(pools.nameOf(type))}`}
      >
        {label || KIND_LABELS[kind]}
      </Badge>
    </>
  );
}

/**
 * The compiler's message with demangled names. Each argument that has a location links to it.
 * `isBrief` drops the inliner's list of call sites, which can be longer than all the rest.
 */
export function Message({ set, list, isBrief }: { set: RemarkSet; list: ArgumentListId; isBrief?: boolean }): VNode {
  const { pools } = set.remarks;
  const all = Array.from(pools.argumentsIn(list), (id) => ({
    argument: id,
    value: pools.text(pools.argumentValue(id)),
  }));
  const end = isBrief ? all.findIndex(({ value }) => value === ' at callsite ') : -1;
  return (
    <span class="message">
      {(end < 0 ? all : all.slice(0, end)).map(({ argument, value }) => {
        const name = set.demangle(value);
        const text = name === value ? clipped(value) : <FunctionName name={name} />;
        const at = positionOf(set, pools.argumentLocation(argument));
        return at ? <SourceLink at={inRawLayer(at)}>{text}</SourceLink> : text;
      })}
    </span>
  );
}

/** The calls that lead to a remark's own location, outermost first. */
export function InliningChain({ set, row }: RemarkProps): VNode | null {
  const { remarks, demangle } = set;
  const { pools } = remarks;
  if (remarks.inlining(row) === NO_ARGUMENTS) return null;
  const possible = ownershipOf(set).possibleUserLocations(row);
  if (possible.length > 0) {
    return (
      <p class="muted">
        Inlined at one of{' '}
        {possible.map((location, i) => [
          i > 0 && ', ',
          <SourceLink key={location} at={inRawLayer(positionOf(set, location))} short />,
        ])}
      </p>
    );
  }
  const steps = Array.from(pools.argumentsIn(remarks.inlining(row)), (call) => ({
    name: demangle(pools.text(pools.argumentValue(call))),
    location: pools.argumentLocation(call),
  })).reverse();
  return (
    <ol class="chain" aria-label="Inlining chain">
      {[...steps, { name: '', location: remarks.location(row) }].map(({ name, location }, i) => (
        <li key={i}>
          <SourceLink at={inRawLayer(positionOf(set, location))} short /> {name && <FunctionName name={name} />}
        </li>
      ))}
    </ol>
  );
}
