import { existsSync } from 'node:fs';

/**
 * What cargo runs in place of rustc. It is a shell script so that probes do not wait for Node. Only a build script's
 * processes have NUM_JOBS, and what they compile is their own affair.
 */
const BODY = `
if [ -z "$NUM_JOBS" ] && [ -n "$CARGO_MANIFEST_DIR" ]; then
  for word do
    case $word in --emit=dep-info*link* | @*)
      # Node would read them all before it starts. The recorder puts the variable back.
      export OPTLENS_CERTIFICATES="$NODE_EXTRA_CA_CERTS"
      unset NODE_EXTRA_CA_CERTS
      exec "$OPTLENS_NODE" "$OPTLENS_RECORDER" "$@" ;;
    esac
  done
fi
if [ -n "\${OPTLENS_USER_BOOTSTRAP+set}" ]; then RUSTC_BOOTSTRAP=$OPTLENS_USER_BOOTSTRAP; fi
exec \${OPTLENS_USER_WRAPPER:+"$OPTLENS_USER_WRAPPER"} "$@"
`;

/** dash, which is `sh` on Debian, drops variables such as `CARGO_BIN_EXE_my-app`. With `-p`, bash reads no start-up file. */
export const wrapperScript = (): string => `#!${existsSync('/bin/bash') ? '/bin/bash -p' : '/bin/sh'}${BODY}`;
