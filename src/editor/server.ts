import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type FSWatcher, watch } from 'chokidar';
import {
  type ClientCapabilities,
  type Connection,
  type InitializeParams,
  type InitializeResult,
  MessageType,
  ShowMessageNotification,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { version } from '../../package.json';
import { plural } from '../analysis/words.ts';
import { TRIED_FIXES_NAME } from '../model/fix.ts';
import { MANIFEST_NAME } from '../model/manifest.ts';
import { PROFILE_NAME } from '../model/samples.ts';
import { realFile } from '../system/paths.ts';
import { ToolError } from '../system/process.ts';
import { assemblyAt } from './assembly-view.ts';
import { codeActionsAt, PROVE_COMMAND } from './code-actions.ts';
import type { CompiledFile } from './compiled-file.ts';
import { diagnosticsOf } from './diagnostics.ts';
import { inlayHints } from './hints.ts';
import { hoverAt } from './hover.ts';
import { OpenFile } from './open-file.ts';
import { EditedProject } from './project.ts';

/** A command in a terminal writes several files of the capture in a row. */
const RELOAD_DELAY_MS = 300;

const pathOf = (uri: string): string | null => (uri.startsWith('file:') ? realFile(fileURLToPath(uri)) : null);

/** The language server: it turns requests into questions to the project, and has no analysis of its own. */
export class Server {
  private readonly documents = new TextDocuments(TextDocument);
  private readonly views = new Map<string, OpenFile>();
  private readonly simulated = new WeakSet<CompiledFile>();
  private project!: EditedProject;
  private client: ClientCapabilities = {};
  private watcher: FSWatcher | null = null;
  private jobs = 0;
  private writers = 0;
  /** When the last read of the capture began, and when the last write ended. */
  private readAt = 0;
  private wroteAt = 0;

  constructor(private readonly connection: Connection) {
    const { documents } = this;
    const inView =
      <Result>(answer: (file: OpenFile) => Result) =>
      (uri: string): Result | null => {
        const file = this.viewOf(uri);
        return file && answer(file);
      };
    connection.onInitialize((params) => this.initialize(params));
    connection.onInitialized(() => void this.start());
    connection.onShutdown(async () => void (await Promise.all([this.project.close(), this.watcher?.close()])));
    connection.languages.inlayHint.on(({ textDocument, range }) =>
      inView((file) => inlayHints(file, range))(textDocument.uri),
    );
    connection.onHover(({ textDocument, position }) => inView((file) => hoverAt(file, position))(textDocument.uri));
    connection.onCodeAction(({ textDocument: { uri }, range }) =>
      inView((file) =>
        codeActionsAt(file, range.start, OpenFile.lineEndOf(documents.get(uri) as TextDocument), (path) =>
          this.viewAt(path),
        ),
      )(uri),
    );
    connection.onExecuteCommand(({ arguments: [uri, line] = [] }) => this.prove(uri, line));
    connection.onRequest('optlens/assembly', ({ textDocument, position }: TextDocumentPositionParams) =>
      inView((file) => assemblyAt(file, position.line))(textDocument.uri),
    );
    connection.onRequest('optlens/report', () => this.writing('Writing the report', () => this.project.report()));
    documents.onDidChangeContent(({ document }) => this.publish(document.uri));
    documents.onDidSave(({ document }) => void this.compile([pathOf(document.uri) ?? []].flat()));
    documents.onDidClose(({ document: { uri } }) => {
      this.views.delete(uri);
      this.project.forget(pathOf(uri) ?? '');
      void connection.sendDiagnostics({ uri, diagnostics: [] });
    });
    documents.listen(connection);
  }

  private initialize({
    capabilities,
    workspaceFolders,
    rootUri,
    initializationOptions,
  }: InitializeParams): InitializeResult {
    const uri = workspaceFolders?.[0]?.uri ?? rootUri;
    if (uri) process.chdir(fileURLToPath(uri));
    const { path, args } = initializationOptions ?? {};
    this.client = capabilities;
    this.project = new EditedProject(process.cwd(), { ...(path && { path }), args });
    return {
      serverInfo: { name: 'optlens', version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        inlayHintProvider: true,
        hoverProvider: true,
        codeActionProvider: true,
        executeCommandProvider: { commands: [PROVE_COMMAND] },
      },
    };
  }

  private async start(): Promise<void> {
    this.jobs++;
    await this.read('Reading the last build');
    const building = this.project.needsBuild ? this.compile([]) : null;
    this.endJob();
    await building;
  }

  /** Picks up what `optlens build`, `profile` and `fix` write when they run in a terminal. */
  private watchCapture(): void {
    const folder = this.project.captureFolder;
    if (this.watcher || !folder) return;
    let timer: NodeJS.Timeout | undefined;
    const paths = [MANIFEST_NAME, PROFILE_NAME, TRIED_FIXES_NAME].map((name) => join(folder, name));
    this.watcher = watch(folder, { depth: 0, alwaysStat: true }).on('all', (_, path, stats) => {
      // The server writes captures and fixes itself, but never a profile.
      const ownUntil = basename(path) === PROFILE_NAME ? 0 : this.writers > 0 ? Infinity : this.wroteAt;
      if (!paths.includes(path) || (stats?.mtimeMs ?? 0) <= Math.max(ownUntil, this.readAt)) return;
      clearTimeout(timer);
      timer = setTimeout(() => void this.read('Reading the new build'), RELOAD_DELAY_MS);
    });
  }

  private read(title: string): Promise<void> {
    this.readAt = Date.now();
    return this.working(title, () => this.project.open()).catch((error) => this.complain(error));
  }

  /** Runs a job that may write into the capture. */
  private writing<Result>(title: string, job: () => Promise<Result>): Promise<Result> {
    this.writers++;
    return this.working(title, job).finally(() => {
      this.writers--;
      this.wroteAt = Date.now();
    });
  }

  /** Runs a job under a progress indicator, and then shows what it changed. */
  private async working<Result>(title: string, job: () => Promise<Result>): Promise<Result> {
    this.jobs++;
    // The job must be queued at once, so that it cancels the one before.
    const result = job();
    const progress = this.connection.window.createWorkDoneProgress();
    void progress.then((reporter) => reporter.begin('optlens', undefined, title));
    try {
      return await result;
    } finally {
      void progress.then((reporter) => reporter.done());
      this.watchCapture();
      this.refresh();
      // The caller has its say first.
      setImmediate(() => this.endJob());
    }
  }

  private endJob(): void {
    if (--this.jobs === 0) void this.connection.sendNotification('optlens/built');
  }

  private async compile(paths: string[]): Promise<void> {
    try {
      const isLatest = await this.writing('Compiling', () => this.project.update(paths));
      const { failure, captureFolder } = this.project;
      if (!isLatest || !failure) return;
      // The language's own server shows a compile error, so that is news only where there are no results at all.
      this.connection.console.warn(
        failure instanceof ToolError ? `${failure.output}\n${failure.message}` : failure.message,
      );
      if (!captureFolder || !(failure instanceof ToolError)) this.complain(failure);
    } catch (error) {
      this.complain(error);
    }
  }

  private async prove(uri: string, line: number): Promise<void> {
    const file = this.viewOf(uri);
    if (!file) return;
    if (file.lines.join('\n') !== file.compiled.lines.join('\n')) return this.say('Save the file first.');
    try {
      const { fixes, rejected } = await this.writing('Trying rewrites', () =>
        this.project.prove(file.compiled.source.name, line + 1),
      );
      const why = rejected.length > 0 ? `: ${rejected[0].id}: ${rejected[0].reason}` : '';
      this.say(
        fixes.length > 0
          ? `${plural(fixes.length, 'proven fix', 'proven fixes')}, now among the code actions.`
          : `No rewrite helps here${why}.`,
      );
    } catch (error) {
      this.complain(error);
    }
  }

  private say(text: string, type: MessageType = MessageType.Info): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type, message: `optlens: ${text}` });
  }

  private complain(error: unknown): void {
    this.say(error instanceof Error ? error.message : String(error), MessageType.Warning);
  }

  private viewAt(path: string): OpenFile | null {
    const document = this.documents.all().find(({ uri }) => pathOf(uri) === path);
    return document ? this.viewOf(document.uri) : null;
  }

  private viewOf(uri: string): OpenFile | null {
    const { project } = this;
    const [document, path] = [this.documents.get(uri), pathOf(uri)];
    const compiled = path && project.fileAt(path);
    if (!document || !compiled) return null;
    const [known, isOld] = [this.views.get(uri), project.failure !== null];
    if (known?.compiled === compiled && known.version === document.version && known.isOld === isOld) return known;
    const file = new OpenFile(document, compiled, project.standing, isOld);
    this.views.set(uri, file);
    if (!this.simulated.has(compiled)) {
      this.simulated.add(compiled);
      // The verdicts go out first, and the cycles follow.
      const simulate = (): void =>
        void compiled.predictCycles(known?.compiled).then(
          () => this.refreshHints(),
          (error) => this.complain(error),
        );
      setTimeout(simulate, 50);
    }
    return file;
  }

  private publish(uri: string): void {
    const file = this.viewOf(uri);
    void this.connection.sendDiagnostics({ uri, version: file?.version, diagnostics: file ? diagnosticsOf(file) : [] });
  }

  private refreshHints(): void {
    // A client that is closing does not answer.
    if (this.client.workspace?.inlayHint?.refreshSupport) this.connection.languages.inlayHint.refresh().catch(() => {});
  }

  private refresh(): void {
    this.refreshHints();
    for (const uri of this.documents.keys()) this.publish(uri);
  }
}
