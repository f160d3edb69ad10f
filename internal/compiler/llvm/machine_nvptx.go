package llvm

// #include <llvm-c/Target.h>
import "C"

func init() {
	codeGenerators = append(codeGenerators, func() {
		C.LLVMInitializeNVPTXTargetInfo()
		C.LLVMInitializeNVPTXTarget()
		C.LLVMInitializeNVPTXTargetMC()
		C.LLVMInitializeNVPTXAsmPrinter()
	})
}
