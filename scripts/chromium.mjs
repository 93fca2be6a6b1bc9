// The Chromium on PATH, for the tests, the benchmarks and the screenshots.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import which from 'which';

export const launchChromium = () =>
  chromium.launch({ executablePath: which.sync('chromium', { nothrow: true }) ?? which.sync('chromium-browser') });

export async function withChromium(use) {
  const browser = await launchChromium();
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

/** The URL of the report in `folder`. */
export const reportUrl = (folder, hash = '') => pathToFileURL(join(folder, 'index.html')).href + hash;
