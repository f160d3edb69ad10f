package unspecified

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// valuePromises are the attributes that turn an unexpected value into poison or undefined behaviour.
var valuePromises = []string{"noundef", "nofpclass"}

// DropPromises removes what a front end claims of values that a kernel may well have.
//
// Under -cl-finite-math-only a result is unspecified if a NaN or an infinity is involved, but the
// flags nnan and ninf make it poison. And a bool in memory may hold any byte that the host put there.
func DropPromises(f llvm.Value) {
	f.RemoveOption("no-nans-fp-math")
	f.RemoveOption("no-infs-fp-math")
	dropAttributes(len(f.Params()), f.RemoveAttribute)
	for _, instruction := range f.Instructions() {
		const finite = llvm.NoNaNs | llvm.NoInfs
		if flags := instruction.FastMath(); flags&finite != 0 {
			instruction.SetFastMath(flags &^ finite)
		}
		switch instruction.Opcode() {
		case llvm.Call:
			dropAttributes(instruction.NumOperands()-1, instruction.RemoveCallAttribute)
		case llvm.Load:
			instruction.RemoveMetadata("noundef")
			instruction.RemoveMetadata("range")
		}
	}
}

func dropAttributes(params int, remove func(llvm.Place, string)) {
	for _, name := range valuePromises {
		remove(llvm.OnResult, name)
		for i := range params {
			remove(llvm.OnParam(i), name)
		}
	}
}
