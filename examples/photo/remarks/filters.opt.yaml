--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 24 }
Function:        brighten
Args:
  - String:          ''''
  - Callee:          saturate
    DebugLoc:        { File: 'src/filters.c', Line: 4, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          brighten
    DebugLoc:        { File: 'src/filters.c', Line: 6, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-30'
  - String:          ', threshold='
  - Threshold:       '375'
  - String:          ')'
  - String:          ' at callsite '
  - String:          brighten
  - String:          ':'
  - Line:            '2'
  - String:          ':'
  - Column:          '24'
  - String:          ';'
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 33 }
Function:        brighten
Args:
  - String:          'hoisting '
  - Inst:            getelementptr
    DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 33 }
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 33 }
Function:        brighten
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 40 }
Function:        brighten
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 40 }
Function:        brighten
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 52 }
Function:        brighten
Args:
  - String:          'hoisting '
  - Inst:            zext
    DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 52 }
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 33 }
Function:        brighten
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            gvn
Name:            LoadClobbered
DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 40 }
Function:        brighten
Args:
  - String:          'load of type '
  - Type:            ptr
  - String:          ' not eliminated'
  - String:          ' because it is clobbered by '
  - ClobberedBy:     store
    DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 22 }
...
--- !Missed
Pass:            gvn
Name:            LoadClobbered
DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 33 }
Function:        brighten
Args:
  - String:          'load of type '
  - Type:            i64
  - String:          ' not eliminated'
  - String:          ' in favor of '
  - OtherAccess:     load
    DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 33 }
  - String:          ' because it is clobbered by '
  - ClobberedBy:     store
    DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 22 }
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 40 }
Function:        brighten
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 33 }
Function:        brighten
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 21, Column: 31 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 22, Column: 24 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 21, Column: 31 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 22, Column: 24 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 30 }
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            icmp
    DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 30 }
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 21, Column: 31 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 22, Column: 24 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 21, Column: 31 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 22, Column: 24 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Passed
Pass:            loop-delete
Name:            Invariant
DebugLoc:        { File: 'src/filters.c', Line: 20, Column: 3 }
Function:        blur_rows
Args:
  - String:          Loop deleted because it is invariant
...
--- !Missed
Pass:            gvn
Name:            LoadClobbered
DebugLoc:        { File: 'src/filters.c', Line: 21, Column: 31 }
Function:        blur_rows
Args:
  - String:          'load of type '
  - Type:            ptr
  - String:          ' not eliminated'
  - String:          ' because it is clobbered by '
  - ClobberedBy:     store
    DebugLoc:        { File: 'src/filters.c', Line: 24, Column: 13 }
...
--- !Missed
Pass:            gvn
Name:            LoadClobbered
DebugLoc:        { File: 'src/filters.c', Line: 22, Column: 24 }
Function:        blur_rows
Args:
  - String:          'load of type '
  - Type:            ptr
  - String:          ' not eliminated'
  - String:          ' because it is clobbered by '
  - ClobberedBy:     store
    DebugLoc:        { File: 'src/filters.c', Line: 24, Column: 13 }
...
--- !Missed
Pass:            gvn
Name:            LoadClobbered
DebugLoc:        { File: 'src/filters.c', Line: 24, Column: 34 }
Function:        blur_rows
Args:
  - String:          'load of type '
  - Type:            i8
  - String:          ' not eliminated'
  - String:          ' because it is clobbered by '
  - ClobberedBy:     store
    DebugLoc:        { File: 'src/filters.c', Line: 24, Column: 13 }
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 21, Column: 31 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 22, Column: 24 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/filters.c', Line: 33, Column: 18 }
Function:        find_edges
Args:
  - Callee:          image_at
  - String:          ' will not be inlined into '
  - Caller:          find_edges
    DebugLoc:        { File: 'src/filters.c', Line: 28, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/filters.c', Line: 34, Column: 24 }
Function:        find_edges
Args:
  - Callee:          image_at
  - String:          ' will not be inlined into '
  - Caller:          find_edges
    DebugLoc:        { File: 'src/filters.c', Line: 28, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/filters.c', Line: 35, Column: 22 }
Function:        find_edges
Args:
  - Callee:          image_at
  - String:          ' will not be inlined into '
  - Caller:          find_edges
    DebugLoc:        { File: 'src/filters.c', Line: 28, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: 'src/filters.c', Line: 36, Column: 15 }
Function:        find_edges
Args:
  - String:          ''''
  - Callee:          saturate
    DebugLoc:        { File: 'src/filters.c', Line: 4, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          find_edges
    DebugLoc:        { File: 'src/filters.c', Line: 28, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15030'
  - String:          ', threshold='
  - Threshold:       '787'
  - String:          ')'
  - String:          ' at callsite '
  - String:          find_edges
  - String:          ':'
  - Line:            '8'
  - String:          ':'
  - Column:          '15'
  - String:          ';'
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 35, Column: 40 }
Function:        find_edges
Args:
  - String:          'hoisting '
  - Inst:            add
    DebugLoc:        { File: 'src/filters.c', Line: 35, Column: 40 }
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 32, Column: 26 }
Function:        find_edges
Args:
  - String:          'hoisting '
  - Inst:            icmp
    DebugLoc:        { File: 'src/filters.c', Line: 32, Column: 26 }
...
--- !Passed
Pass:            loop-delete
Name:            Invariant
DebugLoc:        { File: 'src/filters.c', Line: 31, Column: 3 }
Function:        find_edges
Args:
  - String:          Loop deleted because it is invariant
...
--- !Analysis
Pass:            loop-vectorize
Name:            UnsupportedUncountableLoop
DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 3 }
Function:        brighten
Args:
  - String:          'loop not vectorized: '
  - String:          Cannot vectorize uncountable loop
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantIdentifyArrayBounds
DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 33 }
Function:        brighten
Args:
  - String:          'loop not vectorized: '
  - String:          cannot identify array bounds
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 3 }
Function:        brighten
Args:
  - String:          loop not vectorized
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 8, Column: 40 }
Function:        brighten
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 7, Column: 33 }
Function:        brighten
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Passed
Pass:            loop-vectorize
Name:            Vectorized
DebugLoc:        { File: 'src/filters.c', Line: 14, Column: 3 }
Function:        blend
Args:
  - String:          'vectorized '
  - String:          ''
  - String:          'loop (vectorization width: '
  - VectorizationFactor: '16'
  - String:          ', interleaved count: '
  - InterleaveCount: '2'
  - String:          ')'
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: 'src/filters.c', Line: 14, Column: 3 }
Function:        blend
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '2'
  - String:          ' with run-time trip count'
...
--- !Analysis
Pass:            loop-vectorize
Name:            InterleavingNotBeneficial
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - String:          the cost-model indicates that interleaving is not beneficial
...
--- !Passed
Pass:            loop-vectorize
Name:            Vectorized
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - String:          'vectorized '
  - String:          ''
  - String:          'loop (vectorization width: '
  - VectorizationFactor: '16'
  - String:          ', interleaved count: '
  - InterleaveCount: '1'
  - String:          ')'
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '2'
  - String:          ' with run-time trip count'
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 21, Column: 31 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
DebugLoc:        { File: 'src/filters.c', Line: 22, Column: 24 }
Function:        blur_rows
Args:
  - String:          failed to move load with loop-invariant address because the loop may invalidate its value
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            icmp
    DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            icmp
    DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
...
--- !Passed
Pass:            licm
Name:            Hoisted
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            and
...
--- !Passed
Pass:            licm
Name:            Hoisted
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            and
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            icmp
    DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
...
--- !Passed
Pass:            licm
Name:            Hoisted
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            or
...
--- !Passed
Pass:            licm
Name:            Hoisted
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            or
...
--- !Passed
Pass:            licm
Name:            Hoisted
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            icmp
...
--- !Passed
Pass:            licm
Name:            Hoisted
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            and
...
--- !Passed
Pass:            licm
Name:            Hoisted
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            or
...
--- !Passed
Pass:            licm
Name:            Hoisted
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            or
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - String:          'hoisting '
  - Inst:            icmp
    DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeLibcall
DebugLoc:        { File: 'src/filters.c', Line: 33, Column: 18 }
Function:        find_edges
Args:
  - String:          'loop not vectorized: '
  - String:          call instruction cannot be vectorized
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeLibcall
DebugLoc:        { File: 'src/filters.c', Line: 34, Column: 24 }
Function:        find_edges
Args:
  - String:          'loop not vectorized: '
  - String:          call instruction cannot be vectorized
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeLibcall
DebugLoc:        { File: 'src/filters.c', Line: 35, Column: 22 }
Function:        find_edges
Args:
  - String:          'loop not vectorized: '
  - String:          call instruction cannot be vectorized
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeInstruction
DebugLoc:        { File: 'src/filters.c', Line: 32, Column: 5 }
Function:        find_edges
Args:
  - String:          'loop not vectorized: '
  - String:          instruction cannot be vectorized
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: 'src/filters.c', Line: 32, Column: 5 }
Function:        find_edges
Args:
  - String:          loop not vectorized
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/filters.c', Line: 6, Column: 0 }
Function:        brighten
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        brighten
  - String:          ''''
...
--- !Missed
Pass:            regalloc
Name:            SpillReloadCopies
DebugLoc:        { File: 'src/filters.c', Line: 11, Column: 1 }
Function:        blend
Args:
  - NumVRCopies:     '5'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '1.091309e+00'
  - String:          ' total copies cost '
  - String:          generated in function
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/filters.c', Line: 11, Column: 0 }
Function:        blend
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        blend
  - String:          ''''
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - NumVRCopies:     '3'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '1.920000e+02'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: 'src/filters.c', Line: 23, Column: 5 }
Function:        blur_rows
Args:
  - NumVRCopies:     '2'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '4.360000e+02'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: 'src/filters.c', Line: 20, Column: 3 }
Function:        blur_rows
Args:
  - NumReloads:      '9'
  - String:          ' reloads '
  - TotalReloadsCost: '4.525000e+01'
  - String:          ' total reloads cost '
  - NumFoldedReloads: '1'
  - String:          ' folded reloads '
  - TotalFoldedReloadsCost: '1.600000e+01'
  - String:          ' total folded reloads cost '
  - NumVRCopies:     '15'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '7.461875e+02'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Missed
Pass:            regalloc
Name:            SpillReloadCopies
DebugLoc:        { File: 'src/filters.c', Line: 18, Column: 1 }
Function:        blur_rows
Args:
  - NumSpills:       '9'
  - String:          ' spills '
  - TotalSpillsCost: '6.000000e+00'
  - String:          ' total spills cost '
  - NumReloads:      '9'
  - String:          ' reloads '
  - TotalReloadsCost: '4.525000e+01'
  - String:          ' total reloads cost '
  - NumFoldedReloads: '1'
  - String:          ' folded reloads '
  - TotalFoldedReloadsCost: '1.600000e+01'
  - String:          ' total folded reloads cost '
  - NumVRCopies:     '17'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '7.471875e+02'
  - String:          ' total copies cost '
  - String:          generated in function
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/filters.c', Line: 18, Column: 0 }
Function:        blur_rows
Args:
  - NumStackBytes:   '48'
  - String:          ' stack bytes in function '''
  - Function:        blur_rows
  - String:          ''''
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: 'src/filters.c', Line: 32, Column: 5 }
Function:        find_edges
Args:
  - NumReloads:      '3'
  - String:          ' reloads '
  - TotalReloadsCost: '1.536000e+03'
  - String:          ' total reloads cost '
  - NumVRCopies:     '13'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '6.656000e+03'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: 'src/filters.c', Line: 31, Column: 3 }
Function:        find_edges
Args:
  - NumSpills:       '2'
  - String:          ' spills '
  - TotalSpillsCost: '3.200000e+01'
  - String:          ' total spills cost '
  - NumReloads:      '5'
  - String:          ' reloads '
  - TotalReloadsCost: '1.568000e+03'
  - String:          ' total reloads cost '
  - NumFoldedReloads: '1'
  - String:          ' folded reloads '
  - TotalFoldedReloadsCost: '1.600000e+01'
  - String:          ' total folded reloads cost '
  - NumVRCopies:     '14'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '6.672000e+03'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Missed
Pass:            regalloc
Name:            SpillReloadCopies
DebugLoc:        { File: 'src/filters.c', Line: 28, Column: 1 }
Function:        find_edges
Args:
  - NumSpills:       '4'
  - String:          ' spills '
  - TotalSpillsCost: '3.350000e+01'
  - String:          ' total spills cost '
  - NumFoldedSpills: '1'
  - String:          ' folded spills '
  - TotalFoldedSpillsCost: '5.000000e-01'
  - String:          ' total folded spills cost '
  - NumReloads:      '5'
  - String:          ' reloads '
  - TotalReloadsCost: '1.568000e+03'
  - String:          ' total reloads cost '
  - NumFoldedReloads: '1'
  - String:          ' folded reloads '
  - TotalFoldedReloadsCost: '1.600000e+01'
  - String:          ' total folded reloads cost '
  - NumVRCopies:     '15'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '6.673000e+03'
  - String:          ' total copies cost '
  - String:          generated in function
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/filters.c', Line: 28, Column: 0 }
Function:        find_edges
Args:
  - NumStackBytes:   '88'
  - String:          ' stack bytes in function '''
  - Function:        find_edges
  - String:          ''''
...
