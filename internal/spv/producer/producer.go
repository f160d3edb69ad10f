// Package producer has another compiler make SPIR-V of OpenCL C, for tests and benchmarks.
package producer

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
)

// Compile runs a command with the build options as further arguments. The command reads the source
// from its standard input, and writes the module to its standard output.
func Compile(command, source, options string) ([]byte, error) {
	words := strings.Fields(command + " " + options)
	var complaints bytes.Buffer
	process := exec.Command(words[0], words[1:]...)
	process.Stdin, process.Stderr = strings.NewReader(source), &complaints
	module, err := process.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.2000s", words[0], err, &complaints)
	}
	return module, nil
}
