package build

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/heddle-cl/heddle/internal/build/process"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

const compilerName = "heddle-compiler"

var home string

// SetHome names the folder that holds heddle-compiler. It must precede every other call.
// HEDDLE_COMPILER_DIR overrides it. With neither, the compiler is looked for beside the file that
// holds this code, in ../lib/heddle from there and from the heddle on PATH, and in the system's folders.
func SetHome(folder string) { home = folder }

// Compiler returns the path of heddle-compiler, with an error if it is not there.
func Compiler() (string, error) {
	path := installed().compiler
	if _, err := os.Stat(path); err != nil {
		return path, fmt.Errorf("%w: %w; install Heddle (`make install` in its source), or set %s to the lib/heddle of a build",
			ErrNoCompiler, err, settings.CompilerDir.Name)
	}
	return path, nil
}

type installation struct {
	compiler string
	// identity changes whenever the compiler or the built-in library beside it does.
	identity protocol.Digest
}

var installed = sync.OnceValue(func() installation {
	folder := findHome()
	stamps := []byte(folder)
	_ = filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) == ".so" {
			return nil // What cannot be read does not shape the code.
		}
		if info, err := os.Stat(path); err == nil {
			stamps = append(stamps, entry.Name()...)
			stamps = binary.AppendVarint(binary.AppendVarint(stamps, info.Size()), info.ModTime().UnixNano())
		}
		return nil
	})
	return installation{compiler: filepath.Join(folder, compilerName), identity: sha256.Sum256(stamps)}
})

func findHome() string {
	if named := cmp.Or(settings.CompilerDir.Get(), home); named != "" {
		named, _ = filepath.Abs(named)
		return named
	}
	own := filepath.Dir(process.OwnFile())
	folders := []string{own, filepath.Join(own, "../lib/heddle")}
	if tool, err := exec.LookPath("heddle"); err == nil {
		tool, _ = filepath.EvalSymlinks(tool)
		lib := filepath.Join(tool, "../../lib")
		folders = append(folders, filepath.Join(lib, "heddle"))
		wheels, _ := fs.Glob(os.DirFS(lib), "python*/*-packages/heddle_cl/lib/heddle") // The pattern is valid.
		for _, wheel := range wheels {
			folders = append(folders, filepath.Join(lib, wheel))
		}
	}
	const last = "/usr/lib/heddle"
	for _, folder := range append(folders, "/usr/local/lib/heddle") {
		if _, err := os.Stat(filepath.Join(folder, compilerName)); err == nil {
			return folder
		}
	}
	return last
}
