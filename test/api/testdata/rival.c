// Stands for another LLVM and for an old libstdc++: whoever calls it ends.
#include <stdlib.h>

void LLVMContextCreate(void) { abort(); }
void _Znwm(void) { abort(); } // operator new
