package simd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/specialise"
	"github.com/heddle-cl/heddle/internal/compiler/unspecified"
)

const (
	inlinePasses = "globaldce,function(sroa),always-inline,globaldce,function(sroa)"

	combine = "instcombine<no-verify-fixpoint>"
	unroll  = "loop-unroll<O3;no-partial;no-runtime;no-upperbound;no-peeling>"

	// maxGroupSize bounds every local id and size, tiles included.
	maxGroupSize = 1 << 30
)

// scalarPasses is the part of -O2 that helps the vectoriser. Left out are
// passes that copy control flow, and those that widen or vectorise values.
var scalarPasses = []frame.Pass{
	{Name: "sroa"},
	{Name: "early-cse"},
	{Name: "simplifycfg"},
	{Name: combine},
	{Name: "reassociate"},
	{Name: "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>)", MostBlocks: frame.ManyBlocks},
	{Name: "loop(loop-rotate,loop-deletion)", MostBlocks: 2 * frame.ManyBlocks},
	{Name: "loop-mssa(licm,simple-loop-unswitch)", MostBlocks: frame.ManyBlocks},
	{Name: "simplifycfg"},
	{Name: combine},
	{Name: "loop(loop-deletion)"},
	{Name: unroll},
	// An inner loop that starts at the outer one's counter only now has a known length.
	{Name: "simplifycfg", MostBlocks: frame.ManyBlocks},
	{Name: unroll, MostBlocks: frame.ManyBlocks},
	{Name: "sroa"},
	{Name: "gvn<no-pre>"},
	{Name: combine},
	{Name: "dse"},
	{Name: "loop-mssa(licm)"},
	{Name: "adce"},
	{Name: "simplifycfg<hoist-common-insts;sink-common-insts;switch-range-to-icmp>"},
	{Name: combine},
	{Name: "infer-alignment"},
}

// prepare reduces a module to one optimised function that runs one work-item.
func prepare(machine llvm.Machine, m llvm.Module, request *abi.Generate) (*frame.Job, error) {
	kernel := request.Kernel
	item := m.Function(kernel.Name)
	if item.IsNil() || item.IsDeclaration() {
		return nil, errors.New("the program does not define it")
	}
	job := &frame.Job{Module: m, Item: item, Params: item.ValueType().Params(), Generate: *request}
	machine.Adopt(m)
	if kernel.Debug {
		exposeVariables(job)
	}
	defineSpaceTests(m)
	locals := isolate(job)
	if err := machine.RunPasses(m, passesFor(kernel, inlinePasses)); err != nil {
		return nil, err
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	copyStructArgs(job, b)
	specialise.Arguments(b, &job.Generate, job.Item, job.Item.Params())
	specialiseQueries(job, b)
	fixContraction(job, b)
	dropPrivateVolatile(job)
	widenScopes(job)
	specialise.Aliasing(&job.Generate, job.Item)
	relaxAlignment(job)
	if !kernel.Debug {
		if err := frame.Optimise(machine, m, scalarPasses); err != nil {
			return nil, err
		}
	}
	unspecified.DropFills(m)
	narrowThroughFloat(job, b)
	if err := makeTables(machine, job, b); err != nil {
		return nil, err
	}
	placeLocals(job, b, locals)
	return job, nil
}

// isolate makes the kernel the module's only root, and returns its local variables.
func isolate(job *frame.Job) (locals []string) {
	// A kernel may be named as a C library function that generated code calls.
	job.Item.SetName("heddle.item")
	for _, function := range job.Module.Functions() {
		if function.IsDeclaration() {
			continue
		}
		function.RemoveAttribute(llvm.OnFunction, "optnone")
		function.RemoveAttribute(llvm.OnFunction, "noinline")
		function.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
		function.SetOption("no-builtins", "")
		function.SetLinkage(llvm.Internal)
		for _, user := range function.Users() {
			if user.Opcode() == llvm.Call {
				user.RemoveCallAttribute(llvm.OnFunction, "noinline")
			}
		}
	}
	job.Item.SetLinkage(llvm.External)
	for _, variable := range job.Module.Globals() {
		switch {
		case variable.Type().AddressSpace() == llvm.LocalSpace:
			// As a declaration it is visibly shared with whatever a barrier runs.
			variable.SetName(fmt.Sprintf("heddle.local.%d", len(locals)))
			variable.SetInitializer(llvm.Value{})
			variable.SetLinkage(llvm.External)
			locals = append(locals, variable.Name())
		case strings.HasPrefix(variable.Name(), "llvm."):
			variable.DeleteGlobal()
		case !variable.IsDeclaration():
			variable.SetLinkage(llvm.Internal)
		}
	}
	return locals
}

// copyStructArgs gives each work-item its own copy of a struct argument. The
// optimiser removes the copy of one that is only read.
func copyStructArgs(job *frame.Job, b llvm.Builder) {
	m, c := job.Module, job.Module.Context()
	job.Structs = make([]bool, len(job.Params))
	for i, param := range job.Item.Params() {
		place := llvm.OnParam(i)
		t := job.Item.TypeAttribute(place, "byval")
		if t.IsNil() {
			continue
		}
		job.Structs[i] = true
		size := llvm.ConstInt(c.Int(64), m.SizeOf(t))
		for _, name := range []string{"byval", "writeonly", "readnone"} {
			job.Item.RemoveAttribute(place, name)
		}
		job.Item.AddAttribute(place, "noalias", 0)
		job.Item.AddAttribute(place, "readonly", 0)
		if size.Uint() > 0 {
			job.Item.AddAttribute(place, "dereferenceable", size.Uint())
		}
		b.Before(job.Item.Blocks()[0].First())
		own := b.Alloca(t).SetAlignment(max(m.AlignOf(t), job.Item.ParamAlignment(i)))
		param.ReplaceWith(own)
		b.Call(m.Intrinsic("llvm.memcpy", own.Type(), param.Type(), size.Type()), own, param, size, llvm.Zero(c.Int(1)))
	}
}

// specialiseQueries answers the queries that the variant fixes, and asks each
// of the others once, with the bounds that the variant promises.
func specialiseQueries(job *frame.Job, b llvm.Builder) {
	for _, function := range job.Module.Functions() {
		name, primitive := strings.CutPrefix(function.Name(), frame.Prefix)
		instruction := strings.HasPrefix(name, frame.AVX512Prefix)
		if instruction {
			function.AddAttribute(llvm.OnFunction, "speculatable", 0)
		}
		if instruction || strings.HasPrefix(name, "sleef_") {
			frame.Pure(function)
			for _, call := range function.Users() {
				call.RemoveCallAttribute(llvm.OnFunction, "convergent")
			}
		}
		signature := function.ValueType()
		if !primitive || len(signature.Params()) > 0 || signature.Result().Kind() == llvm.VoidKind {
			continue
		}
		calls := function.Users()
		frame.Pure(function)
		b.Before(job.Item.Blocks()[0].First())
		var answer llvm.Value
		low, high := queryRange(job, name)
		if high == low+1 {
			answer = llvm.ConstInt(signature.Result(), low)
		} else {
			if high != 0 {
				function.SetResultRange(low, high)
			}
			function.AddAttribute(llvm.OnResult, "noundef", 0)
			answer = b.Call(function)
		}
		for _, call := range calls {
			call.ReplaceWith(answer)
			call.Erase()
		}
	}
}

// queryRange returns the bounds of a query's answer; high is 0 when it has none.
func queryRange(job *frame.Job, name string) (low, high uint64) {
	if name == "sub_group_max_size" {
		lanes := uint64(job.Target.SubGroupSize)
		return lanes, lanes + 1
	}
	for d, suffix := range frame.Dimensions {
		query, ok := strings.CutSuffix(name, suffix)
		if !ok {
			continue
		}
		size := uint64(job.Assumptions.LocalSize[d])
		switch {
		case query == "local_id" && size != 0:
			return 0, size
		case query == "local_id":
			return 0, maxGroupSize
		case strings.HasSuffix(query, "local_size") && size != 0:
			return size, size + 1
		case strings.HasSuffix(query, "local_size"):
			return 1, maxGroupSize + 1
		case job.Assumptions.SmallIDs:
			return 0, 1 << 31
		}
	}
	return 0, 0
}

// fixContraction settles which operations fuse and drops every other licence to
// change a result, since each variant would use it differently.
func fixContraction(job *frame.Job, b llvm.Builder) {
	for _, block := range job.Item.Blocks() {
		for _, instruction := range block.Instructions() {
			if instruction.FastMath() != 0 {
				instruction.SetFastMath(0)
			}
		}
	}
	for _, function := range job.Module.Functions() {
		if function.IntrinsicName() != "llvm.fmuladd" {
			continue
		}
		// A fused operation on halves would be a library call for each lane.
		result := function.ValueType().Result()
		isHalf := result.Kind() == llvm.HalfKind || result.Kind() == llvm.VectorKind && result.Element().Kind() == llvm.HalfKind
		if job.Target.FMA && !isHalf {
			function.ReplaceWith(job.Module.Intrinsic("llvm.fma", result))
			continue
		}
		for _, call := range function.Users() {
			b.Before(call)
			call.ReplaceWith(b.Binary(llvm.FAdd, b.Binary(llvm.FMul, call.Operand(0), call.Operand(1)), call.Operand(2)))
			call.Erase()
		}
	}
}

// dropPrivateVolatile lets private scalars live in registers. Nobody can watch them,
// and kernels mark them volatile only to steer a GPU's register allocator.
func dropPrivateVolatile(job *frame.Job) {
	for _, variable := range job.Item.Blocks()[0].Instructions() {
		if variable.Opcode() != llvm.Alloca || variable.AllocatedType().Kind() == llvm.ArrayKind {
			continue
		}
		for _, user := range variable.Users() {
			if op := user.Opcode(); op == llvm.Load || op == llvm.Store && user.Operand(1) == variable {
				user.SetVolatile(false)
			}
		}
	}
}

// widenScopes gives all atomic operations the one scope that x86-64 has.
func widenScopes(job *frame.Job) {
	system := job.Module.Context().Scope("")
	for _, block := range job.Item.Blocks() {
		for _, instruction := range block.Instructions() {
			if instruction.IsAtomic() && instruction.Opcode() != llvm.Fence {
				instruction.SetScope(system)
			}
		}
	}
}
