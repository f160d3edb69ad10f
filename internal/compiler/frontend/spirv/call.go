package spirv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// BuiltInPrefix starts the symbol of each built-in function that an instruction calls. A module, or
// one that it is linked with, may export a function of its own under a built-in's symbol, so the
// prefix must stay until the executable is linked.
const BuiltInPrefix = "spirv.builtin."

// effects is the attribute group of a function's declaration.
type effects string

const (
	impure    effects = " #0"
	pure      effects = " #1"
	intrinsic effects = ""
)

// callText declares a function and returns a call of it.
func (t *translator) callText(result *typ, name string, attributes effects, args ...value) string {
	convention, callee := "spir_func ", symbol(BuiltInPrefix+name)
	if attributes == intrinsic {
		convention, callee = "", symbol(name)
	}
	if _, ok := t.declarations[callee]; !ok {
		params := join(args, func(v value) string { return v.typ.llvm })
		t.declarations[callee] = fmt.Sprintf("declare %s%s %s(%s)%s", convention, result, callee, params, attributes)
	}
	return fmt.Sprintf("call %s%s %s(%s)", convention, result, callee, join(args, value.String))
}

func (t *translator) call(result *typ, name string, attributes effects, args ...value) value {
	return t.emit(result, "%s", t.callText(result, name, attributes, args...))
}

// overloaded calls an LLVM intrinsic that is overloaded on its integer result.
func (t *translator) overloaded(name string, result *typ, args ...value) value {
	suffix := result.scalar().llvm
	if result.kind == kindVector {
		suffix = fmt.Sprintf("v%d%s", result.count, suffix)
	}
	return t.call(result, "llvm."+name+"."+suffix, intrinsic, args...)
}

// A param is an argument of a built-in function, with what its OpenCL C type
// says and its SPIR-V type does not. For a pointer that is said of the pointee.
type param struct {
	value
	signed   bool
	constant bool
	enum     string
}

func plain(v value) param     { return param{value: v} }
func signed(v value) param    { return param{value: v, signed: true} }
func constData(v value) param { return param{value: v, constant: true} }

// builtIn calls an OpenCL C built-in function by its mangled name.
func (t *translator) builtIn(result *typ, name string, attributes effects, params ...param) value {
	args := make([]value, len(params))
	for i, p := range params {
		args[i] = p.value
	}
	return t.call(result, mangle(name, params), attributes, args...)
}

// mangle follows the Itanium C++ ABI, as clang does for overloadable functions.
func mangle(name string, params []param) string {
	text := "_Z" + sourceName(name)
	if len(params) == 0 {
		return text + "v"
	}
	var m mangler
	for _, p := range params {
		if p.typ.kind == kindPointer {
			text += m.pointer(p)
		} else {
			text += m.object(p.typ, p).short
		}
	}
	return text
}

func sourceName(name string) string { return strconv.Itoa(len(name)) + name }

// A mangler remembers the types that later parameters abbreviate.
type mangler struct{ seen []string }

// A spelling is a mangled type, in full and with abbreviations.
type spelling struct{ full, short string }

func (m *mangler) wrap(prefix string, inner spelling) spelling {
	s := spelling{prefix + inner.full, prefix + inner.short}
	switch i := slices.Index(m.seen, s.full); {
	case i < 0:
		m.seen = append(m.seen, s.full)
	case i == 0:
		s.short = "S_"
	default:
		s.short = "S" + strings.ToUpper(strconv.FormatInt(int64(i-1), 36)) + "_"
	}
	return s
}

func (m *mangler) pointer(p param) string {
	s := m.object(p.typ.pointee(), p)
	var qualifiers string
	if space := p.typ.addressSpace(); space != 0 {
		qualifiers = fmt.Sprintf("U3AS%d", space)
	}
	if p.constant {
		qualifiers += "K"
	}
	if qualifiers != "" {
		s = m.wrap(qualifiers, s)
	}
	return m.wrap("P", s).short
}

var (
	signedCodes   = map[int]string{8: "c", 16: "s", 32: "i", 64: "l"}
	unsignedCodes = map[int]string{8: "h", 16: "t", 32: "j", 64: "m"}
	floatCodes    = map[int]string{16: "Dh", 32: "f", 64: "d"}
	accessCodes   = [...]string{
		spv.AccessQualifierReadOnly: "_ro", spv.AccessQualifierWriteOnly: "_wo", spv.AccessQualifierReadWrite: "_rw",
	}
)

func (m *mangler) object(ty *typ, p param) spelling {
	var code string
	switch {
	case p.enum != "":
		return m.wrap(sourceName(p.enum), spelling{})
	case ty.kind == kindVector:
		return m.wrap(fmt.Sprintf("Dv%d_", ty.count), m.object(ty.elem, p))
	case ty.kind == kindImage:
		return m.wrap(sourceName("ocl_"+ty.name+accessCodes[ty.access]), spelling{})
	case ty.kind == kindSampler || ty.kind == kindHandle:
		return m.wrap(sourceName("ocl_"+ty.name), spelling{})
	case ty.kind == kindVoid:
		code = "v"
	case ty.kind == kindFloat:
		code = floatCodes[ty.bits]
	case ty.kind == kindInt && !ty.isStandard():
		panic(fail("no built-in function takes an integer of %d bits", ty.bits))
	case ty.kind == kindInt && p.signed:
		code = signedCodes[ty.bits]
	case ty.kind == kindInt:
		code = unsignedCodes[ty.bits]
	default:
		panic(fail("no built-in function takes a %s", ty))
	}
	return spelling{code, code}
}
