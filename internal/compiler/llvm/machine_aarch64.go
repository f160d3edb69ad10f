package llvm

// #include <llvm-c/Target.h>
import "C"

func init() {
	codeGenerators = append(codeGenerators, func() {
		C.LLVMInitializeAArch64TargetInfo()
		C.LLVMInitializeAArch64Target()
		C.LLVMInitializeAArch64TargetMC()
		C.LLVMInitializeAArch64AsmPrinter()
		C.LLVMInitializeAArch64AsmParser() // for inline assembly
	})
}
