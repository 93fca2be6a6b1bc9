// Runs the setup from docs/editors.md in a real Neovim.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { condaProgram } from '../../scripts/tool-cache.mjs';
import { repository, scratch } from '../support/files.ts';
import { bin, output } from '../support/run.ts';

const SESSION = `
vim.cmd('filetype on')
vim.cmd.edit('mix.c')
local function hints()
  local found = {}
  for _, item in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
    table.insert(found, item.inlay_hint.position.line .. ' ' .. item.inlay_hint.label)
  end
  return table.concat(found, '; ')
end
local function await(pattern)
  assert(vim.wait(300000, function() return hints():match(pattern) ~= nil end, 20), 'only: ' .. hints())
  io.stdout:write(hints(), '\\n')
end
await('vectorized')
vim.api.nvim_buf_set_lines(0, 3, 4, false, { '  /* é */ for (int i = 0; i < n; i++) emit(a[i]);' })
vim.cmd('silent write')
await('scalar')
assert(vim.wait(300000, function() return #vim.diagnostic.get(0) > 0 end, 20))
local first = vim.diagnostic.get(0)[1]
io.stdout:write(vim.api.nvim_buf_get_text(0, first.lnum, first.col, first.end_lnum, first.end_col, {})[1], ': ', first.message, '\\n')
vim.lsp.get_clients()[1]:stop()
`;

test('Neovim shows hints and diagnostics, and fresh ones after a save', () => {
  const [, setup] = /```lua\n(.*?)```/s.exec(readFileSync(join(repository, 'docs/editors.md'), 'utf8'));
  const cwd = scratch({
    'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.20)\nproject(mix C)\nadd_library(mix STATIC mix.c)\n',
    'mix.c':
      'void emit(int);\nvoid bump(int *a, int n) {\n  // optlens: expect vectorized\n  for (int i = 0; i < n; i++) a[i]++;\n}\n',
    'session.lua': setup.replace("{ 'optlens',", `{ '${process.execPath}', '${bin('optlens')}',`) + SESSION,
  });
  const home = scratch();
  const env = { CC: 'clang-22', XDG_STATE_HOME: home, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home };
  const lines = output(condaProgram('nvim', 'nvim'), ['--headless', '--clean', '-l', 'session.lua'], {
    cwd,
    env,
  }).split('\n');
  expect(lines).toEqual([
    expect.stringMatching(/^3 vectorized ×4/),
    '3 scalar · 1 call',
    'for: expected vectorized, but found: loop not vectorized',
    '',
  ]);
});
