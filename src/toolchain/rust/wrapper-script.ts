import { existsSync } from 'node:fs';

/**
 * What cargo runs in place of rustc. It is a shell script because most calls are probes and dependencies, which
 * should not wait for Node. A dependency, whose lints cargo caps, is changed in two ways:
 * - If no code of it will run, LLVM does not work on it, and its name is noted in the folder OPTLENS_CODELESS.
 *   Otherwise it gets machine code instead of LTO bitcode, since the crates that link it are compiled without LTO.
 * - Its path starts with `/..`. rustc otherwise makes the path relative to the dependency's own folder, and remarks
 *   on its inlined code then name `src/lib.rs`, just like the user's.
 */
const BODY = `
# A build script can start a cargo of its own, and run what that makes.
if [ -n "$NUM_JOBS" ]; then export OPTLENS_CODELESS=; fi
builds= capped= outside= crate= previous=
for word do
  if [ "$previous" = --crate-name ]; then crate=$word; fi
  previous=$word
  case $word in
    --emit=dep-info*link*) builds=1 ;;
    --cap-lints) capped=1 ;;
    /*.rs) outside=$word ;;
  esac
done
if [ -n "$builds" ]; then
  if [ -z "$capped" ] || [ -z "$outside" ] || [ -n "$OPTLENS_EXTERNAL" ]; then
    exec "$OPTLENS_NODE" "$OPTLENS_RECORDER" "$@"
  fi
  previous=
  for word do
    shift
    case $previous$word in -Clto | -Clto=thin | -Clto=fat | -Clinker-plugin-lto) word=embed-bitcode=no ;; esac
    if [ "$word" = "$outside" ]; then word=/..$word; fi
    previous=\${word:--}
    set -- "$@" "$word"
  done
  case "$OPTLENS_RUNNING" in *" $crate "*) OPTLENS_CODELESS= ;; esac
  if [ -n "$OPTLENS_CODELESS" ]; then
    : > "$OPTLENS_CODELESS/$crate"
    set -- "$@" -Cno-prepopulate-passes -Clinker-plugin-lto
  fi
fi
exec \${OPTLENS_USER_WRAPPER:+"$OPTLENS_USER_WRAPPER"} "$@"
`;

/** dash, which is `sh` on Debian, drops variables such as `CARGO_BIN_EXE_my-app`. With `-p`, bash reads no start-up file. */
export const wrapperScript = (): string => `#!${existsSync('/bin/bash') ? '/bin/bash -p' : '/bin/sh'}${BODY}`;
