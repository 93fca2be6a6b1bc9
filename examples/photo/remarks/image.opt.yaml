--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/image.c', Line: 5, Column: 25 }
Function:        image_new
Args:
  - Callee:          calloc
  - String:          ' will not be inlined into '
  - Caller:          image_new
    DebugLoc:        { File: 'src/image.c', Line: 4, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/image.c', Line: 6, Column: 22 }
Function:        image_new
Args:
  - Callee:          abort
  - String:          ' will not be inlined into '
  - Caller:          image_new
    DebugLoc:        { File: 'src/image.c', Line: 4, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'src/image.c', Line: 10, Column: 40 }
Function:        image_free
Args:
  - Callee:          free
  - String:          ' will not be inlined into '
  - Caller:          image_free
    DebugLoc:        { File: 'src/image.c', Line: 10, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            regalloc
Name:            SpillReloadCopies
DebugLoc:        { File: 'src/image.c', Line: 4, Column: 1 }
Function:        image_new
Args:
  - NumVRCopies:     '6'
  - String:          ' virtual registers copies '
  - TotalCopiesCost: '5.999999e+00'
  - String:          ' total copies cost '
  - String:          generated in function
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/image.c', Line: 4, Column: 0 }
Function:        image_new
Args:
  - NumStackBytes:   '24'
  - String:          ' stack bytes in function '''
  - Function:        image_new
  - String:          ''''
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/image.c', Line: 10, Column: 0 }
Function:        image_free
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        image_free
  - String:          ''''
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: 'src/image.c', Line: 13, Column: 0 }
Function:        image_at
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        image_at
  - String:          ''''
...
