// Firefox and WebKit as the system has them, driven through WebDriver.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Builder } from 'selenium-webdriver';
import { waitForServer } from 'selenium-webdriver/http/util.js';
import { findFreePort } from 'selenium-webdriver/net/portprober.js';
import which from 'which';
import { condaProgram } from '../../scripts/tool-cache.mjs';
import { scratch } from './files.ts';

export const OTHER_BROWSERS = {
  Firefox: () => ({
    command: [condaProgram('geckodriver', 'geckodriver')],
    capabilities: {
      browserName: 'firefox',
      'moz:firefoxOptions': { binary: which.sync('firefox-esr'), args: ['-headless'] },
    },
  }),
  // WebKitGTK has no headless mode.
  WebKit: () => ({
    command: ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1400x1000x24', 'WebKitWebDriver'],
    capabilities: { browserName: 'MiniBrowser' },
  }),
};

export async function withBrowser(name, use) {
  const { command, capabilities } = OTHER_BROWSERS[name]();
  const port = await findFreePort('127.0.0.1');
  const url = `http://127.0.0.1:${port}`;
  const server = spawn(command[0], [...command.slice(1), `--port=${port}`], {
    env: { ...process.env, HOME: scratch() },
    stdio: 'ignore',
    detached: true,
  });
  await once(server, 'spawn');
  try {
    await waitForServer(url, 60_000);
    const driver = await new Builder()
      .disableEnvironmentOverrides()
      .usingServer(url)
      .withCapabilities(capabilities)
      .build();
    try {
      await driver.manage().setTimeouts({ script: 300_000 });
      return await use(driver);
    } finally {
      await driver.quit();
    }
  } finally {
    process.kill(-server.pid);
  }
}
