--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 15, Column: 23 }
Function:        main
Args:
  - Callee:          image_new
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 15, Column: 57 }
Function:        main
Args:
  - Callee:          image_new
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 15, Column: 91 }
Function:        main
Args:
  - Callee:          image_new
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 17, Column: 3 }
Function:        main
Args:
  - Callee:          blur_rows
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 18, Column: 3 }
Function:        main
Args:
  - Callee:          find_edges
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 19, Column: 3 }
Function:        main
Args:
  - Callee:          blend
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 21, Column: 19 }
Function:        main
Args:
  - Callee:          clock
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 26, Column: 29 }
Function:        main
Args:
  - Callee:          clock
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 29, Column: 3 }
Function:        main
Args:
  - Callee:          histogram
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 30, Column: 46 }
Function:        main
Args:
  - Callee:          mean_level
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 30, Column: 66 }
Function:        main
Args:
  - Callee:          checksum
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 30, Column: 3 }
Function:        main
Args:
  - Callee:          printf
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 31, Column: 3 }
Function:        main
Args:
  - Callee:          printf
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 32, Column: 3 }
Function:        main
Args:
  - Callee:          image_free
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 33, Column: 3 }
Function:        main
Args:
  - Callee:          image_free
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 34, Column: 3 }
Function:        main
Args:
  - Callee:          image_free
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 23, Column: 5 }
Function:        main
Args:
  - Callee:          blend
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/main.c', Line: 24, Column: 5 }
Function:        main
Args:
  - Callee:          brighten
  - String:          ' will not be inlined into '
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: 'src/main.c', Line: 16, Column: 3 }
Function:        main
Args:
  - String:          ''''
  - Callee:          draw_test_card
    DebugLoc:        { File: 'src/main.c', Line: 8, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          main
    DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-14985'
  - String:          ', threshold='
  - Threshold:       '250'
  - String:          ')'
  - String:          ' at callsite '
  - String:          main
  - String:          ':'
  - Line:            '2'
  - String:          ':'
  - Column:          '3'
  - String:          ';'
...
--- !Missed
Pass:            gvn
Name:            LoadClobbered
DebugLoc:        { File: 'src/main.c', Line: 16, Column: 3 }
Function:        main
Args:
  - String:          'load of type '
  - Type:            ptr
  - String:          ' not eliminated'
  - String:          ' because it is clobbered by '
  - ClobberedBy:     call
    DebugLoc:        { File: 'src/main.c', Line: 15, Column: 91 }
...
--- !Missed
Pass:            gvn
Name:            LoadClobbered
DebugLoc:        { File: 'src/main.c', Line: 16, Column: 3 }
Function:        main
Args:
  - String:          'load of type '
  - Type:            ptr
  - String:          ' not eliminated'
  - String:          ' because it is clobbered by '
  - ClobberedBy:     call
    DebugLoc:        { File: 'src/main.c', Line: 15, Column: 91 }
...
--- !Analysis
Pass:            loop-vectorize
Name:            InterleavingNotBeneficial
DebugLoc:        { File: 'src/main.c', Line: 11, Column: 5 }
Function:        main
Args:
  - String:          the cost-model indicates that interleaving is not beneficial
...
--- !Passed
Pass:            loop-vectorize
Name:            Vectorized
DebugLoc:        { File: 'src/main.c', Line: 11, Column: 5 }
Function:        main
Args:
  - String:          'vectorized '
  - String:          ''
  - String:          'loop (vectorization width: '
  - VectorizationFactor: '16'
  - String:          ', interleaved count: '
  - InterleaveCount: '1'
  - String:          ')'
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeLibcall
DebugLoc:        { File: 'src/main.c', Line: 23, Column: 5 }
Function:        main
Args:
  - String:          'loop not vectorized: '
  - String:          call instruction cannot be vectorized
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeLibcall
DebugLoc:        { File: 'src/main.c', Line: 24, Column: 5 }
Function:        main
Args:
  - String:          'loop not vectorized: '
  - String:          call instruction cannot be vectorized
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeInstruction
DebugLoc:        { File: 'src/main.c', Line: 22, Column: 3 }
Function:        main
Args:
  - String:          'loop not vectorized: '
  - String:          instruction cannot be vectorized
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: 'src/main.c', Line: 22, Column: 3 }
Function:        main
Args:
  - String:          loop not vectorized
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: 'src/main.c', Line: 22, Column: 3 }
Function:        main
Args:
  - NumVRCopies:     '3'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '9.600000e+01'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: 'src/main.c', Line: 11, Column: 5 }
Function:        main
Args:
  - NumVRCopies:     '8'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '8.192000e+03'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Missed
Pass:            regalloc
Name:            LoopSpillReloadCopies
DebugLoc:        { File: 'src/main.c', Line: 10, Column: 3 }
Function:        main
Args:
  - NumVRCopies:     '13'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '8.352000e+03'
  - String:          ' total copies cost '
  - String:          generated in loop
...
--- !Missed
Pass:            regalloc
Name:            SpillReloadCopies
DebugLoc:        { File: 'src/main.c', Line: 14, Column: 1 }
Function:        main
Args:
  - NumSpills:       '2'
  - String:          ' spills '
  - TotalSpillsCost: '2.000000e+00'
  - String:          ' total spills cost '
  - NumReloads:      '2'
  - String:          ' reloads '
  - TotalReloadsCost: '2.000000e+00'
  - String:          ' total reloads cost '
  - NumVRCopies:     '29'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '8.461000e+03'
  - String:          ' total copies cost '
  - String:          generated in function
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/main.c', Line: 14, Column: 0 }
Function:        main
Args:
  - NumStackBytes:   '1176'
  - String:          ' stack bytes in function '''
  - Function:        main
  - String:          ''''
...
