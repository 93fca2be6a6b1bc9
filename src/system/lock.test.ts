import { mkdirSync, readdirSync, rmdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../test/support/files.ts';
import { withLock } from './lock.ts';

test("waits for another host's lock, and leaves none behind", async () => {
  const folder = scratch();
  const lock = join(folder, 'optlens.locked');
  mkdirSync(lock);
  const events = [];
  const onWait = () => {
    events.push('waited');
    rmdirSync(lock);
  };
  await withLock(folder, { onWait }, async () => events.push('worked'));
  expect([events, readdirSync(folder)]).toEqual([['waited', 'worked'], []]);
});

test('renews the lock during work that never yields', async () => {
  const folder = scratch();
  const renewedAt = () => statSync(join(folder, 'optlens.locked')).mtimeMs;
  await withLock(folder, {}, async () => {
    const [first, deadline] = [renewedAt(), Date.now() + 30_000];
    while (renewedAt() === first && Date.now() < deadline)
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    expect(renewedAt()).not.toBe(first);
  });
});

test("an abort ends the wait, and leaves the other run's lock", async () => {
  const folder = scratch();
  mkdirSync(join(folder, 'optlens.locked'));
  const stopper = new AbortController();
  const waiting = { signal: stopper.signal, onWait: () => stopper.abort() };
  await expect(withLock(folder, waiting, async () => {})).rejects.toThrow(/abort/);
  expect(readdirSync(folder)).toEqual(['optlens.locked']);
});
