import { memo } from '../../src/model/memo.ts';
import { DATA_CALLBACK, type ReportFile, type ReportIndex } from '../../src/model/report/report-index.ts';

declare global {
  interface Uint8ArrayConstructor {
    fromBase64(text: string): Uint8Array<ArrayBuffer>;
  }
}

export const index: ReportIndex = JSON.parse(document.getElementById('index')?.textContent ?? '');

/** Even without a profile, GCC gives code that cannot be reached a hotness of 0. */
export const hasProfile = index.maxHotness > 0;

const filesByName = new Map(index.files.map((file) => [file.name, file]));
export const fileNamed = (name: string): ReportFile | undefined => filesByName.get(name);

/** Whether the source view has anything to show of a file. Others are only named, as the home of a callee. */
export const hasContent = ({ rows, findings, bytes }: ReportFile): boolean =>
  Boolean(rows ?? bytes) || Object.values(findings).some(Boolean);

/** How many of a file's findings rank. */
export const rankingIn = ({ findings: { findings: slice } }: ReportFile): number =>
  slice ? slice.end - slice.start : 0;

const delivered = new Map<string, string>();
Object.assign(window, { [DATA_CALLBACK]: (name: string, base64: string) => delivered.set(name, base64) });

/** A page on disk may not fetch its neighbours, but it may run them as scripts. */
function runScript(name: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const script = document.createElement('script');
    script.src = index.scripts[name];
    script.onload = script.onerror = () => {
      const base64 = delivered.get(name);
      delivered.delete(name);
      script.remove();
      if (base64 !== undefined) resolve(base64);
      else
        reject(
          new Error(
            `Cannot load ${index.scripts[name]}. If the report was written again, reload this page. If it was copied, copy its whole folder.`,
          ),
        );
    };
    document.head.append(script);
  });
}

/** The content of a data script. */
export async function loadBytes(name: string): Promise<Uint8Array<ArrayBuffer>> {
  const { body } = new Response(Uint8Array.fromBase64(await runScript(name)));
  return new Uint8Array(await new Response(body?.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer());
}

export const loadJson = memo(
  async (name: string): Promise<unknown> => JSON.parse(new TextDecoder().decode(await loadBytes(name))),
);
