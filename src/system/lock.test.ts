import { mkdirSync, readdirSync, rmdirSync, rmSync, statSync, utimesSync } from 'node:fs';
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
  const lock = join(folder, 'optlens.locked');
  const renewedAt = () => statSync(join(lock, readdirSync(lock)[0])).mtimeMs;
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

test("another machine's lock holds for as long as it is renewed, whatever process has that id here", async () => {
  const owner = 'optlens.locked/0123456789ab-4194303-x';
  const folder = scratch({ [owner]: '' });
  const events = [];
  const onWait = () => {
    events.push('waited');
    utimesSync(join(folder, owner), 1, 1);
  };
  await withLock(folder, { onWait }, async () => events.push('worked'));
  expect([events, readdirSync(folder)]).toEqual([['waited', 'worked'], []]);
});

test("a run that has lost its lock says so, and leaves the new owner's", async () => {
  const folder = scratch();
  const lock = join(folder, 'optlens.locked');
  const losing = withLock(folder, {}, async () => {
    rmSync(lock, { recursive: true });
    mkdirSync(lock);
  });
  await expect(losing).rejects.toThrow('another run took over');
  expect(readdirSync(folder)).toEqual(['optlens.locked']);
});
