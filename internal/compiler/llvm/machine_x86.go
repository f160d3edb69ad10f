package llvm

// #include <llvm-c/Target.h>
import "C"

func init() {
	codeGenerators = append(codeGenerators, func() {
		C.LLVMInitializeX86TargetInfo()
		C.LLVMInitializeX86Target()
		C.LLVMInitializeX86TargetMC()
		C.LLVMInitializeX86AsmPrinter()
		C.LLVMInitializeX86AsmParser() // for the inline assembly of HIP's host code
	})
}
