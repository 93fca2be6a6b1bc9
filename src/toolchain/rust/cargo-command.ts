/** cargo's own commands that compile, and take `--release`. */
const COMPILING = /^(build|b|rustc|run|r|test|t|bench)$/;

/** A cargo command line, made ready to run in a private target folder. */
export class CargoCommand {
  /** `+nightly`, if given. */
  private readonly toolchain: string[];
  /** What cargo itself reads, and what follows `--`. */
  private readonly own: string[];
  private readonly passedOn: string[];
  readonly name: string;

  /** `words` start with the subcommand, after any `+toolchain`. */
  constructor(words: readonly string[]) {
    const end = words.includes('--') ? words.indexOf('--') : words.length;
    const isToolchain = (word: string, i: number): boolean => i < 2 && word.startsWith('+');
    this.toolchain = words.slice(0, end).filter(isToolchain);
    this.own = words.slice(0, end).filter((word, i) => !isToolchain(word, i));
    this.passedOn = words.slice(end);
    this.name = this.own[0];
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
    return this.own.flatMap((word, i) =>
      word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : this.own[i - 1] === flag ? word : [],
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
    return ['cargo', ...this.toolchain, ...own, ...profile, ...extra, ...this.passedOn];
  }
}
