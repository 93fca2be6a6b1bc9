// A value from `-D` or `env!` gets into the machine code without being in any source that a report shows.
import type { Capture, Manifest } from './manifest.ts';
import { memoPerObject } from './memo.ts';

/** By the last word of the name, so that `KEY_SIZE` is none. */
const NAMES_A_SECRET =
  /(KEY|SECRET|TOKEN|PASS(WORD|WD|PHRASE|CODE)?|PWD|PIN|SALT|SEED|NONCE|AUTH|CREDENTIALS?|PSK)S?_?\d*$/i;
/** The implementation's own names, those that build tools set, and those of what a program tells its users. */
const NAMES_NO_SECRET =
  /^(_[A-Z_]|CARGO(_|$)|PACKAGE(_|$))|VERSION|(DIR|(^|_)(PATH|PREFIX|SUFFIX|NAMESPACE|COMMIT|REV(ISION)?|GIT_\w+|DATE|TIMESTAMP|TARGET|PROFILE|BUILD_TYPE))$/i;
const NUMBER = /^[-+]?(?:(0x[\da-f]+)|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)[ulf]*$/i;
const VERSION = /^"?v?\d+(\.\d{1,2}|\.\d+\.\d+)([-+][a-z]+\.?\d{0,2})?"?$/i;
/** What is no data: a built-in type, a keyword, an attribute, or a header's name. */
const CODE =
  /^((un)?signed|char|short|int|long|float|double|bool|true|false|on|off|const|static|extern|inline|restrict|\w+_t|__\w+(\(.*\))?|\s)*$|^[<"][\w./-]+\.h(pp)?[>"]$/i;
/** Another macro's name, as in `-DLEVEL=LOG_LEVEL_INFO`. */
const MACRO = /^[A-Z]+(_[A-Z]+\d{0,3})+$/;
const SMALL = 256;

/** A size or a limit: small, round, or a power of two or one less. Such a number is too easy to guess to be a secret. */
function isPlainNumber(text: string): boolean {
  const [, hexadecimal, digits] = NUMBER.exec(text) ?? [];
  if (!hexadecimal && !digits) return false;
  if (digits && digits.replace('.', '').replace(/^0+|0+$/g, '').length <= 2) return true;
  if (digits?.includes('.')) return false;
  const value = BigInt(hexadecimal ?? digits);
  return value <= SMALL || (value & (value - 1n)) === 0n || (value & (value + 1n)) === 0n;
}

/** Any value may be a secret, unless its name or its form shows that it is an ordinary setting. */
export function mayBeSecret(name: string, value: string): boolean {
  if (/^[01]?$/.test(value)) return false;
  if (NAMES_A_SECRET.test(name)) return true;
  if (NAMES_NO_SECRET.test(name) || [VERSION, CODE, MACRO].some((form) => form.test(value))) return false;
  // A size can be a product or a shift.
  return !value
    .split(/[()*\s]|<</)
    .filter(Boolean)
    .every(isPlainNumber);
}

const DEFINE = /^(?:-D|--define-macro=?)(.*)/s;

function definesSecret(flags: readonly string[]): boolean {
  const words = flags.flatMap((flag) =>
    flag.startsWith('-Wp,') ? flag.split(',') : /^-X(clang|preprocessor)$/.test(flag) ? [] : flag,
  );
  return words.some((word, i) => {
    const attached = DEFINE.exec(word)?.[1];
    const [, name, value] =
      /^(\w+)(?:\([^)]*\))?=(.*)/s.exec(attached === '' ? (words[i + 1] ?? '') : (attached ?? '')) ?? [];
    return name !== undefined && mayBeSecret(name, value);
  });
}

const isGivenSecrets = memoPerObject(
  ({ units, secretVariables = [] }: Manifest): boolean =>
    secretVariables.length > 0 || units.some(({ language, flags }) => language !== 'rust' && definesSecret(flags)),
);

export const mayHoldSecrets = (captures: readonly Capture[]): boolean =>
  captures.some(({ manifest }) => isGivenSecrets(manifest));

const STRING_LITERAL = /"(?:[^"\\]|\\.)*"/g;
/** Shorter ones are widths and counts of the compiler's own. */
const LONG_NUMBER = /(?<![\w.])(0x[\da-f]{2,}|\d[\d.,]+\d)/gi;
const ANY_NUMBER = /(?<![\w.])(?![01]\b(?!\.))\d[\w.]*/g;

/** The compiler's words, without the constants of the program that they may quote. */
export const withoutQuotedValues = (text: string): string =>
  text.replace(STRING_LITERAL, '"…"').replace(LONG_NUMBER, '…');

/** The same for a remark's argument. GCC quotes whole statements, and LLVM gives counts and sizes. */
export function withoutArgumentValues(key: string, value: string): string {
  if (key === 'Stmt' || key === 'Expr') return value.replace(STRING_LITERAL, '"…"').replace(ANY_NUMBER, '…');
  return /^(String|Trip\w+|(Unroll|Peel)Count|\w*Size|Offset)$/.test(key) ? withoutQuotedValues(value) : value;
}
