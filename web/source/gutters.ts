import { type Extension, RangeSet, type Text } from '@codemirror/state';
import { GutterMarker, gutter, lineNumberMarkers } from '@codemirror/view';
import { h, render } from 'preact';
import { Share } from '../ui/parts.tsx';

/** What stands beside the editor's lines. */
export interface Margins {
  /** Each line's share of the time. */
  heat: ReadonlyMap<number, number>;
  /** The lines that the assembly beside the editor has code from. */
  withCode: Iterable<number>;
}

class HeatMarker extends GutterMarker {
  constructor(
    private readonly share: number,
    private readonly hottest: number,
  ) {
    super();
  }

  override toDOM(): HTMLElement {
    const element = document.createElement('div');
    render(h(Share, { value: this.share, of: this.hottest }), element);
    return element;
  }
}

const HAS_CODE = new (class extends GutterMarker {
  override elementClass = 'has-code';
})();

export function guttersOf(text: Text, { heat, withCode }: Margins): Extension {
  const hottest = [...heat.values()].reduce((most, share) => Math.max(most, share), 0);
  const heatMarkers = Array.from(heat, ([line, share]) => new HeatMarker(share, hottest).range(text.line(line).from));
  const markers = RangeSet.of(heatMarkers, true);
  return [
    heat.size > 0 ? gutter({ class: 'heat-gutter', markers: () => markers }) : [],
    lineNumberMarkers.of(
      RangeSet.of(
        Array.from(withCode, (line) => HAS_CODE.range(text.line(line).from)),
        true,
      ),
    ),
  ];
}
