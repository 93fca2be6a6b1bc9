import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ListedLoop } from '../../src/model/listing.ts';
import type { FunctionCode } from '../../src/model/report/assembly-section.ts';
import { fileNamed, hasContent } from '../data/scripts.ts';
import { VERDICT_TONES } from '../findings/finding-parts.tsx';
import { go, href, type Params, setParams, useRoute } from '../route.ts';
import { type Column, DataTable } from '../ui/data-table.tsx';
import { Instruction } from '../ui/instruction.tsx';
import { Share, type Tone } from '../ui/parts.tsx';
import { PlaceText } from '../ui/places.tsx';
import { Prose } from '../ui/text.tsx';
import { type Functions, hrefOfFunction, type NamedFunction } from './data.ts';
import { type ListingRow, rowsOf } from './rows.ts';

const ROW_HEIGHT = 20;
const BRACKET_WIDTH = 7;

const toneOf = ({ finding }: ListedLoop): Tone => (finding ? VERDICT_TONES[finding.verdict] : 'neutral');

interface Props {
  functions: Functions;
  shown: NamedFunction;
  code: FunctionCode;
  /** The file that is open beside it. */
  file: string | undefined;
}

/** A function's instructions. Those of the marked source line are tinted, and selecting one marks its line. */
export function Instructions({ functions, shown, code, file }: Props): VNode {
  const { params } = useRoute();
  const { rows, rowOf } = useMemo(() => rowsOf(code), [code]);
  const isLinked = (row: ListingRow): boolean => row.file === file && String(row.line) === params.line;

  function paramsAt(at: number): Params {
    const { file, line, heading } = rows[at];
    const known = file === null ? undefined : fileNamed(file);
    const place = known && hasContent(known) ? { file, line, finding: heading?.finding?.id } : {};
    return { ...params, ...place, asm: shown.key, row: at };
  }

  /** Where a branch or a call leads, if the report has that code. */
  function linkFrom({ instruction }: ListingRow): string | undefined {
    if (instruction in code.targets) return href('source', paramsAt(rowOf[code.targets[instruction]]));
    const namesakes = functions.bySymbol.get(code.callees[instruction]) ?? [];
    const ofBinary = namesakes.filter(({ binary }) => binary === shown.binary);
    const callee = ofBinary.find((each) => each.file === shown.file) ?? ofBinary[0] ?? namesakes[0];
    return callee && hrefOfFunction(callee);
  }

  function textOf(row: ListingRow): VNode {
    const { instruction, heading } = row;
    if (heading) {
      return (
        <span class={`heading ${toneOf(heading)}`}>
          <Prose text={`loop: ${heading.summary}`} />
        </span>
      );
    }
    return <Instruction text={code.texts[instruction]} link={linkFrom(row)} comment={code.comments[instruction]} />;
  }

  const depth = rows.reduce((deepest, { loops }) => Math.max(deepest, loops.length), 0);
  const hottest = Object.values(code.shares).reduce((most, share) => Math.max(most, share), 0);
  const columns: (Column<ListingRow> | false)[] = [
    hottest > 0 && {
      title: 'Share',
      width: '62px',
      right: true,
      cell: ({ instruction, heading }) => (
        <Share
          value={(heading ? heading.share : code.shares[instruction]) || null}
          of={heading ? (shown.share ?? 1) : hottest}
        />
      ),
    },
    {
      title: 'Line',
      width: code.fileNames.some((name) => name !== file) ? '124px' : '58px',
      right: true,
      cell: (row) => (
        <span class="muted">{row.file === file || row.file === null ? row.line : <PlaceText at={row} short />}</span>
      ),
    },
    {
      title: code.addresses ? 'Address' : 'Label',
      width: code.addresses ? `${Math.max(74, 14 + 7.5 * (rows.at(-1)?.label.length ?? 0))}px` : '96px',
      shownFrom: 380,
      right: true,
      cell: ({ label }) => <code class="muted">{label}</code>,
    },
    {
      title: 'Instruction',
      width: 'minmax(160px, 1fr)',
      cell: (row) => (
        <span class="bracketed" title={row.heading?.summary ?? code.texts[row.instruction]}>
          <span style={{ width: `${depth * BRACKET_WIDTH}px` }}>
            {row.loops.map((loop, i) => (
              <i key={i} class={toneOf(loop)} />
            ))}
          </span>
          {textOf(row)}
        </span>
      ),
    },
  ];

  const selected = rows[Number(params.row)] ? Number(params.row) : -1;
  const ofFinding = params.finding ? rows.findIndex(({ heading }) => heading?.finding?.id === params.finding) : -1;
  // A line's instructions can be far apart. Those that take the most time are the ones to see.
  const shareAt = (at: number): number => code.shares[rows[at].instruction] ?? 0;
  const ofLine = rows.reduce(
    (best, row, at) => (isLinked(row) && (best < 0 || shareAt(at) > shareAt(best)) ? at : best),
    -1,
  );
  return (
    <DataTable
      label="Assembly"
      items={rows}
      columns={columns.filter((column) => column !== false)}
      rowHeight={ROW_HEIGHT}
      classOf={(row) => (isLinked(row) ? 'linked' : undefined)}
      selected={selected}
      revealed={ofFinding >= 0 ? ofFinding : ofLine}
      onSelect={(at) => setParams(paramsAt(at), 'replace')}
      onOpen={(row) => {
        const link = row.heading ? undefined : linkFrom(row);
        if (link) go(link);
      }}
    />
  );
}
