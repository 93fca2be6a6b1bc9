// A thin client: `optlens lsp` does the work.
import * as vscode from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';

const ASSEMBLY_SCHEME = 'optlens-assembly';
const PROFILE_ARGUMENTS = 'profileArguments';

const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('optlens');
const program = (): string => settings().get('program', 'optlens');

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new LanguageClient(
    'optlens',
    { command: program(), args: ['lsp'] },
    {
      documentSelector: ['c', 'cpp', 'rust'].map((language) => ({ scheme: 'file', language })),
      initializationOptions: { path: settings().get('project'), args: settings().get('buildArguments') },
    },
  );
  client = server;
  const changed = new vscode.EventEmitter<vscode.Uri>();
  context.subscriptions.push(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(ASSEMBLY_SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: async ({ query }) =>
        (await server.sendRequest<string | null>('optlens/assembly', JSON.parse(query))) ??
        'The last build has no machine code for a function here.',
    }),
    server.onNotification('optlens/built', () => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === ASSEMBLY_SCHEME) changed.fire(uri);
    }),
    vscode.commands.registerTextEditorCommand('optlens.showAssembly', (editor) => void showAssembly(editor)),
    vscode.commands.registerCommand('optlens.openReport', async () =>
      vscode.env.openExternal(vscode.Uri.file(await server.sendRequest<string>('optlens/report'))),
    ),
    vscode.commands.registerCommand('optlens.profile', () => profile(context.workspaceState)),
  );
  await server.start();
}

async function showAssembly({ document, selection }: vscode.TextEditor): Promise<void> {
  const query = JSON.stringify({
    textDocument: { uri: document.uri.toString() },
    position: { line: selection.active.line, character: 0 },
  });
  const uri = vscode.Uri.from({ scheme: ASSEMBLY_SCHEME, path: `${document.uri.path}.s`, query });
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
}

/** It runs in a terminal, where the program can take input and be interrupted. The server picks up the samples. */
async function profile(state: vscode.Memento): Promise<void> {
  const typed = await vscode.window.showInputBox({
    title: 'optlens profile',
    prompt: 'The program, if there are several; then -- and its arguments, as in a shell',
    value: state.get(PROFILE_ARGUMENTS, '-- '),
  });
  if (typed === undefined) return;
  await state.update(PROFILE_ARGUMENTS, typed);
  const execution = new vscode.ShellExecution(`"$OPTLENS" profile ${typed}`, { env: { OPTLENS: program() } });
  await vscode.tasks.executeTask(
    new vscode.Task({ type: 'shell' }, vscode.TaskScope.Workspace, 'profile', 'optlens', execution),
  );
}

export const deactivate = (): Promise<void> | undefined => client?.stop();
