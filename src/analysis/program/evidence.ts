import type { Build } from '../../model/build.ts';
import { RemarkReader } from '../remarks/remark-reader.ts';
import { Functions } from './functions.ts';
import { Syntax } from './syntax.ts';

/** A build's remarks, source and functions, indexed for the joins that make its sites. */
export class Evidence extends RemarkReader {
  readonly syntax: Syntax;
  readonly functions: Functions;

  /** Sites outside the user's code are only counted, unless `external` asks for them. */
  constructor(
    readonly build: Build,
    readonly external: boolean,
  ) {
    super(build);
    this.syntax = new Syntax(build);
    this.functions = new Functions(build, this, this.syntax);
  }
}
