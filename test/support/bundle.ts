import { execFileSync } from 'node:child_process';

/** The command line, the workers and the viewer are tested as bundles, as users get them. */
export default function bundle() {
  execFileSync(process.execPath, ['scripts/bundle.mjs'], { stdio: 'inherit' });
}
