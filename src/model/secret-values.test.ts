import { expect, test } from 'vitest';
import { mayBeSecret } from './secret-values.ts';

const isSecret = (definition) => mayBeSecret(...definition.split('='));

test('ordinary settings are no secrets', () => {
  const ordinary = `NDEBUG= USE_KEY=1 SIZE=64 KEY_SIZE=32 N=1000 BLOCK=4096 MASK=0xffff LIMIT=(1<<20) EPSILON=1e-6 SCALE=0.5f
    VERSION="1.2.3" APP="2.10.1-rc1" _POSIX_C_SOURCE=200809L DATADIR="/usr/share" XXH_NAMESPACE=LZ4_ REAL=float WORD=uint32_t
    API=__attribute__((visibility("default"))) CONFIG="my_config.h" LEVEL=SPDLOG_LEVEL_INFO GIT_SHA="9f3a1c7"
    PACKAGE_BUGREPORT="bugs@example.org" CARGO_PKG_NAME=kern OUT_DIR=/tmp/out`;
  expect(ordinary.split(/\s+/).filter(isSecret)).toEqual([]);
});

test('any other value may be one', () => {
  const secrets = `PIN=42 API_KEY="1.2.3" _SECRET=7 CODE=4821 MAGIC=0x5eed1234 X="abc" WORD=hunter2 BYTES={1,2,3} RATE=0.3719
    URL="https://u:p@example.org" LETTER='q' CARGO_REGISTRY_TOKEN=abc`;
  expect(secrets.split(/\s+/).filter((each) => !isSecret(each))).toEqual([]);
});
