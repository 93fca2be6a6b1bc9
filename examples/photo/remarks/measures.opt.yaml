--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 33 }
Function:        histogram
Args:
  - String:          'hoisting '
  - Inst:            getelementptr
    DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 33 }
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 33 }
Function:        histogram
Args:
  - String:          'hoisting '
  - Inst:            load
    DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 33 }
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressCondExecuted
DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 58 }
Function:        histogram
Args:
  - String:          failed to hoist load with loop-invariant address because load is conditionally executed
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 58 }
Function:        histogram
Args:
  - String:          'hoisting '
  - Inst:            load
    DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 58 }
...
--- !Passed
Pass:            loop-idiom
Name:            ProcessLoopStridedStore
DebugLoc:        { File: 'src/measures.c', Line: 4, Column: 59 }
Function:        histogram
Args:
  - String:          'Transformed loop-strided store in '
  - Function:        histogram
    DebugLoc:        { File: 'src/measures.c', Line: 3, Column: 0 }
  - String:          ' function into a call to '
  - NewFunction:     llvm.memset.p0.i64
  - String:          '() intrinsic'
  - FromBlock:       ''
  - ToBlock:         ''
...
--- !Passed
Pass:            loop-delete
Name:            Invariant
DebugLoc:        { File: 'src/measures.c', Line: 4, Column: 3 }
Function:        histogram
Args:
  - String:          Loop deleted because it is invariant
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 33 }
Function:        checksum
Args:
  - String:          'hoisting '
  - Inst:            getelementptr
    DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 33 }
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 33 }
Function:        checksum
Args:
  - String:          'hoisting '
  - Inst:            load
    DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 33 }
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressCondExecuted
DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 66 }
Function:        checksum
Args:
  - String:          failed to hoist load with loop-invariant address because load is conditionally executed
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 66 }
Function:        checksum
Args:
  - String:          'hoisting '
  - Inst:            load
    DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 66 }
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantIdentifyArrayBounds
DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 44 }
Function:        histogram
Args:
  - String:          'loop not vectorized: '
  - String:          cannot identify array bounds
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 3 }
Function:        histogram
Args:
  - String:          loop not vectorized
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: 'src/measures.c', Line: 5, Column: 3 }
Function:        histogram
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '4'
  - String:          ' with run-time trip count'
...
--- !AnalysisFPCommute
Pass:            loop-vectorize
Name:            CantReorderFPOps
DebugLoc:        { File: 'src/measures.c', Line: 12, Column: 11 }
Function:        mean_level
Args:
  - String:          'loop not vectorized: cannot prove it is safe to reorder floating-point operations'
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: 'src/measures.c', Line: 10, Column: 3 }
Function:        mean_level
Args:
  - String:          loop not vectorized
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: 'src/measures.c', Line: 10, Column: 3 }
Function:        mean_level
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '2'
...
--- !Analysis
Pass:            loop-vectorize
Name:            NonReductionValueUsedOutsideLoop
DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 3 }
Function:        checksum
Args:
  - String:          'loop not vectorized: '
  - String:          value that could not be identified as reduction is used outside the loop
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 3 }
Function:        checksum
Args:
  - String:          loop not vectorized
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: 'src/measures.c', Line: 19, Column: 3 }
Function:        checksum
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '4'
  - String:          ' with run-time trip count'
...
--- !Missed
Pass:            regalloc
Name:            SpillReloadCopies
DebugLoc:        { File: 'src/measures.c', Line: 3, Column: 1 }
Function:        histogram
Args:
  - NumVRCopies:     '4'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '3.625000e+00'
  - String:          ' total copies cost '
  - String:          generated in function
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/measures.c', Line: 3, Column: 0 }
Function:        histogram
Args:
  - NumStackBytes:   '24'
  - String:          ' stack bytes in function '''
  - Function:        histogram
  - String:          ''''
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/measures.c', Line: 8, Column: 0 }
Function:        mean_level
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        mean_level
  - String:          ''''
...
--- !Missed
Pass:            regalloc
Name:            SpillReloadCopies
DebugLoc:        { File: 'src/measures.c', Line: 17, Column: 1 }
Function:        checksum
Args:
  - NumVRCopies:     '1'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '6.250000e-01'
  - String:          ' total copies cost '
  - String:          generated in function
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/measures.c', Line: 17, Column: 0 }
Function:        checksum
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        checksum
  - String:          ''''
...
