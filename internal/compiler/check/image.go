package check

import (
	"regexp"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// An access to an image is checked at the call of its built-in function, which alone knows whether the
// sampler gives a meaning to places outside. Inlining removes that call, so a note takes its place.

const (
	// pixelNote starts the names of the notes. Each takes the last arguments of a function of check_image.cl.
	pixelNote = "heddle.pixel"
	// What a note says besides reads and writes, as in check_image.cl.
	sampled, floating, layered = 32, 64, 128
)

var imageFunction = regexp.MustCompile(`^_Z\d+(read|write)_image(?:f|h|i|ui)\d+ocl_image([123])d(_array)?\w*?_(?:ro|wo|rw)(11ocl_sampler)?`)

// notePixels puts a note before each call of a function, if that reads or writes an image. A write
// gets a second one after it, which sees whether the pixel has changed.
func notePixels(m llvm.Module, builder llvm.Builder, f llvm.Value, level abi.Checks) {
	form := imageFunction.FindStringSubmatch(f.Name())
	if form == nil {
		return
	}
	word, long := m.Context().Int(32), m.Context().Int(64)
	c := &checker{Builder: builder, m: m, word: word, long: long}
	for _, call := range f.Users() {
		if call.Opcode() != llvm.Call || call.Callee() != f {
			continue
		}
		c.Before(call)
		args, how, sampler, mipLevel := call.Args(), uint64(reads), c.size(0), llvm.Zero(word)
		image := args[0]
		if form[4] != "" {
			how, sampler, args = how|sampled, c.IntCast(args[1], long, false), args[1:]
		}
		if form[1] == "write" {
			how = writes
			if len(args) == 4 {
				mipLevel = args[2]
			}
		} else if len(args) > 2 {
			mipLevel = llvm.AllOnes(word) // The sampler chooses it.
		}
		if form[3] != "" {
			how |= layered
		}
		at, isFloating := c.coordinates(args[1])
		if isFloating {
			how |= floating
		}
		note := func(name string, result llvm.Type, more ...llvm.Value) llvm.Value {
			dimensions := llvm.ConstInt(word, uint64(form[2][0]-'0'))
			common := []llvm.Value{c.Cast(llvm.PtrToInt, image, long), sampler, at, mipLevel, dimensions, llvm.ConstInt(word, how)}
			return c.call(pixelNote+name, result, append(common, more...)...)
		}
		note("_inside", m.Context().Void())
		if level == abi.CheckAll {
			before := note("_contents", at.Type())
			c.After(call)
			note("_history", m.Context().Void(), before)
		}
	}
}

// coordinates returns the bits of up to four, with zeros for the rest.
func (c *checker) coordinates(given llvm.Value) (bits llvm.Value, isFloating bool) {
	parts := []llvm.Value{given}
	if given.Type().Kind() == llvm.VectorKind {
		parts = nil
		for i := range min(given.Type().Len(), 3) {
			parts = append(parts, c.ExtractElement(given, c.size(uint64(i))))
		}
	}
	bits = llvm.Zero(llvm.VectorOf(c.word, 4))
	for i, part := range parts {
		bits = c.InsertElement(bits, c.Cast(llvm.BitCast, part, c.word), c.size(uint64(i)))
	}
	return bits, parts[0].Type().Kind() == llvm.FloatKind
}

func isPixelNote(i llvm.Value) bool {
	return i.Opcode() == llvm.Call && strings.HasPrefix(i.Callee().Name(), pixelNote)
}

// checkPixels replaces each note by its check.
func (c *checker) checkPixels(notes []llvm.Value, ordered bool) {
	for _, note := range notes {
		args := note.Args()
		if ordered {
			args[5] = llvm.ConstInt(c.word, args[5].Uint()|atomic)
		}
		c.Before(note)
		number, place := c.site(note)
		name := "__check_pixel" + strings.TrimPrefix(note.Callee().Name(), pixelNote)
		check := c.call(name, note.Type(), append([]llvm.Value{c.self, c.imageName(args[0]), number, place}, args...)...)
		if note.Type() != c.void {
			note.ReplaceWith(check)
		}
		note.Erase()
	}
}

// imageName returns the index of the argument that an image is, or else the address of a text.
func (c *checker) imageName(image llvm.Value) llvm.Value {
	if image.Opcode() == llvm.PtrToInt {
		if roots := c.rootsOf(image.Operand(0)); len(roots) == 1 && roots[0].Kind() == llvm.ArgumentValue {
			return c.size(uint64(c.argIndex(roots[0])))
		}
	}
	return c.address(c.text("an image"))
}
