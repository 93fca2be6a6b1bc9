import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { built } from '../../test/support/binaries.ts';
import { optlens } from '../../test/support/run.ts';
import { findings } from '../api/findings.ts';
import { hotSpots } from '../api/hot.ts';
import { load } from '../load/load.ts';
import { isUnread } from '../model/machine-code.ts';

const FILES = {
  Makefile: '',
  'main.rs': `use std::collections::BTreeMap;
fn main() {
    let mut counts = BTreeMap::new();
    for i in 0..std::env::args().count() * 400_000 {
        let word = format!("{}", i % 977).to_uppercase();
        *counts.entry(word).or_insert(0) += 1;
    }
    for (word, count) in &counts {
        if std::path::Path::new(word).exists() { println!("{word} {count}"); }
    }
}
`,
  'main.c': `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int order(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }
int main(int n, char **words) {
  for (int i = 0; i < n; i++) {
    if (!(words[i] = strdup(words[i]))) exit(1);
    if (atoi(words[i]) > 9) error(1, 0, "large");
  }
  qsort(words, n, sizeof *words, order);
  for (int i = 0; i < n; i++) printf("%s\\n", words[i]);
}
`,
};
const RUSTC = 'rustc -O -g main.rs -o app';

/** What `describeBuild` gives when only part of the binary is read, and when all is. */
async function bothWays(input, onlyFor, describeBuild) {
  const [part, whole] = [await load([input], { onlyFor }), await load([input])];
  const { functions } = part.code.files[0];
  expect(functions.filter(isUnread).length).toBeGreaterThan(functions.length / 2);
  expect(whole.code.files[0].functions.filter(isUnread)).toEqual([]);
  return [describeBuild(part), describeBuild(whole)];
}

const allFindings = (build) => ({ ...findings(build, { all: true }), leftOut: null });

describe('a binary that is mostly libraries', () => {
  test.each([
    [RUSTC, ''],
    [RUSTC, 'objdump'],
    ['gcc -O2 -g -w -static main.c -o app', ''],
    ['aarch64-linux-gnu-gcc -O2 -g -w -static main.c -o app', ''],
  ])('has the same findings without the rest of them: %s %s', async (command, objdump) => {
    vi.stubEnv('OPTLENS_OBJDUMP', objdump);
    const [part, whole] = await bothWays(join(built(command, FILES), 'app'), 'findings', allFindings);
    vi.unstubAllEnvs();
    expect(whole.findings.flatMap(({ contains }) => contains ?? []).map(({ kind }) => kind)).toContain('allocation');
    expect(part).toEqual(whole);
  });

  test('has the same hot spots and shares, and says what it did not read', async () => {
    const cwd = built(`${RUSTC}; perf record -q -N --no-bpf-event -e cpu-clock --call-graph dwarf,2048 ./app`, FILES);
    for (const [onlyFor, describeBuild] of [
      ['hot-spots', hotSpots],
      ['findings', allFindings],
    ]) {
      const [part, whole] = await bothWays(join(cwd, 'perf.data'), onlyFor, describeBuild);
      expect(part).toEqual(whole);
    }
    expect(optlens(['findings', 'app'], { cwd }).stderr).toMatch(/\d library functions that were not read/);
    expect(optlens(['findings', 'app', '--external'], { cwd }).stderr).not.toMatch(/not read/);
  });
});
