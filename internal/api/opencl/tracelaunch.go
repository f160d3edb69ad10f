package opencl

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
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
	tracing.line("%s(%s)%s", tracing.paint(cyan, "launch "+k.Description().Name), strings.Join(parts, ", "), sizes)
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
	if show := numberForm(&arg); show != nil {
		return show(value.Bytes)
	}
	return fmt.Sprintf("{% x}", value.Bytes[:min(len(value.Bytes), tracedBytes)])
}

// traceArgValue shows the bytes for a kernel's argument as its type, if there is such an argument.
func traceArgValue(id kernelID, index uint32, data []byte) string {
	if k, err := id.get(); err == nil {
		if arg, err := k.core.Arg(int(index)); err == nil && len(data) == int(arg.Size) && numberForm(arg) != nil {
			return numberForm(arg)(data)
		}
	}
	return traceBytes(data)
}

// numberForm returns nil for a type that is no number or vector.
func numberForm(arg *abi.Arg) func([]byte) string {
	return numberForms[strings.TrimRight(arg.TypeName, "0123456789")]
}

var numberForms = map[string]func([]byte) string{
	"char": traceNumbers[int8], "short": traceNumbers[int16], "int": traceNumbers[int32], "long": traceNumbers[int64],
	"uchar": traceNumbers[uint8], "ushort": traceNumbers[uint16], "uint": traceNumbers[uint32], "ulong": traceNumbers[uint64],
	"float": traceNumbers[float32], "double": traceNumbers[float64],
}

func traceNumbers[T any](data []byte) string {
	components := make([]T, len(data)/binary.Size(*new(T)))
	copy(bytesOf(components), data)
	if len(components) == 1 {
		return fmt.Sprint(components[0])
	}
	return traceItems(components)
}
