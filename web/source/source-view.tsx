import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import { loadAnnotations } from '../annotations.ts';
import { AssemblyPane, closeAssembly, useChosenFunction } from '../assembly/assembly-pane.tsx';
import { ANY_FUNCTION, hasAssembly } from '../assembly/data.ts';
import { loadFindingsIn } from '../data/finding-shards.ts';
import { loadRemarksIn } from '../data/remarks.ts';
import { fileNamed, index } from '../data/scripts.ts';
import { type LineRange, linesNear, loadLines, loadSparseLines } from '../data/sources.ts';
import { loadHeat } from '../hot/data.ts';
import { sumOf } from '../overview/charts.tsx';
import { TYPE_FILTERS } from '../remarks/filters.tsx';
import { currentRoute, isOn, type Route, setParams, useRoute } from '../route.ts';
import { OneOf, Toggle } from '../ui/controls.tsx';
import { useKeys } from '../ui/hooks.ts';
import { type Loader, Pending, useAsync } from '../ui/loading.tsx';
import { Empty, Toolbar } from '../ui/parts.tsx';
import { FileName } from '../ui/places.tsx';
import { notePlace } from '../visits.ts';
import { FileList, listedFiles } from './file-list.tsx';
import { findingLayer } from './finding-layer.tsx';
import type { Layer } from './notes.tsx';
import { remarkLayer } from './remark-layer.tsx';
import { lineOfReader, SourcePane, type SourceText } from './source-pane.tsx';

function whyNoText({ text, owner }: ReportFile): string {
  if (text === 'missing')
    return 'This file was not found when the report was written; --source-dir says where sources are.';
  if (owner === 'toolchain' || owner === 'dependency')
    return `This file belongs to a ${owner}; --external puts its text in the report.`;
  return 'The text of this file is left out: it lies outside the source folders or the --file filter, or is not source code.';
}

/** It may leave out the notes that are not `near`. */
type LayerMaker = (params: Route['params'], near: LineRange | null) => Layer;

async function loadRemarkLayer(file: ReportFile): Promise<LayerMaker> {
  const set = await loadRemarksIn(file);
  return (params, near) => remarkLayer(set, params, sumOf(file.counts), near);
}

async function loadFindingLayer(file: ReportFile, isAll: boolean): Promise<LayerMaker> {
  return findingLayer.bind(null, await loadFindingsIn(file, isAll));
}

const hasFindings = index.findings.total > 0;

const LAYER_PARAMS = [...TYPE_FILTERS, 'topic', 'contains', 'all', 'finding'];
const NO_LAYER: Layer = { notes: new Map(), summary: 'Its notes could not be loaded', filters: null };

function toggleAssembly(file: ReportFile): void {
  if (currentRoute().params.asm) closeAssembly();
  else setParams({ file: file.name, line: lineOfReader(file), asm: ANY_FUNCTION });
}

/** Of a long file, the lines around the reader's come first, and the rest once those show with their notes. */
const textLoader =
  (file: ReportFile, near: LineRange | null, loadingLayer: Promise<unknown>): Loader<SourceText> =>
  async (show) => {
    const [sparse, annotations, heat] = await Promise.all([
      near && loadSparseLines(file, near),
      loadAnnotations(file.name),
      loadHeat(file.name),
    ]);
    if (sparse)
      await Promise.allSettled([loadingLayer]).then(() => show({ lines: sparse, annotations, heat, isPartial: true }));
    const lines = file.bytes && (await loadLines(file.name));
    // A new editor takes over, where the reader is by now.
    notePlace();
    return { lines, annotations, heat, isPartial: false };
  };

interface FileProps {
  file: ReportFile;
  isRaw: boolean;
  withCode: ReadonlySet<number> | undefined;
}

function FileView({ file, isRaw, withCode }: FileProps): VNode {
  const { params } = useRoute();
  useKeys({ r: () => hasFindings && setParams({ layer: isRaw ? null : 'remarks' }) });
  const needsAll = useRef(false);
  needsAll.current ||= isOn(params.all) || params.finding !== undefined;
  const loadingLayer = useMemo(
    () => (isRaw ? loadRemarkLayer(file) : loadFindingLayer(file, needsAll.current)),
    [file, isRaw, !isRaw && needsAll.current],
  );
  // The layer goes in where the reader is by then.
  const { value: layerFor, error } = useAsync(() => loadingLayer.finally(notePlace), [loadingLayer]);
  const near = useMemo(() => linesNear(file, lineOfReader(file) ?? Number.parseInt(params.line ?? '', 10)), [file]);
  const text = useAsync(textLoader(file, near, loadingLayer), [file]);
  const noted = text.value?.isPartial === false ? null : near;
  const loaded = useMemo(
    () => layerFor?.(params, noted) ?? (error && NO_LAYER),
    [layerFor, error, noted, ...LAYER_PARAMS.map((name) => params[name])],
  );
  // The last layer stays until the next has loaded, so that the code moves only once.
  const last = useRef(loaded);
  last.current = loaded ?? last.current;
  const layer = last.current;
  return (
    <section class="file-view">
      <Toolbar>
        <h2>
          <FileName name={file.name} />
        </h2>
        <div class="filters">{layer?.filters}</div>
        {hasFindings && (
          <OneOf
            param="layer"
            values={['findings', 'remarks']}
            chosen={isRaw ? 'remarks' : 'findings'}
            label={String}
          />
        )}
        {hasAssembly && (
          <Toggle isOn={Boolean(params.asm)} title="Beside the source (a)" onToggle={() => toggleAssembly(file)}>
            Assembly
          </Toggle>
        )}
      </Toolbar>
      {!file.bytes && <p class="banner quiet">{whyNoText(file)}</p>}
      {text.value ? (
        layer && <SourcePane {...text.value} file={file} layer={layer} isStale={!loaded} withCode={withCode} />
      ) : (
        <Pending {...text} />
      )}
    </section>
  );
}

export function SourceView(): VNode {
  const { file: name, layer, asm } = useRoute().params;
  const isRaw = layer === 'remarks' || !hasFindings;
  const isBeside = hasAssembly && Boolean(asm);
  const file: ReportFile | undefined = name === undefined ? listedFiles[0] : fileNamed(name);
  const chosen = useChosenFunction(file?.name, isBeside);
  useKeys({ a: () => hasAssembly && file && toggleAssembly(file) });
  const hasList = !isBeside && (listedFiles.length > 1 || file !== listedFiles[0]);
  return (
    <div class="split">
      {hasList && <FileList isRaw={isRaw} current={file} />}
      {file ? (
        <FileView isRaw={isRaw} key={file.name} file={file} withCode={chosen?.lines} />
      ) : (
        <Empty>
          {name === undefined
            ? 'No remark has a location. Compile with -g or -gline-tables-only.'
            : `This report has no file called “${name}”.`}
        </Empty>
      )}
      {isBeside && (
        <aside class="assembly" aria-label="Machine code">
          {chosen && <AssemblyPane {...chosen} file={file?.name} />}
        </aside>
      )}
    </div>
  );
}
