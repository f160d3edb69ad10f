package compiler

import (
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// blockPrefix and a number from 1 name the kernel of an enqueued block in an executable.
const blockPrefix = analysis.PrimitivePrefix + "block_"

// isBlock reports whether f is the kernel that a front end made for an enqueued block.
func isBlock(f llvm.Value) bool {
	if !f.IsKernel() || f.IsDeclaration() || isEntryPoint(f) {
		return false
	}
	return strings.Contains(f.Name(), "_block_invoke") || strings.HasPrefix(f.Name(), blockPrefix)
}

// describeBlocks numbers the blocks' kernels, and describes them.
func describeBlocks(g *graph) (blocks []abi.Kernel) {
	for _, f := range g.module.Functions() {
		if !isBlock(f) {
			continue
		}
		f.SetName(blockPrefix + strconv.Itoa(len(blocks)+1))
		block := abi.Kernel{Name: f.Name(), Block: true}
		for i := range f.Params() {
			arg := abi.Arg{Kind: abi.ArgGlobal, Offset: block.ArgBytes, Size: 8}
			if i > 0 {
				arg.Kind = abi.ArgLocal
				block.Uses |= abi.UsesGroups
			}
			block.Args, block.ArgBytes = append(block.Args, arg), block.ArgBytes+arg.Size
		}
		describeUses(&block, g, f)
		blocks = append(blocks, block)
	}
	return blocks
}

// lowerBlocks removes the addresses of functions, which the back ends do not support. The address of
// a block's kernel becomes its number. The one that clang stores with a block's captures becomes null:
// OpenCL lets no block variable change, so clang calls every block directly and never reads it.
func lowerBlocks(m llvm.Module) error {
	builder := m.Context().NewBuilder()
	defer builder.Dispose()
	found := false
	for _, f := range m.Functions() {
		digits, numbered := strings.CutPrefix(strings.TrimSuffix(f.Name(), kernelSuffix), blockPrefix)
		if !numbered && !strings.Contains(f.Name(), "_block_invoke") {
			continue
		}
		number, _ := strconv.ParseUint(digits, 10, 32) // 0 for the function behind the kernel
		for _, user := range f.Users() {
			if user.Kind() == llvm.ConstantExprValue && user.Type().Kind() == llvm.PointerKind {
				user.ReplaceWith(builder.Cast(llvm.IntToPtr, llvm.ConstInt(m.Context().Int(64), number), user.Type()))
				found = true
			}
		}
	}
	if !found {
		return nil
	}
	return llvm.Machine{}.RunPasses(m, "globaldce")
}
