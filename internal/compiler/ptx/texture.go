package ptx

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// The primitives that read a texture, at a point and at a pixel.
const (
	readPoint = "__heddle_texture"
	readPixel = "__heddle_texel"
)

// lowerTextures turns texture reads into instructions. Until now they were calls without effect,
// which the optimiser may move and merge.
func (c *compilation) lowerTextures() error {
	for _, name := range []string{readPoint, readPixel} {
		if read := c.module.Function(name); !read.IsNil() {
			for _, call := range read.Users() {
				c.lowerTexture(call)
			}
		}
	}
	return nil
}

func (c *compilation) lowerTexture(call llvm.Value) {
	c.Before(call)
	color, channel, args := llvm.Poison(call.Type()), call.Type().Element(), call.Args()
	if call.Callee().Name() == readPixel {
		args[1], args[2] = c.Cast(llvm.SIToFP, args[1], channel), c.Cast(llvm.SIToFP, args[2], channel)
	}
	channels := c.Assembly(c.module.Context().Struct(channel, channel, channel, channel),
		"tex.2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];", "=f,=f,=f,=f,l,f,f", args...)
	for i := range call.Type().Len() {
		color = c.InsertElement(color, c.ExtractValue(channels, i), llvm.ConstInt(c.i32, uint64(i)))
	}
	replace(call, color)
}
