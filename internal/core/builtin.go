package core

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device"
)

//go:embed kernels/*.cl
var builtInSources embed.FS

// BuiltInKernels names the kernels that every device has.
func BuiltInKernels() []string {
	files, _ := builtInSources.ReadDir("kernels") // it is embedded
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".cl")
	}
	return names
}

// NewBuiltInProgram makes a program of built-in kernels, which needs no build.
func (c *Context) NewBuiltInProgram(devices []device.Device, names []string) (*Program, error) {
	if err := checkSubset(devices, c.devices); err != nil {
		return nil, err
	}
	var source strings.Builder
	for i, name := range names {
		text, err := builtInSources.ReadFile("kernels/" + name + ".cl")
		if err != nil {
			return nil, fmt.Errorf("%w: %q is not a built-in kernel", ErrValue, name)
		}
		if !slices.Contains(names[:i], name) {
			source.Write(text)
		}
	}
	p := c.newProgram(FromBuiltIns, slices.Clone(devices), build.Input{})
	err := p.translate(nil, build.Input{Source: source.String()}, "", func(in build.Input, _ build.Options, language build.Language) (*build.Binary, string, error) {
		return build.Build(in, build.Options{ArgInfo: true}, language)
	})
	if err != nil {
		p.Release()
		return nil, err
	}
	return p, nil
}
