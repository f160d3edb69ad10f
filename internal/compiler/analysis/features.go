package analysis

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// PrimitivePrefix starts the names of the functions that back ends supply (builtins/primitives.h).
const PrimitivePrefix = "__heddle_"

// BodyUses returns the features that a defined function's own instructions use, whatever it calls.
func BodyUses(f llvm.Value) (uses abi.Uses) {
	if f.HasOrderedAccess() {
		uses |= abi.UsesAtomics
	}
	if HasCycle(f) {
		uses |= abi.UsesLoops
	}
	return uses
}

// PrimitiveUses returns the features that a call of a primitive uses. Other symbols have none.
func PrimitiveUses(symbol string) abi.Uses {
	name, isPrimitive := strings.CutPrefix(symbol, PrimitivePrefix)
	if !isPrimitive {
		return 0
	}
	if name == "sub_group_max_size" {
		return abi.UsesGroups | abi.UsesSubGroups
	}
	if strings.HasPrefix(name, "sub_group_") {
		return abi.UsesGroups | abi.UsesSubGroups | abi.UsesCollectives
	}
	for _, dimension := range []string{"_x", "_y", "_z"} {
		name = strings.TrimSuffix(name, dimension)
	}
	switch name {
	case "local_id", "local_size", "enqueued_local_size", "group_id", "num_groups", "arrivals", "group_slots":
		return abi.UsesGroups
	case "barrier":
		return abi.UsesGroups | abi.UsesCollectives
	case "printf_buffer":
		return abi.UsesPrintf
	case "enqueue_tree":
		return abi.UsesEnqueue
	}
	return 0
}
