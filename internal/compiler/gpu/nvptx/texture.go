package nvptx

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// lowerTextures turns texture reads into instructions. Until now they were calls without effect,
// which the optimiser may move and merge.
func (c *compilation) lowerTextures() error {
	if read := c.module.Function("__heddle_texture"); !read.IsNil() {
		for _, call := range read.Users() {
			c.lowerTexture(call)
		}
	}
	return nil
}

func (c *compilation) lowerTexture(call llvm.Value) {
	c.Before(call)
	color, channel := llvm.Poison(call.Type()), call.Type().Element()
	channels := c.Assembly(c.module.Context().Struct(channel, channel, channel, channel),
		"tex.2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];", "=f,=f,=f,=f,l,f,f", call.Args()...)
	for i := range call.Type().Len() {
		color = c.InsertElement(color, c.ExtractValue(channels, i), llvm.ConstInt(c.i32, uint64(i)))
	}
	replace(call, color)
}
