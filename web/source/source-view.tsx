import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import { loadFindingsIn } from '../data/findings.ts';
import { loadRemarksIn } from '../data/remarks.ts';
import { fileNamed, index } from '../data/scripts.ts';
import { loadLines } from '../data/sources.ts';
import { loadAnnotations } from '../extensions.tsx';
import { TopicToggles } from '../findings/finding-parts.tsx';
import { filterRemarks, TypeFilters } from '../remarks/filters.tsx';
import { type Route, setParams, useRoute } from '../route.ts';
import { OneOf, Switch } from '../ui/controls.tsx';
import { useAsync, useKeys } from '../ui/hooks.ts';
import { Empty, Load, Toolbar } from '../ui/parts.tsx';
import { FileName } from '../ui/places.tsx';
import { FileList, listedFiles } from './file-list.tsx';
import { findingLayer } from './finding-layer.tsx';
import type { Layer } from './notes.tsx';
import { remarkLayer } from './remark-layer.tsx';
import { SourcePane } from './source-pane.tsx';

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
  return ({ kind, pass, name, bookkeeping }) => remarkLayer(set, filterRemarks(set, { kind, pass, name, bookkeeping }));
}

async function loadFindingLayer(file: ReportFile): Promise<LayerMaker> {
  return findingLayer.bind(null, await loadFindingsIn(file));
}

const hasFindings = index.findings.total > 0;

function FileView({ file, isRaw }: { file: ReportFile; isRaw: boolean }): VNode {
  const { file: _, files: __, line: ___, ...params } = useRoute().params;
  useKeys({ r: () => hasFindings && setParams({ layer: isRaw ? null : 'remarks' }) });
  const { value: layerFor, error } = useAsync(() => (isRaw ? loadRemarkLayer : loadFindingLayer)(file), [file, isRaw]);
  const layer = useMemo(
    () => layerFor?.(params) ?? (error ? new Map() : null),
    [layerFor, error, JSON.stringify(params)],
  );
  return (
    <section class="file-view" aria-busy={layer === null}>
      <Toolbar>
        <h1>
          <FileName name={file.name} />
        </h1>
        {isRaw ? (
          <TypeFilters />
        ) : (
          <>
            <TopicToggles />
            <Switch param="all" title="Also show inlined calls, and misses that nobody can act on">
              all
            </Switch>
          </>
        )}
        {hasFindings && (
          <OneOf
            param="layer"
            values={['findings', 'remarks']}
            chosen={isRaw ? 'remarks' : 'findings'}
            label={String}
          />
        )}
      </Toolbar>
      {error && (
        <p class="banner" role="alert">
          {error.message}
        </p>
      )}
      {!file.bytes && <p class="banner quiet">{whyNoText(file)}</p>}
      <Load load={() => Promise.all([loadLines(file.name), loadAnnotations(file.name)])} keys={[file]}>
        {([lines, annotations]) => <SourcePane file={file} lines={lines} layer={layer} annotations={annotations} />}
      </Load>
    </section>
  );
}

export function SourceView(): VNode {
  const { file: name, layer } = useRoute().params;
  const isRaw = layer === 'remarks' || !hasFindings;
  const file: ReportFile | undefined = name === undefined ? listedFiles[0] : fileNamed(name);
  return (
    <div class="split">
      {listedFiles.length > 1 || file !== listedFiles[0] ? <FileList isRaw={isRaw} current={file} /> : null}
      {file ? (
        <FileView isRaw={isRaw} key={file.name} file={file} />
      ) : (
        <Empty>
          {name === undefined
            ? 'No remark has a location. Compile with -g or -gline-tables-only.'
            : `This report has no file called “${name}”.`}
        </Empty>
      )}
    </div>
  );
}
