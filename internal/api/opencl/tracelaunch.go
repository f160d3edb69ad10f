package opencl

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/api/trace"
	"github.com/heddle-cl/heddle/internal/core"
)

// traceLaunch shows what a kernel is about to be launched with.
func traceLaunch(k *core.Kernel, r core.Range) {
	var parts []string
	for i, arg := range k.Description().Args {
		parts = append(parts, arg.Name+"="+traceKernelArg(arg, k.ArgValue(i)))
	}
	sizes := " global=" + traceItems(r.Global[:r.Dims])
	if r.Local[0] != 0 {
		sizes += " local=" + traceItems(r.Local[:r.Dims])
	}
	if r.Offset != [3]uint64{} {
		sizes += " offset=" + traceItems(r.Offset[:r.Dims])
	}
	tracing.Line("%s(%s)%s", tracing.Paint(trace.Cyan, "launch "+k.Description().Name), strings.Join(parts, ", "), sizes)
}

func traceKernelArg(arg abi.Arg, value core.ArgValue) string {
	switch {
	case !value.Set:
		return "(not set)"
	case value.Mem != nil:
		name := "mem"
		if m, ok := value.Mem.Owner.(*memory); ok {
			name = handleName(m.handle)
		}
		return fmt.Sprintf("%s(%d bytes)", name, value.Mem.Size())
	case arg.Kind == abi.ArgLocal:
		return fmt.Sprintf("local(%d bytes)", value.LocalBytes)
	case arg.Kind != abi.ArgValue:
		return showAddress(uintptr(binary.LittleEndian.Uint64(value.Bytes)))
	}
	return trace.KernelValue(arg.TypeName, value.Bytes)
}

// traceArgValue shows the bytes for a kernel's argument as its type, if there is such an argument.
func traceArgValue(id kernelID, index uint32, data []byte) string {
	if k, err := id.get(); err == nil {
		if arg, err := k.core.Arg(int(index)); err == nil && len(data) == int(arg.Size) && trace.IsNumeric(arg.TypeName) {
			return trace.KernelValue(arg.TypeName, data)
		}
	}
	return traceBytes(data)
}
