package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/bench/hiptwin"
)

// findHIPCompiler resolves an element of --runtimes that runs twins: NAME@hip or NAME@cuda, with
// =COMMAND for any compiler but Heddle's.
func findHIPCompiler(spec, folder string, gpu bool) (found icd, isTwin bool, err error) {
	name, command, _ := strings.Cut(spec, "=")
	kind, language, _ := strings.Cut(name, "@")
	verb, isTwin := map[string]string{"hip": "hipcc", "cuda": "nvcc"}[language]
	if !isTwin {
		return icd{}, false, nil
	}
	if command == "" && kind != "heddle" {
		return icd{}, true, fmt.Errorf("runtime %s needs a compiler, as in %[1]s=COMMAND", name)
	}
	if command == "" {
		var self string
		self, err = os.Executable()
		command = filepath.Join(filepath.Dir(self), "heddle") + " " + verb + " -O3 -fPIC -w"
	}
	devices := map[bool]string{false: "cpu", true: "gpu"}[gpu]
	env := append(cacheSettings(filepath.Join(folder, "cache")), hiptwin.CompilerVariable+"="+command, "HEDDLE_DEVICES="+devices)
	return icd{name: name, env: env}, true, err
}
