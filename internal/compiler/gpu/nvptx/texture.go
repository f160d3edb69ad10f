package nvptx

import (
	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// lowerTextures turns texture reads into instructions. Until now they were calls without effect,
// which the optimiser may move and merge. That is sound because only an image that the kernel cannot
// write has a texture. The calls are not speculatable, so none moves above the test that there is one.
func (u *Unit) lowerTextures() {
	for _, call := range u.CallsOf("__heddle_texture") {
		u.lowerTexture(call)
	}
}

func (u *Unit) lowerTexture(call llvm.Value) {
	u.Before(call)
	color, channel := llvm.Poison(call.Type()), call.Type().Element()
	channels := u.Assembly(u.Module.Context().Struct(channel, channel, channel, channel),
		"tex.2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];", "=f,=f,=f,=f,l,f,f", call.Args()...)
	for i := range call.Type().Len() {
		color = u.InsertElement(color, u.ExtractValue(channels, i), llvm.ConstInt(u.I32, uint64(i)))
	}
	gpu.Replace(call, color)
}
