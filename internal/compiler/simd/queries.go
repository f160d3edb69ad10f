package simd

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// maxGroupSize bounds every local id and size, in the groups that the device chooses too.
const maxGroupSize = 1 << 30

// specialiseQueries answers the queries that the variant fixes, and asks each
// of the others once, with the bounds that the assumptions give. Every launch is checked against those.
func specialiseQueries(job *frame.Job, b llvm.Builder) {
	for _, function := range job.Module.Functions() {
		name, primitive := strings.CutPrefix(function.Name(), frame.Prefix)
		declareIfPure(function, name)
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

// declareIfPure lets LLVM move and share the calls of a primitive that only computes.
func declareIfPure(function llvm.Value, name string) {
	instruction := strings.HasPrefix(name, frame.MathPrefix)
	if instruction {
		function.AddAttribute(llvm.OnFunction, "speculatable", 0)
	}
	if instruction || strings.HasPrefix(name, "sleef_") {
		frame.Pure(function)
		for _, call := range function.Users() {
			call.RemoveCallAttribute(llvm.OnFunction, "convergent")
		}
	}
}

// queryRange returns the bounds of a query's answer; high is 0 when it has none.
func queryRange(job *frame.Job, name string) (low, high uint64) {
	if name == "sub_group_max_size" {
		lanes := uint64(job.SubGroupSize())
		return lanes, lanes + 1
	}
	for d, suffix := range frame.Dimensions {
		query, ok := strings.CutSuffix(name, suffix)
		if !ok {
			continue
		}
		size, global := uint64(job.Assumptions.LocalSize[d]), uint64(job.Assumptions.GlobalSize[d])
		switch {
		case query == "global_size" && global != 0:
			return global, global + 1
		case query == "num_groups" && global != 0 && size != 0:
			return global / size, global/size + 1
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
