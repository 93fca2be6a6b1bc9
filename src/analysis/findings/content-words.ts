import type { Contained, ContentKind, Frequency } from '../../model/contents.ts';
import { groupBy } from '../../model/multimap.ts';
import { type Language, languageOf } from '../../model/source-file.ts';
import { fitName, genericName, namesDrop, withoutClone, withoutParameters } from '../symbols/readable-name.ts';

const NAME_WIDTH = 48;
const LINES_SHOWN = 4;

type Words = [one: string, many: string];
/** `isSeveral` if it stands for the calls of one expression to several forms of a function. */
type Told = Contained & { isSeveral?: boolean };

const KIND_WORDS: Record<Exclude<ContentKind, 'panic'>, Words> = {
  'bounds-check': ['a bounds check', 'bounds checks'],
  allocation: ['an allocation', 'allocations'],
  division: ['a division', 'divisions'],
  call: ['a call', 'calls'],
  'indirect-call': ['an indirect call', 'indirect calls'],
  'library-call': ['a call', 'calls'],
  atomic: ['an atomic operation', 'atomic operations'],
  gather: ['a gather or scatter', 'gathers or scatters'],
  spill: ['values kept on the stack', 'values kept on the stack'],
};

const FAILURE_WORDS: Record<Language, string> = { rust: 'panic', c: 'abort', 'c++': 'throw or abort', other: 'fail' };

/** What a failed check does, in the language of `file`. A `.h` file can be C or C++. */
export const failureWords = (file: string | null): string =>
  FAILURE_WORDS[(file && !file.endsWith('.h') && languageOf(file)) || 'other'];

/** For what a loop in `file` contains. */
export const kindWords = (kind: ContentKind, file: string | null): Words =>
  kind === 'panic'
    ? [`a check that can ${failureWords(file)}`, `checks that can ${failureWords(file)}`]
    : KIND_WORDS[kind];

export const FREQUENCY_WORDS: Record<Frequency, string> = {
  always: 'on each iteration',
  conditional: 'on some iterations',
  remainder: 'only in the remainder',
  cold: 'rarely',
  hoisted: 'once, before the loop',
};

const isRoot = ({ kind, mnemonic, callee }: Contained): boolean =>
  kind === 'division' && /sqrt/.test(`${mnemonic} ${callee}`);
const isCall = ({ kind }: Contained): boolean => kind === 'call' || kind === 'library-call';

/** Such as "2 bounds checks (lines 4, 5)", for things of one kind. Lines in `file` are given without its name. */
function phraseOf(alike: readonly Told[], file: string | null): string {
  const [first] = alike;
  const [one, many] = isRoot(first) ? ['a square root', 'square roots'] : kindWords(first.kind, file);
  if (first.kind === 'spill') return one;
  const name = first.callee && `\`${fitName(withoutParameters(withoutClone(first.callee)), NAME_WIDTH)}\``;
  const callee = !name ? '' : isCall(first) ? ` to ${name}` : first.kind === 'allocation' ? ` in ${name}` : '';
  const placed = alike.filter(({ line }) => line);
  // A bare number after another file's line would read as that file's.
  const inOrder = placed.toSorted((a, b) => Number(a.file !== file) - Number(b.file !== file));
  const places = [...new Set(inOrder.map((at) => (at.file === file ? `${at.line}` : `${at.file}:${at.line}`)))];
  const ownLines = places.filter((place) => !place.includes(':')).length;
  const noun = ownLines === 0 ? '' : ownLines > 1 ? 'lines ' : 'line ';
  const where = `${noun}${places.slice(0, LINES_SHOWN).join(', ')}${places.length > LINES_SHOWN ? '…' : ''}`;
  const counted = alike.some(({ isSeveral }) => isSeveral) ? many : alike.length > 1 ? `${alike.length} ${many}` : one;
  return `${counted}${callee}${places.length > 0 ? ` (${where})` : ''}`;
}

/** Several of these can be called at one closing brace. */
const isDestructor = (name: string): boolean => namesDrop(name) || name.includes('::~');

/** Each instantiation of a generic loop has its own callee, so how many of these an iteration calls is not known. */
function oncePerExpression(contents: readonly Contained[]): Told[] {
  const byExpression = groupBy(contents, (content): Contained | string => {
    const { kind, file, line, column, when, callee } = content;
    if (kind !== 'call' || !line || !callee || isDestructor(callee)) return content;
    return `${file}:${line}:${column} ${when} ${genericName(callee)}`;
  });
  return Array.from(byExpression.values(), ([first, other]) =>
    other ? { ...first, callee: genericName(first.callee ?? ''), isSeveral: true } : first,
  );
}

/** What a loop in `file` contains, by how often it happens. Each phrase tells of one kind, or of one callee. */
export function contentPhrases(contents: readonly Contained[], file: string | null): Map<Frequency, string[]> {
  // An allocation names the call that makes it.
  const allocations = contents.filter(({ kind }) => kind === 'allocation');
  const isSaid = (call: Contained): boolean =>
    call.kind === 'call' &&
    allocations.some(({ callee, line, when }) => callee === call.callee && line === call.line && when === call.when);
  const phrases = new Map<Frequency, string[]>();
  for (const when of Object.keys(FREQUENCY_WORDS) as Frequency[]) {
    const groups = groupBy(
      oncePerExpression(contents.filter((content) => content.when === when && !isSaid(content))),
      (content) =>
        isCall(content) || content.kind === 'allocation'
          ? `${content.kind} ${content.callee}`
          : `${content.kind} ${isRoot(content)}`,
    );
    if (groups.size > 0)
      phrases.set(
        when,
        Array.from(groups.values(), (alike) => phraseOf(alike, file)),
      );
  }
  return phrases;
}
