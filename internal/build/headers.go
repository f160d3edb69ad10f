package build

import (
	"os"
	"path/filepath"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// Headers reads the files that the binary's source included when it was built with these options.
// Each is there by every name that finds it in a folder of the options, or in the working directory.
func (b *Binary) Headers(options string) map[string][]byte {
	parsed, _ := ParseOptions(options) // it was built with them
	directory, _ := os.Getwd()
	headers := map[string][]byte{}
	for _, file := range b.included {
		_, content := protocol.ReadFile(directory, file.Path)
		for _, folder := range append(parsed.IncludeDirs, ".") {
			name, err := filepath.Rel(folder, file.Path)
			if _, shadowed := headers[name]; err == nil && content != nil && filepath.IsLocal(name) && !shadowed {
				headers[name] = content
			}
		}
	}
	return headers
}
