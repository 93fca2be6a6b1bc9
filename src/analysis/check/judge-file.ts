import type { Build } from '../../model/build.ts';
import type { Failure } from '../../model/check.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import type { SourceIndex } from '../../model/source-index.ts';
import { sourceAt } from '../describe.ts';
import { adviceOf } from '../findings/advice-of.ts';
import { describeFinding } from '../findings/describe.ts';
import { findingRecords } from '../findings/records.ts';
import { type Program, programOf } from '../program/program.ts';
import { parseExpectations } from './expectations.ts';
import { type ExpectingFile, judgeExpectation } from './judge.ts';
import { macroFinder } from './rust-macros.ts';

const lookupsOf = memoPerObject(({ build, evidence }: Program) => {
  const { pools } = build.remarks;
  const byFile = groupBy(findingRecords(build, evidence.external), ({ location }) => sourceAt(build, location)?.name);
  const byLine = memo((file: string) => groupBy(byFile.get(file) ?? [], ({ location }) => pools.lineAt(location)));
  return { byLine, macrosIn: macroFinder(build) };
});

/** For each expectation in a file, its failures. */
export function judgeFile(
  build: Build,
  { name, language, isBuilt }: Pick<ExpectingFile, 'name' | 'language' | 'isBuilt'>,
  index: SourceIndex,
  external: boolean,
): Failure[][] {
  return parseExpectations(index).map((expectation) => {
    const program = programOf(build, external);
    const { byLine, macrosIn } = lookupsOf(program);
    const findingsOn: ExpectingFile['findingsOn'] = (topic, first, last, file = name) =>
      Array.from({ length: last - first + 1 }, (_, i) => byLine(file).get(first + i) ?? [])
        .flat()
        .filter((record) => record.topic === topic)
        .map((record) => describeFinding(build, record, adviceOf(build, record)));
    const hasAssembly = build.code !== null;
    return judgeExpectation(expectation, {
      name,
      language,
      index,
      isBuilt,
      hasAssembly,
      findingsOn,
      macrosIn,
      program,
    });
  });
}
