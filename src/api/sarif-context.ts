import { sourceLines } from '../analysis/source-text.ts';
import { repositoryOf } from '../load/repository.ts';
import type { Build } from '../model/build.ts';
import type { SarifContext } from '../output/sarif.ts';

export const sarifContext = (build: Build): SarifContext => ({
  ...repositoryOf(build),
  linesOf: sourceLines(build),
  skipped: build.skipped,
});
