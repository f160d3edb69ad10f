package ir

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// HelperBody is a function from scalars to scalars, without branches, whose operations have no flags.
type HelperBody struct{ Params, Values, Results []*Value }

// ImportHelper translates one of a job's Helpers.
func ImportHelper(m llvm.Module, function llvm.Value) (*HelperBody, error) {
	im, h := newImporter(m, function), new(HelperBody)
	im.Block = im.NewBlock()
	for _, param := range function.Params() {
		h.Params = append(h.Params, im.components[param]...)
	}
	for _, instruction := range function.Instructions() {
		if instruction.Opcode() == llvm.Ret {
			h.Results = im.get(instruction.Operand(0))
		}
		im.components[instruction] = im.instruction(instruction)
		if im.err != nil {
			return nil, im.err
		}
	}
	h.Values = im.Block.Values
	for _, v := range h.Values {
		v.Flags = 0
	}
	return h, nil
}

// helper makes a call for each scalar of the result.
func (im *importer) helper(call llvm.Value) (list []*Value) {
	model := Value{Op: Helper, Name: call.Callee().Name()}
	for _, arg := range call.Args() {
		model.Args = append(model.Args, im.get(arg)...)
	}
	for i, f := range im.fields(call.Type(), 0) {
		model.Type, model.Aux = f.t, int64(i)
		list = append(list, im.Add(model))
	}
	return list
}
