/** cargo's own commands that compile, and take `--release`. */
const COMPILING = /^(build|b|rustc|run|r|test|t|bench)$/;

/** No alias can replace one of cargo's own commands. Only the common ones are listed, to spare them a look-up. */
const BUILT_IN = /^(build|rustc|run|test|bench|check|clean)$/;

/** cargo's flags that take a value and can stand before the subcommand. */
const GLOBAL_VALUE = /^(--config|--color|-Z|-C)$/;

/** A cargo command line, made ready to run in a private target folder. */
export class CargoCommand {
  /** `+nightly`, if given. */
  private readonly toolchain: string[];
  /** The flags before the subcommand. */
  private readonly leading: string[];
  /** What cargo itself reads, and what follows `--`. */
  private readonly own: string[];
  private readonly passedOn: string[];
  readonly name: string;

  /** `words` are what follows `cargo`. */
  constructor(words: readonly string[]) {
    const end = words.includes('--') ? words.indexOf('--') : words.length;
    const isToolchain = (word: string, i: number): boolean => i < 2 && word.startsWith('+');
    this.toolchain = words.slice(0, end).filter(isToolchain);
    const own = words.slice(0, end).filter((word, i) => !isToolchain(word, i));
    const at = Math.max(
      own.findIndex((word, i) => !word.startsWith('-') && !GLOBAL_VALUE.test(own[i - 1] ?? '')),
      0,
    );
    this.leading = own.slice(0, at);
    this.own = own.slice(at);
    this.passedOn = words.slice(end);
    this.name = this.own[0];
  }

  get mayBeAlias(): boolean {
    return !BUILT_IN.test(this.name);
  }

  /** With `words` in place of the subcommand. */
  renamed(words: readonly string[]): CargoCommand {
    return new CargoCommand([...this.toolchain, ...this.leading, ...words, ...this.own.slice(1), ...this.passedOn]);
  }

  mapped(change: (word: string) => string): CargoCommand {
    return new CargoCommand([...this.toolchain, ...this.leading, ...this.own, ...this.passedOn].map(change));
  }

  /** Whether it is known to make machine code of the packages that it names, unlike `check` or `doc`. */
  get compiles(): boolean {
    return COMPILING.test(this.name);
  }

  /** Only a command that runs nothing can list its crates on stdout. */
  get listsCrates(): boolean {
    return /^(build|b|rustc)$/.test(this.name);
  }

  /** Whether nothing that it builds is run or handed out. */
  get onlyBuilds(): boolean {
    return /^(build|b)$/.test(this.name) && this.values('--artifact-dir').length === 0;
  }

  get profile(): string[] {
    return this.values('--profile').map((name) => `--profile=${name}`);
  }

  values(flag: string): string[] {
    return [...this.leading, ...this.own].flatMap((word, i, words) =>
      word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : words[i - 1] === flag ? word : [],
    );
  }

  /** Another command that sees the same workspace and configuration. */
  query(...words: string[]): string[] {
    return ['cargo', ...this.toolchain, ...words, ...this.values('--config').map((value) => `--config=${value}`)];
  }

  /** The command itself: optimized unless it names a profile, and with `extra` flags. */
  line(extra: string[]): string[] {
    const replaced = this.listsCrates ? ['--target-dir', '--message-format'] : ['--target-dir'];
    const own = this.own.filter(
      (word, i) => !replaced.includes(word.split('=')[0]) && !replaced.includes(this.own[i - 1]),
    );
    const hasProfile = this.name === 'bench' || own.some((word) => /^(--release$|--profile($|=)|-[vq]*r)/.test(word));
    const profile = this.compiles && !hasProfile ? ['--release'] : [];
    return ['cargo', ...this.toolchain, ...this.leading, ...own, ...profile, ...extra, ...this.passedOn];
  }
}
