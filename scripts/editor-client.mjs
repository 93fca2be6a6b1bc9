import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver/node';

const EVERYWHERE = { start: { line: 0, character: 0 }, end: { line: 1e6, character: 0 } };

/** A client of `optlens lsp`, for the tests and the benchmarks. `optlens` is the path of the command. */
export async function startEditor(optlens, root, { env, ...initializationOptions } = {}) {
  const child = spawn(process.execPath, [optlens, 'lsp'], {
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const connection = createProtocolConnection(child.stdout, child.stdin);
  const uriOf = (name) => pathToFileURL(join(root, name)).href;
  const [diagnostics, messages, waiting] = [new Map(), [], []];
  let version = 0;
  connection.onNotification(
    'textDocument/publishDiagnostics',
    (params) => void diagnostics.set(params.uri, params.diagnostics),
  );
  connection.onNotification('window/showMessage', ({ message }) => void messages.push(message));
  connection.onNotification('optlens/built', () => waiting.splice(0).map((resolve) => resolve()));
  connection.listen();
  await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: uriOf(''),
    capabilities: {},
    initializationOptions,
  });
  /** Does something, and waits until the server has no more work. */
  const settled = (act) => new Promise((resolve) => (waiting.push(resolve) ? act() : null));
  const ask = (method, name, params) =>
    connection.sendRequest(method, { textDocument: { uri: uriOf(name) }, ...params });
  const editor = {
    pid: child.pid,
    messages,
    settled,
    uriOf,
    request: (method, params) => connection.sendRequest(method, params),
    open(name) {
      const text = readFileSync(join(root, name), 'utf8').replace(/^\ufeff/, '');
      return connection.sendNotification('textDocument/didOpen', {
        textDocument: { uri: uriOf(name), languageId: 'c', version: ++version, text },
      });
    },
    type: (name, text) =>
      connection.sendNotification('textDocument/didChange', {
        textDocument: { uri: uriOf(name), version: ++version },
        contentChanges: [{ text }],
      }),
    write(name, text) {
      writeFileSync(join(root, name), text);
      void editor.type(name, text);
      return connection.sendNotification('textDocument/didSave', { textDocument: { uri: uriOf(name) } });
    },
    save: (name, text) => settled(() => editor.write(name, text)),
    hints: async (name) => (await ask('textDocument/inlayHint', name, { range: EVERYWHERE })) ?? [],
    hover: (name, line, character) => ask('textDocument/hover', name, { position: { line, character } }),
    assembly: (name, line) => ask('optlens/assembly', name, { position: { line, character: 0 } }),
    actions(name, line, character = 0) {
      const at = { line, character };
      return ask('textDocument/codeAction', name, { range: { start: at, end: at }, context: { diagnostics: [] } });
    },
    async diagnostics(name) {
      // An answer comes after all that the server sent before it.
      await editor.hints(name);
      return diagnostics.get(uriOf(name));
    },
    async close() {
      await connection.sendRequest('shutdown');
      await connection.sendNotification('exit');
      await new Promise((resolve) => child.on('exit', resolve));
      connection.dispose();
    },
  };
  await settled(() => connection.sendNotification('initialized', {}));
  return editor;
}
