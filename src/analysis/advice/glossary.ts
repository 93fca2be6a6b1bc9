/** Names that stand for no cause to remove, and what they tell. */
export const GLOSSARY: readonly { names: readonly string[]; meaning: string }[] = [
  {
    names: ['Vectorized'],
    meaning:
      'The loop was vectorized. The width is how many iterations one instruction covers, and the interleave count how many such instructions one pass of the loop issues side by side.',
  },
  {
    names: ['Interleaved'],
    meaning: 'Several iterations were placed side by side in scalar code. The loop is not vectorized.',
  },
  {
    names: ['MissedDetails'],
    meaning: 'The loop was not vectorized. The reasons are separate remarks, which `optlens findings` joins to it.',
  },
  {
    names: ['InterleavingNotBeneficial', 'InterleavingNotBeneficialAndDisabled', 'InterleavingBeneficialButDisabled'],
    meaning: 'The compiler did not place several iterations side by side. That says nothing about vectorization.',
  },
  {
    names: ['Inlined', 'AlwaysInline', 'sil.Inlined'],
    meaning: "The call was replaced by a copy of the function's body.",
  },
  { names: ['FullyUnrolled'], meaning: 'The loop was replaced by one copy of its body for each iteration.' },
  { names: ['PartialUnrolled'], meaning: 'Each pass of the loop now does several iterations, one after the other.' },
  { names: ['Peeled'], meaning: 'The first iterations were copied out in front of the loop.' },
  {
    names: ['ProcessLoopStridedStore', 'ProcessLoopStoreOfLoopLoad'],
    meaning: 'The loop fills or copies memory, and was replaced by a call to `memset`, `memcpy` or `memmove`.',
  },
  { names: ['Hoisted', 'PromoteLoopAccessesToScalar'], meaning: 'Work that does not change was moved out of a loop.' },
  { names: ['LoadElim', 'LoadPRE'], meaning: 'A load was removed, because its value was already known.' },
  {
    names: ['StoresVectorized', 'VectorizedList', 'VectorizedHorizontalReduction'],
    meaning: 'Similar statements in straight-line code were merged into vector instructions.',
  },
  {
    names: ['NotPossible', 'NotBeneficial', 'HorSLPNotBeneficial'],
    meaning:
      'The compiler tried to merge statements in straight-line code into vector instructions, and did not. It tries nearly everywhere, so this seldom matters.',
  },
  {
    names: ['FastISelFailure'],
    meaning:
      'The quick instruction selector of unoptimized code passed an instruction on to the full one. It is harmless.',
  },
  { names: ['InstructionCount', 'InstructionMix'], meaning: 'How many machine instructions a function or block has.' },
  {
    names: ['Deferred', 'DeferredCall'],
    meaning:
      'The remarks end before link-time optimization, which may still inline the call. `optlens build` links, and settles it.',
  },
  {
    names: ['NoRemark'],
    meaning: 'The loop is in the machine code, but neither a remark nor the code shows why it is scalar.',
  },
  {
    names: ['Undecoded'],
    meaning: 'optlens decodes x86-64 and AArch64. On other targets the remarks decide, and this loop has none.',
  },
  {
    names: ['OnlyCall'],
    meaning: 'GCC inlines the only call to a static function without a record. The assembly of a capture settles it.',
  },
  {
    names: ['Scalarized'],
    meaning:
      'The vectorizer took the loop, but the target lacks its operations, so the machine code works on one value at a time.',
  },
  {
    names: ['CopyRemoved'],
    meaning:
      'The compiler deleted a copy of the loop. Another may be left around an inner loop, which no remark would mention. The assembly of a capture settles it.',
  },
  { names: ['CallRemoved'], meaning: 'No copy of the call is left, because the code around it was removed.' },
];
