package hip

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// signatureOption holds a kernel's signature as JSON. Program binaries store it.
const signatureOption = "heddle-signature"

type signature struct {
	// Parameters has the size and the alignment of each.
	Parameters [][2]uint32 `json:"parameters"`
	Arguments  []argument  `json:"arguments"`
}

// argument says where one of the function's arguments comes from.
type argument struct {
	Name      string `json:"name"`
	Parameter uint32 `json:"parameter"`
	Offset    uint32 `json:"offset"`
	t         llvm.Type
}

const (
	// A struct above largestSplit stays in the argument block, since every thread would need a copy.
	largestSplit = 512
	// mostMembers and mostArgumentBytes leave room in a GPU's 4 KiB of parameters.
	mostMembers, mostArgumentBytes = 48, 3072
	// longestPadding is the longest array of bytes that is taken for padding.
	longestPadding = 15
)

// DefineArguments gives each kernel of a whole program, with direct calls and no recursion, the
// arguments that the runtime passes. It reports whether it found any kernel to change.
func DefineArguments(m llvm.Module) (changed bool, err error) {
	kernels := slices.DeleteFunc(m.Functions(), func(f llvm.Value) bool {
		return !IsKernel(f) || f.IsDeclaration() || f.Option(signatureOption) != ""
	})
	if len(kernels) == 0 {
		return false, nil
	}
	sharedUsers, err := gatherDynamicShared(m)
	if err != nil {
		return false, err
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, kernel := range kernels {
		if err := redefine(b, kernel, sharedUsers[kernel]); err != nil {
			return false, err
		}
	}
	return true, nil
}

// signatureOf repeats the pointers and integers of each struct, such as a lambda's captures, as
// arguments of their own. The runtime then sees which memory the kernel reaches, and can specialise it.
func signatureOf(kernel llvm.Value) (s signature) {
	m := kernel.Module()
	var members []argument
	total := uint64(0)
	for i, param := range kernel.Params() {
		whole := argument{Name: strings.TrimSuffix(param.Name(), ".coerce"), Parameter: uint32(i), t: param.Type()}
		t, alignment := param.Type(), 1
		if byValue := kernel.TypeAttribute(llvm.OnParam(i), "byval"); !byValue.IsNil() {
			t, alignment = byValue, int(kernel.IntAttribute(llvm.OnParam(i), "align"))
			if found, splits := membersOf(m, t, whole); splits && m.SizeOf(t) <= largestSplit {
				members = append(members, found...)
			}
		} else if text := t.String(); text == "i1" || text == "bfloat" {
			whole.t = m.Context().Int(8 * int(m.SizeOf(t)))
		}
		total += m.SizeOf(t)
		s.Parameters = append(s.Parameters, [2]uint32{uint32(m.SizeOf(t)), uint32(max(alignment, m.AlignOf(t)))})
		s.Arguments = append(s.Arguments, whole)
	}
	if total <= mostArgumentBytes {
		s.Arguments = append(s.Arguments, members[:min(len(members), mostMembers)]...)
	}
	return s
}

// membersOf lists the pointers and integers in a part of a parameter. One with an array, which may
// be indexed, cannot be split into registers.
func membersOf(m llvm.Module, t llvm.Type, at argument) (members []argument, splits bool) {
	switch t.Kind() {
	case llvm.StructKind:
		for i, field := range t.Fields() {
			inner := at
			inner.Offset += uint32(m.OffsetOf(t, i))
			found, splits := membersOf(m, field, inner)
			if !splits {
				return nil, false
			}
			members = append(members, found...)
		}
		return members, true
	case llvm.ArrayKind:
		return nil, t.Element() == m.Context().Int(8) && t.Len() <= longestPadding
	}
	at.Name, at.t = fmt.Sprintf("%s+%d", at.Name, at.Offset), t
	if t == m.Context().Pointer(llvm.GenericSpace) {
		at.t = m.Context().Pointer(llvm.GlobalSpace) // The host can point to no other memory.
	} else if t != m.Context().Int(32) && t != m.Context().Int(64) {
		return nil, true
	}
	return []argument{at}, true
}

// redefine moves a kernel's body to a function with the arguments of its signature. The members are
// stored over a copy of their struct. Those are the same bytes, so a union or padding does no harm.
func redefine(b llvm.Builder, old llvm.Value, sharedUsers []llvm.Value) error {
	m, s, declared := old.Module(), signatureOf(old), len(old.Params())
	c := m.Context()
	if sharedUsers != nil {
		s.Arguments = append(s.Arguments, argument{Name: "dynamic shared memory", t: c.Pointer(llvm.LocalSpace)})
	}
	var types []llvm.Type
	for _, a := range s.Arguments {
		types = append(types, a.t)
	}
	name := old.Name()
	old.SetName("")
	kernel := m.AddFunction(name, llvm.FunctionType(c.Void(), types...))
	kernel.MakeKernel()
	kernel.CopyAttributes(llvm.OnFunction, old)
	kernel.TakeSubprogram(old)
	old.MoveBodyTo(kernel)
	params, copies := kernel.Params(), make([]llvm.Value, declared)
	start := afterVariables(kernel)
	for i, a := range s.Arguments {
		b.BeforeWithoutLine(start)
		switch {
		case i < declared && a.t == old.Params()[i].Type():
			kernel.CopyAttributes(llvm.OnParam(i), old)
			old.Params()[i].ReplaceWith(params[i])
		case i < declared && a.t.Bits() == 8:
			old.Params()[i].ReplaceWith(b.Cast(llvm.Trunc, params[i], c.Int(1)))
		case i < declared:
			old.Params()[i].ReplaceWith(b.Cast(llvm.BitCast, params[i], old.Params()[i].Type()))
		case a.t == c.Pointer(llvm.LocalSpace):
			replaceDynamicShared(sharedUsers, params[i])
		default:
			if copies[a.Parameter].IsNil() {
				copies[a.Parameter] = copyParameter(b, kernel, int(a.Parameter), s.Parameters[a.Parameter][1], start)
			}
			value := params[i]
			if a.t.Kind() == llvm.PointerKind {
				value = b.Cast(llvm.AddrSpaceCast, value, c.Pointer(llvm.GenericSpace))
			}
			b.Store(value, b.GEP(c.Int(8), copies[a.Parameter], llvm.ConstInt(c.Int(64), uint64(a.Offset)))).SetAlignment(1)
		}
	}
	old.ReplaceWith(llvm.Zero(old.Type())) // Only a launch from the device could use a kernel's address.
	old.DeleteFunction()
	text, err := json.Marshal(s)
	kernel.SetOption(signatureOption, string(text))
	return err
}

// copyParameter puts a private copy in place of a struct. It leaves the builder before start.
func copyParameter(b llvm.Builder, kernel llvm.Value, index int, alignment uint32, start llvm.Value) llvm.Value {
	m, param := kernel.Module(), kernel.Params()[index]
	t := kernel.TypeAttribute(llvm.OnParam(index), "byval")
	b.BeforeWithoutLine(kernel.EntryBlock().First())
	own := b.Alloca(t).SetAlignment(int(alignment))
	param.ReplaceWith(own)
	b.BeforeWithoutLine(start)
	size := llvm.ConstInt(m.Context().Int(64), m.SizeOf(t))
	b.Call(m.Intrinsic("llvm.memcpy", own.Type(), param.Type(), size.Type()), own, param, size, llvm.Zero(m.Context().Int(1)))
	return own
}

var typeNames = map[string]string{"i8": "char", "i16": "short", "i32": "int", "i64": "long", "half": "half", "float": "float", "double": "double"}

// Describe adds what is particular to HIP to the description of a kernel, which has its Args.
func Describe(kernel *abi.Kernel, f llvm.Value) error {
	var s signature
	if err := json.Unmarshal([]byte(f.Option(signatureOption)), &s); err != nil || len(s.Arguments) != len(kernel.Args) {
		return fmt.Errorf("the signature of kernel '%s' is malformed", kernel.Name)
	}
	for _, p := range s.Parameters {
		kernel.Parameters = append(kernel.Parameters, abi.Parameter{Size: p[0], Align: p[1]})
	}
	for i, a := range s.Arguments {
		arg := &kernel.Args[i]
		arg.Name, arg.Parameter, arg.ParameterOffset = a.Name, a.Parameter, a.Offset
		arg.TypeName = typeNames[f.Params()[i].Type().String()]
	}
	bound, err := strconv.ParseUint(f.Option(kernelOption), 10, 32)
	kernel.MaxGroupSize, kernel.SourceName = uint32(bound), clang.FunctionName(kernel.Name)
	kernel.SubGroupSize, kernel.LockStep, kernel.UniformGroups = abi.WarpSize, true, true
	return err
}
