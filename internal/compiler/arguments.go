package compiler

import (
	"errors"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/round"
)

// maxArgBytes bounds the argument block, far above any device's limit.
const maxArgBytes = 1 << 20

var (
	accesses   = map[string]abi.Access{"read_only": abi.AccessRead, "write_only": abi.AccessWrite, "read_write": abi.AccessReadWrite}
	qualifiers = map[string]abi.Qualifiers{"const": abi.Const, "restrict": abi.Restrict, "volatile": abi.Volatile}
	spaceKinds = map[int]abi.ArgKind{llvm.GlobalSpace: abi.ArgGlobal, llvm.ConstantSpace: abi.ArgConstant, llvm.LocalSpace: abi.ArgLocal}
	typeKinds  = map[string]abi.ArgKind{
		"spirv.Image": abi.ArgImage, "spirv.Sampler": abi.ArgSampler, "spirv.Pipe": abi.ArgPipe, "spirv.Queue": abi.ArgQueue,
	}
)

// describeArgs lays the argument block out, and reads the front end's notes on each argument.
func describeArgs(kernel *abi.Kernel, m llvm.Module, f llvm.Value) error {
	params := f.Params()
	notes := func(kind string) []string {
		operands, _ := f.Attachment(kind)
		texts := make([]string, len(params))
		for i := range min(len(operands), len(texts)) {
			texts[i] = operands[i].Text()
		}
		return texts
	}
	names, types, baseTypes := notes("kernel_arg_name"), notes("kernel_arg_type"), notes("kernel_arg_base_type")
	accessNames, qualifierLists := notes("kernel_arg_access_qual"), notes("kernel_arg_type_qual")
	var end uint64
	for i, param := range params {
		arg := abi.Arg{Name: names[i], TypeName: types[i], BaseTypeName: baseTypes[i], Access: accesses[accessNames[i]]}
		for word := range strings.FieldsSeq(qualifierLists[i]) {
			arg.Qualifiers |= qualifiers[word]
		}
		t := f.TypeAttribute(llvm.OnParam(i), "byval")
		if t.IsNil() {
			t = param.Type()
		}
		var err error
		arg.Kind, err = kindOf(t)
		if err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
		size, alignment := uint64(8), 8
		if arg.Kind == abi.ArgValue {
			size, alignment = m.SizeOf(t), max(m.AlignOf(t), int(f.IntAttribute(llvm.OnParam(i), "align")))
		}
		offset := round.Up(end, uint64(min(alignment, abi.ArgBlockAlign)))
		end = offset + size
		if end > maxArgBytes {
			return fmt.Errorf("its arguments take more than %d MiB", maxArgBytes>>20)
		}
		if arg.Kind == abi.ArgLocal {
			kernel.Uses |= abi.UsesGroups
		}
		arg.Offset, arg.Size = uint32(offset), uint32(size)
		kernel.Args = append(kernel.Args, arg)
	}
	kernel.ArgBytes = uint32(end)
	return nil
}

func kindOf(t llvm.Type) (abi.ArgKind, error) {
	kind, known := abi.ArgValue, true
	switch t.Kind() {
	case llvm.PointerKind:
		kind, known = spaceKinds[t.AddressSpace()]
	case llvm.TargetExtKind:
		kind, known = typeKinds[t.TargetName()]
	}
	if !known {
		return 0, errors.New("the host cannot pass a value of its type")
	}
	return kind, nil
}
