package ir

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// Signature says how an intrinsic that works element by element is overloaded.
type Signature struct {
	// Overloads lists the arguments whose types name it; -1 is the result.
	Overloads []int
	// Immediate says that the last argument is a constant that stays a scalar.
	Immediate bool
}

// Intrinsics holds those that have a vector form, by name.
var Intrinsics = func() map[string]Signature {
	table := map[string]Signature{}
	for names, signature := range map[string]Signature{
		"bitreverse bswap ctpop fshl fshr smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat " +
			"ceil floor trunc round roundeven rint nearbyint copysign fabs fma sqrt canonicalize " +
			"minnum maxnum minimum maximum minimumnum maximumnum " +
			"sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow " +
			"smul.with.overflow umul.with.overflow": {Overloads: []int{0}},
		"abs ctlz cttz is.fpclass":                     {Overloads: []int{0}, Immediate: true},
		"fptosi.sat fptoui.sat scmp ucmp lrint llrint": {Overloads: []int{-1, 0}},
		"ldexp": {Overloads: []int{0, 1}},
	} {
		for name := range strings.FieldsSeq(names) {
			table["llvm."+name] = signature
		}
	}
	return table
}()

var reductions = map[string]Value{
	"add": {Op: llvm.Add}, "mul": {Op: llvm.Mul}, "and": {Op: llvm.And}, "or": {Op: llvm.Or}, "xor": {Op: llvm.Xor},
	"smin": {Op: Intrinsic, Name: "llvm.smin"}, "smax": {Op: Intrinsic, Name: "llvm.smax"},
	"umin": {Op: Intrinsic, Name: "llvm.umin"}, "umax": {Op: Intrinsic, Name: "llvm.umax"},
}

func (im *importer) call(v llvm.Value) []*Value {
	if name := frame.Primitive(v); name != "" {
		return im.primitive(v, name)
	}
	if strings.HasPrefix(v.Callee().Name(), frame.HelperPrefix) {
		return im.helper(v)
	}
	switch name := v.Callee().IntrinsicName(); name {
	case "llvm.lifetime.start", "llvm.lifetime.end", "llvm.assume", "llvm.experimental.noalias.scope.decl",
		"llvm.prefetch", "llvm.donothing", "llvm.sideeffect":
		return nil
	case "llvm.expect", "llvm.expect.with.probability":
		return im.get(v.Operand(0))
	case "llvm.memcpy", "llvm.memmove", "llvm.memset":
		im.fill(v, name)
		return nil
	case "llvm.trap", "llvm.debugtrap", "llvm.readcyclecounter":
		model := Value{Op: Intrinsic, Name: name, Flags: Ordered}
		if v.Type().Kind() != llvm.VoidKind {
			model.Type = v.Type()
		}
		return []*Value{im.Add(model)}
	default:
		return im.intrinsic(v, name)
	}
}

func (im *importer) intrinsic(v llvm.Value, name string) []*Value {
	if model, ok := reductions[strings.TrimPrefix(name, "llvm.vector.reduce.")]; ok {
		components := im.get(v.Operand(0))
		total := components[0]
		for _, component := range components[1:] {
			model.Type, model.Args = total.Type, []*Value{total, component}
			total = im.Add(model)
		}
		return []*Value{total}
	}
	if _, ok := Intrinsics[name]; !ok {
		return im.unsupported(v.Callee().Name())
	}
	model := Value{Op: Intrinsic, Name: name}
	if v.Type().Kind() != llvm.StructKind {
		return im.elementwise(model, v.Type(), v.Args())
	}
	// Each member of a result is a call of its own, with Aux counting from 1.
	var list []*Value
	for i := range v.Type().Len() {
		model.Aux = int64(i + 1)
		list = append(list, im.elementwise(model, v.Type().Field(i), v.Args())...)
	}
	return list
}

func (im *importer) primitive(v llvm.Value, name string) []*Value {
	if function, ok := strings.CutPrefix(name, "sleef_"); ok {
		return im.elementwise(Value{Op: Sleef, Name: function}, v.Type(), v.Args())
	}
	switch {
	case strings.HasPrefix(name, frame.MathPrefix):
		return im.elementwise(Value{Op: Intrinsic, Name: name}, v.Type(), v.Args())
	case name == "barrier":
		im.Add(Value{Op: Barrier})
		return nil
	case name == frame.Expect:
		model := Value{Op: Expect}
		for _, arg := range v.Args() {
			model.Args = append(model.Args, im.get(arg)[0])
		}
		if n, constant := model.Args[0].Int(); !constant || n == 0 {
			im.Add(model)
		}
		return nil
	case name == "sub_group_barrier":
		// A sub-group runs in lock step, so this only keeps accesses from being moved across it.
		im.Add(Value{Op: Collective, Name: "barrier"})
		return nil
	case strings.HasPrefix(name, "sub_group_"):
		return im.elementwise(Value{Op: Collective, Name: strings.TrimPrefix(name, "sub_group_")}, v.Type(), v.Args())
	case len(v.Args()) > 0 || v.Type().Kind() == llvm.VoidKind:
		return im.unsupported(frame.Prefix + name)
	}
	t := im.scalar(v.Type())
	query, suffix := name[:max(len(name)-2, 0)], name[max(len(name)-2, 0):]
	if query != "local_id" && query != "global_id" {
		return []*Value{im.New(Value{Op: Query, Type: t, Name: name})}
	}
	id := im.New(Value{Op: LocalID, Type: t, Aux: int64(slices.Index(frame.Dimensions[:], suffix))})
	if query == "global_id" {
		base := im.New(Value{Op: Query, Type: t, Name: "global_base" + suffix})
		id = im.Binary(llvm.Add, base, id)
	}
	return []*Value{id}
}

// TakesScalar reports whether the vector form of an operation takes a uniform argument as a scalar.
func (v *Value) TakesScalar(arg int) bool {
	switch v.Op {
	case llvm.Select, PtrAdd:
		return arg == 0
	case Intrinsic:
		return Intrinsics[v.Name].Immediate && arg == len(v.Args)-1
	}
	return false
}
