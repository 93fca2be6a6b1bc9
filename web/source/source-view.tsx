import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import { loadAnnotations } from '../annotations.ts';
import { AssemblyPane, closeAssembly, useChosenFunction } from '../assembly/assembly-pane.tsx';
import { ANY_FUNCTION, hasAssembly } from '../assembly/data.ts';
import { loadFindingsIn } from '../data/finding-shards.ts';
import { loadRemarksIn } from '../data/remarks.ts';
import { fileNamed, index } from '../data/scripts.ts';
import { loadLines } from '../data/sources.ts';
import { loadHeat } from '../hot/data.ts';
import { sumOf } from '../overview/charts.tsx';
import { TYPE_FILTERS } from '../remarks/filters.tsx';
import { currentRoute, type Route, setParams, useRoute } from '../route.ts';
import { OneOf, Toggle } from '../ui/controls.tsx';
import { useKeys } from '../ui/hooks.ts';
import { Load, useAsync } from '../ui/loading.tsx';
import { Empty, Toolbar } from '../ui/parts.tsx';
import { FileName } from '../ui/places.tsx';
import { FileList, listedFiles } from './file-list.tsx';
import { findingLayer } from './finding-layer.tsx';
import type { Layer } from './notes.tsx';
import { remarkLayer } from './remark-layer.tsx';
import { lineOfReader, SourcePane } from './source-pane.tsx';

function whyNoText({ text, owner }: ReportFile): string {
  if (text === 'missing')
    return 'This file was not found when the report was written; --source-dir says where sources are.';
  if (owner === 'toolchain' || owner === 'dependency')
    return `This file belongs to a ${owner}; --external puts its text in the report.`;
  return 'The text of this file is left out: it lies outside the source folders or the --file filter, or is not source code.';
}

type LayerMaker = (params: Route['params']) => Layer;

async function loadRemarkLayer(file: ReportFile): Promise<LayerMaker> {
  const set = await loadRemarksIn(file);
  return (params) => remarkLayer(set, params, sumOf(file.counts));
}

async function loadFindingLayer(file: ReportFile): Promise<LayerMaker> {
  return findingLayer.bind(null, await loadFindingsIn(file));
}

const hasFindings = index.findings.total > 0;

const LAYER_PARAMS = [...TYPE_FILTERS, 'topic', 'contains', 'all', 'finding'];
const NO_LAYER: Layer = { notes: new Map(), summary: 'Its notes could not be loaded', filters: null };

function toggleAssembly(file: ReportFile): void {
  if (currentRoute().params.asm) closeAssembly();
  else setParams({ file: file.name, line: lineOfReader(file), asm: ANY_FUNCTION });
}

interface FileProps {
  file: ReportFile;
  isRaw: boolean;
  withCode: ReadonlySet<number> | undefined;
}

function FileView({ file, isRaw, withCode }: FileProps): VNode {
  const { params } = useRoute();
  useKeys({ r: () => hasFindings && setParams({ layer: isRaw ? null : 'remarks' }) });
  const { value: layerFor, error } = useAsync(() => (isRaw ? loadRemarkLayer : loadFindingLayer)(file), [file, isRaw]);
  const loaded = useMemo(
    () => layerFor?.(params) ?? (error && NO_LAYER),
    [layerFor, error, ...LAYER_PARAMS.map((name) => params[name])],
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
      <Load
        load={() => Promise.all([loadLines(file.name), loadAnnotations(file.name), loadHeat(file.name)])}
        keys={[file]}
      >
        {([lines, annotations, heat]) =>
          layer && (
            <SourcePane
              file={file}
              lines={lines}
              layer={layer}
              isStale={!loaded}
              annotations={annotations}
              heat={heat}
              withCode={withCode}
            />
          )
        }
      </Load>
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
