package llvm

// #include <llvm-c/TargetMachine.h>
import "C"

import (
	"regexp"
	"strconv"
	"sync"
)

// The assembly printer of every target marks spills in these words. The C API has no other report of them.
var spillComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m) (\d+)-byte (?:Folded )?Spill$`) })

// SpillBytes compiles a module, and adds up the stores that register allocation gives it.
func (t Machine) SpillBytes(m Module) (total uint64, err error) {
	C.LLVMSetTargetMachineAsmVerbosity(t.ref, 1)
	defer C.LLVMSetTargetMachineAsmVerbosity(t.ref, 0)
	text, err := t.Assembly(m)
	for _, match := range spillComment().FindAllSubmatch(text, -1) {
		bytes, _ := strconv.ParseUint(string(match[1]), 10, 32) // the pattern admits only digits
		total += bytes
	}
	return total, err
}
