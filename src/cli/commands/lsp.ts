import type { Command } from 'commander';
import { newCommand } from '../options.ts';

export function command(): Command {
  return newCommand('lsp', 'Serve verdicts to an editor, over the Language Server Protocol.', [
    'optlens lsp    on standard input and output; your editor starts it',
  ])
    .option('--stdio', 'accepted because many editors pass it')
    .action(async () => {
      const [{ createConnection, ProposedFeatures }, { Server }] = await Promise.all([
        import('vscode-languageserver/node'),
        import('../../editor/server.ts'),
      ]);
      const connection = createConnection(ProposedFeatures.all, process.stdin, process.stdout);
      new Server(connection);
      connection.listen();
    });
}
