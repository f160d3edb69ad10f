#include <llvm/IR/FMF.h>
#include <llvm/IR/Instruction.h>

extern "C" void heddle_clear_fast_math(void *instruction) {
    static_cast<llvm::Instruction *>(instruction)->copyFastMathFlags(llvm::FastMathFlags());
}
