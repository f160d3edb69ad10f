// Package compiler does the jobs of heddle-compiler.
//
// Building runs a front end, links, and describes the program; the result is spir64 bitcode that
// suits every device. Code generation takes one kernel out of it, normalises that kernel, links
// the built-ins that it calls, and hands it to a back end.
package compiler

// #cgo !static LDFLAGS: -L/usr/lib/llvm-22/lib -l:libclang-cpp.so.22.1
import "C"

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd"
)

// Compiler serves requests. It keeps nothing between them that could change a result.
type Compiler struct {
	library func() (*library.Library, error)
	memo    simd.Memo
	// passes is what the code in the memo was generated with.
	passes protocol.PassOptions
}

// New returns a compiler whose built-in library is in the given folder.
func New(folder string) *Compiler {
	return &Compiler{library: sync.OnceValues(func() (*library.Library, error) {
		return library.Open(filepath.Join(folder, library.FileName))
	})}
}

// job is one request in progress.
type job struct {
	*protocol.Request
	context  llvm.Context
	library  *library.Library
	memo     *simd.Memo
	response protocol.Response
	// driver runs the passes of the kernel that the job generates code for.
	driver pass.Driver
	// indexing is that kernel's, if its bounds are checked.
	indexing abi.Indexing
}

// errLogged is a failure that the log already explains.
var errLogged = errors.New("see the log")

// Serve answers a request. The caller may send the response before it calls release, which frees
// what the job used.
func (c *Compiler) Serve(request *protocol.Request) (response protocol.Response, release func()) {
	j := job{Request: request, context: llvm.NewContext(), memo: &c.memo}
	if request.Passes != c.passes || request.Passes.Prints() {
		c.memo, c.passes = simd.Memo{}, request.Passes
	}
	j.response.Volatile = request.Passes.Prints() // A cache hit would print nothing.
	var err error
	j.library, err = c.library()
	if err == nil {
		err = j.run()
	}
	if err == nil {
		return j.response, j.context.Dispose
	}
	log := j.response.Log
	if errors.As(err, new(problems)) {
		log += err.Error()
	} else if !errors.Is(err, errLogged) {
		log += "error: " + strings.TrimSpace(err.Error()) + "\n"
	}
	return protocol.Response{Failed: true, Log: log}, j.context.Dispose
}

func (j *job) run() error {
	switch {
	case j.Compile != nil:
		return j.compile()
	case j.Offload != nil:
		return j.offload()
	case j.Link != nil:
		return j.link()
	case j.InspectIL != nil:
		return j.inspectIL()
	case j.Generate != nil:
		return j.generate()
	case j.Variables != nil:
		return j.generateVariables()
	case j.Listing != nil:
		return j.listing()
	}
	return errors.New("the request names no job")
}
