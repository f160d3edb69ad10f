package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/heddle-cl/heddle/internal/build/cache"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Recipe is all that is needed to make a binary again: one unit, or several that are linked. Tools
// use it. A program binary never holds its recipe, since applications ship those to hide their sources.
type Recipe []Unit

// Unit is one compilation. Its Headers include those that the compiler found on disk.
type Unit struct {
	Input
	Options string
}

// Recipe returns nil if the binary's sources are not known.
func (b *Binary) Recipe() Recipe {
	if b.recipe == nil {
		return nil
	}
	return b.recipe()
}

// MadeFrom returns the same binary with a recipe, given the input and the text of the options that made it.
func (b *Binary) MadeFrom(in Input, options string) *Binary {
	known, directory := *b, ""
	included := slices.DeleteFunc(slices.Clone(b.included), func(file protocol.File) bool { return file.Kind != protocol.Regular })
	if len(included) > 0 {
		directory, _ = os.Getwd() // Without one, no relative path was found.
	}
	known.recipe = sync.OnceValue(func() Recipe {
		headers, unchanged := readHeaders(included, options, directory)
		if !unchanged {
			return nil
		}
		in.Source, in.Headers = strings.TrimRight(in.Source, "\x00"), slices.Concat(in.Headers, headers)
		return Recipe{{in, strings.TrimSpace(options + " " + settings.BuildOptions.Get())}}
	})
	if settings.Capture.Get() != "" || settings.ProfileVariants.Get() != "" {
		known.recipe() // Programs delete the headers that they generate.
	}
	return &known
}

// readHeaders lists each file by every name that finds it in a folder of the options, or in the working directory.
func readHeaders(included []protocol.File, options, directory string) (headers []Header, unchanged bool) {
	parsed, _ := ParseOptions(options) // The binary was built with them.
	for _, file := range included {
		now, content := protocol.ReadFile(directory, file.Path)
		if now != file {
			return nil, false
		}
		for _, folder := range append(parsed.IncludeDirs, ".") {
			if name, err := filepath.Rel(folder, file.Path); err == nil && filepath.IsLocal(name) {
				headers = append(headers, Header{Name: name, Source: string(content)})
			}
		}
	}
	return headers, true
}

// linkedRecipe keeps no reference to the inputs.
func linkedRecipe(inputs []*Binary) func() Recipe {
	var parts []func() Recipe
	for _, input := range inputs {
		if input.recipe == nil {
			return nil
		}
		parts = append(parts, input.recipe)
	}
	return func() (whole Recipe) {
		for _, part := range parts {
			units := part()
			if units == nil {
				return nil
			}
			whole = append(whole, units...)
		}
		return whole
	}
}

// recipeKey leaves out the installation, since a stored binary outlives that.
func recipeKey(binary protocol.Digest) cache.Key {
	return sha256.Sum256(append([]byte("recipe 1 "), binary[:]...))
}

// Export is Encode for an application, which may load the binary in a later run. It leaves the recipe in the cache.
func (b *Binary) Export() []byte {
	if store, err := cache.Open(); err == nil {
		defer store.Close()
		if _, known := store.Get(recipeKey(b.digest)); !known && b.Recipe() != nil {
			store.Put(recipeKey(b.digest), protocol.Append(nil, new(b.Recipe())))
		}
	}
	return b.Encode()
}

func cachedRecipe(binary protocol.Digest) (recipe Recipe) {
	store, err := cache.Open()
	if err != nil {
		return nil
	}
	defer store.Close()
	if data, ok := store.Get(recipeKey(binary)); !ok || protocol.Decode(data, &recipe) != nil {
		return nil
	}
	return recipe
}

// BuildWithLines makes an executable that keeps its source lines.
func (r Recipe) BuildWithLines(language Language) (*Binary, error) {
	var objects []*Binary
	for i, unit := range r {
		options, err := ParseOptions(unit.Options)
		if err != nil {
			return nil, err
		}
		options.Lines = true
		if len(r) == 1 {
			binary, _, err := Build(unit.Input, options, language)
			return binary, err
		}
		if len(unit.IL) == 0 {
			unit.Source = fmt.Sprintf("#line 1 %q\n%s", r.SourceName(i), strings.TrimPrefix(unit.Source, "\uFEFF"))
		}
		object, _, err := Compile(unit.Input, options, language)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	if objects == nil {
		return nil, errors.New("its source is not known")
	}
	binary, _, err := Link(objects, LinkOptions{})
	return binary, err
}

// SourceName is the file name of a unit's OpenCL C.
func (r Recipe) SourceName(unit int) string {
	if unit == 0 {
		return protocol.SourceName
	}
	return fmt.Sprintf("program%d.cl", unit+1)
}
