import type { Label } from './labels.ts';
import type { ListedFunction, Listing } from './listing.ts';

/** Follows which function the scan is in. */
export class FunctionTracker {
  /** Symbols that a directive has made global or given a type. */
  readonly declared = new Set<Label>();
  current: ListedFunction | null = null;
  /** A label that starts a function, if an instruction follows. */
  private entry = 0 as Label;
  /** Between `.cfi_startproc` and `.cfi_endproc`, where no label starts a function. */
  isInFrame = false;
  hasEnded = false;

  constructor(private readonly listing: Listing) {}

  symbol(label: Label): void {
    const { listing } = this;
    const isInside =
      this.isInFrame || (this.current && !this.hasEnded && !listing.isMachO && !this.declared.has(label));
    if (/\.cold(\.\d+)?$/.test(this.current && !listing.isMachO ? listing.labels.name(label) : ''))
      listing.code.endPart();
    else if (!isInside) {
      this.entry = label;
      this.current = null;
    }
  }

  /** The function that an instruction belongs to. */
  around(instruction: number): ListedFunction {
    if (!this.current) {
      this.current = { label: this.entry, start: instruction, end: instruction, transfers: [] };
      this.hasEnded = false;
      this.listing.functions.push(this.current);
    }
    return this.current;
  }
}
