import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import { loadRemarksIn } from '../data/remarks.ts';
import { fileNamed } from '../data/scripts.ts';
import { loadLines } from '../data/sources.ts';
import { loadAnnotations } from '../extensions.ts';
import { filterRemarks, TypeFilters } from '../remarks/filters.tsx';
import { useRoute } from '../route.ts';
import { useAsync } from '../ui/hooks.ts';
import { Empty, Load, Toolbar } from '../ui/parts.tsx';
import { FileList, listedFiles } from './file-list.tsx';
import { remarkLayer } from './remark-layer.tsx';
import { SourcePane } from './source-pane.tsx';

function whyNoText({ text, owner }: ReportFile): string {
  if (text === 'missing')
    return 'This file was not found when the report was written; --source-dir says where sources are.';
  if (owner === 'toolchain' || owner === 'dependency')
    return `This file belongs to a ${owner}; --external puts its text in the report.`;
  return 'The text of this file is left out: it lies outside the source folders or the --file filter, or is not source code.';
}

function FileView({ file }: { file: ReportFile }): VNode {
  const { kind, pass, name, bookkeeping } = useRoute().params;
  const remarks = useAsync(() => loadRemarksIn(file), [file]);
  const layer = useMemo(
    () =>
      remarks.value
        ? remarkLayer(remarks.value, filterRemarks(remarks.value, { kind, pass, name, bookkeeping }))
        : null,
    [remarks.value, kind, pass, name, bookkeeping],
  );
  return (
    <section class="file-view">
      <Toolbar>
        <h1 title={file.name}>{file.name}</h1>
        <TypeFilters />
      </Toolbar>
      {remarks.error && <p class="banner">{remarks.error.message}</p>}
      {!file.bytes && <p class="banner quiet">{whyNoText(file)}</p>}
      <Load load={() => Promise.all([loadLines(file.name), loadAnnotations(file.name)])} keys={[file]}>
        {([lines, annotations]) => <SourcePane file={file} lines={lines} layer={layer} annotations={annotations} />}
      </Load>
    </section>
  );
}

export function SourceView(): VNode {
  const name = useRoute().params.file;
  const file: ReportFile | undefined = name === undefined ? listedFiles[0] : fileNamed(name);
  return (
    <div class="split">
      {listedFiles.length > 1 || file !== listedFiles[0] ? <FileList current={file} /> : null}
      {file ? (
        <FileView key={file.name} file={file} />
      ) : (
        <Empty>
          {name === undefined
            ? 'No remark has a location. Compile with -g or -gline-tables-only.'
            : `This report has no file ${name}.`}
        </Empty>
      )}
    </div>
  );
}
