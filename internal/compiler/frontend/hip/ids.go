package hip

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/spirv"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// OpenCL's work-item functions.
const (
	localID    = spirv.BuiltInPrefix + "_Z12get_local_idj"
	groupID    = spirv.BuiltInPrefix + "_Z12get_group_idj"
	globalID   = spirv.BuiltInPrefix + "_Z13get_global_idj"
	localSize  = spirv.BuiltInPrefix + "_Z14get_local_sizej"
	groupCount = spirv.BuiltInPrefix + "_Z14get_num_groupsj"
	globalSize = spirv.BuiltInPrefix + "_Z15get_global_sizej"
)

var idVariables = [][2]string{{"threadIdx", localID}, {"blockIdx", groupID}, {"blockDim", localSize}, {"gridDim", groupCount}}

// callQuery asks for an id or a size, as an integer of some type.
func callQuery(m llvm.Module, b llvm.Builder, name string, dimension uint64, t llvm.Type) llvm.Value {
	c := m.Context()
	query := m.Declare(name, llvm.FunctionType(c.Int(64), c.Int(32)))
	query.UseCConvention()
	for _, attribute := range []string{"memory", "nounwind", "willreturn"} {
		query.AddAttribute(llvm.OnFunction, attribute, 0)
	}
	return b.IntCast(b.Call(query, llvm.ConstInt(c.Int(32), dimension)), t, false)
}

// defineIDs gives each function that reads threadIdx or its kin a private copy.
func defineIDs(m llvm.Module, b llvm.Builder) {
	word := m.Context().Int(32)
	for _, id := range idVariables {
		variable := m.Global(id[0])
		if variable.IsNil() || !variable.IsDeclaration() {
			continue
		}
		clang.ExpandConstantUsers(variable.Handle())
		copies := map[llvm.Value]llvm.Value{}
		for _, user := range variable.Users() {
			if user.Opcode() != llvm.AddrSpaceCast {
				continue // The variable stays undefined, which is reported.
			}
			f := user.Block().Function()
			if copies[f].IsNil() {
				b.BeforeWithoutLine(f.EntryBlock().First())
				copies[f] = b.Alloca(llvm.ArrayOf(word, 3))
				b.BeforeWithoutLine(afterVariables(f))
				for dimension := range uint64(3) {
					b.Store(callQuery(m, b, id[1], dimension, word), b.GEP(word, copies[f], llvm.ConstInt(word, dimension)))
				}
			}
			user.SetOperand(0, copies[f])
		}
	}
}

// afterVariables returns a function's first instruction that is no alloca.
func afterVariables(f llvm.Value) llvm.Value {
	first := f.EntryBlock().First()
	for first.Opcode() == llvm.Alloca {
		first = first.Next()
	}
	return first
}

// findGlobalIDs puts the global id in place of blockIdx*blockDim + threadIdx, and the global size in
// place of gridDim*blockDim. A kernel that asks for no more then does not depend on its block size,
// and gets the variants of its OpenCL twin.
//
// That is sound because a launch has no offset and only whole blocks. The sum is the same modulo the
// width of its type, in any order, and each of the four is below 2^31, so that no extension changes it.
func findGlobalIDs(m llvm.Module, b llvm.Builder) {
	for _, f := range m.Functions() {
		for _, v := range f.Instructions() {
			b.Before(v)
			if dimension, found := productOf(v, groupCount, localSize); found {
				v.ReplaceWith(callQuery(m, b, globalSize, dimension, v.Type()))
			} else if v.Opcode() == llvm.Add {
				replaceSum(m, b, v)
			}
		}
	}
}

// mostTerms bounds the search in a long sum.
const mostTerms = 6

func replaceSum(m llvm.Module, b llvm.Builder, sum llvm.Value) {
	terms := []llvm.Value{sum}
	for i := 0; i < len(terms) && len(terms) < mostTerms; {
		if term := terms[i]; term.Opcode() == llvm.Add {
			terms = slices.Replace(terms, i, i+1, term.Operand(0), term.Operand(1))
		} else {
			i++
		}
	}
	for first, term := range terms {
		dimension, found := productOf(term, groupID, localSize)
		second := slices.IndexFunc(terms, func(other llvm.Value) bool {
			asked, is := queryOf(other, localID)
			return found && is && asked == dimension
		})
		if second < 0 {
			continue
		}
		result := callQuery(m, b, globalID, dimension, sum.Type())
		for i, other := range terms {
			if i != first && i != second {
				result = b.Binary(llvm.Add, result, other)
			}
		}
		sum.ReplaceWith(result)
		return
	}
}

// productOf reports whether a value is the product of two queries about one dimension.
func productOf(v llvm.Value, x, y string) (dimension uint64, found bool) {
	if v.Opcode() != llvm.Mul {
		return 0, false
	}
	for side := range 2 {
		first, isX := queryOf(v.Operand(side), x)
		second, isY := queryOf(v.Operand(1-side), y)
		if isX && isY && first == second {
			return first, true
		}
	}
	return 0, false
}

// queryOf reports whether a value is a query's answer, in 32 bits or more.
func queryOf(v llvm.Value, name string) (dimension uint64, found bool) {
	for v.Opcode() == llvm.ZExt || v.Opcode() == llvm.SExt || v.Opcode() == llvm.Trunc && v.Type().Bits() >= 32 {
		v = v.Operand(0)
	}
	if v.Opcode() != llvm.Call || v.Callee().Name() != name || v.Operand(0).Kind() != llvm.IntValue {
		return 0, false
	}
	return v.Operand(0).Uint(), true
}
