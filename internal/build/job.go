package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"syscall"

	"github.com/heddle-cl/heddle/internal/build/cache"
	"github.com/heddle-cl/heddle/internal/build/process"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

var compilers process.Pool

// Unload ends the compiler processes that are idle. The next request starts one again.
func Unload() { compilers.Drain() }

// job is a request with its place in the cache.
type job struct {
	request protocol.Request
	key     cache.Key
}

// request makes a job. Its key covers the compiler, the modules and all that r holds; the files
// that the compiler reads are known only afterwards, and are checked on every hit.
func request(r protocol.Request, modules ...*Binary) job {
	if r.Compile == nil && r.Offload == nil && r.Link == nil && r.InspectIL == nil {
		r.Passes = passOptions()
	}
	identity := installed().identity
	keyed := protocol.Append(identity[:], &r)
	for _, module := range modules {
		keyed = append(keyed, module.digest[:]...)
		r.Modules = append(r.Modules, module.bitcode)
	}
	if r.Compile != nil || r.Offload != nil {
		r.Directory, _ = syscall.Getwd() // Without one, relative paths lead nowhere.
		if r.Directory == "" {
			r.Directory = "/dev/null"
		}
	}
	return job{request: r, key: sha256.Sum256(keyed)}
}

func passOptions() protocol.PassOptions {
	return protocol.PassOptions{
		Verify:      settings.VerifyPasses.Get(),
		Time:        settings.TimePasses.Get(),
		Skip:        settings.SkipPasses.Get(),
		Dump:        settings.DumpPasses.Get(),
		OnlyKernels: settings.PassKernels.Get(),
	}
}

func (j job) cached() (protocol.Response, bool) {
	store, err := cache.Open()
	if err != nil {
		return protocol.Response{}, false
	}
	defer store.Close()
	span := j.beginSpan()
	r, ok := j.lookup(store)
	if ok {
		finishSpan(span, true, nil)
	}
	return r, ok
}

func (j job) lookup(store *cache.Cache) (protocol.Response, bool) {
	var r protocol.Response
	if data, ok := store.Get(j.key); !ok || protocol.Decode(data, &r) != nil {
		return protocol.Response{}, false
	}
	for _, then := range r.Files {
		if now, _ := protocol.ReadFile(j.request.Directory, then.Path); now != then {
			return protocol.Response{}, false
		}
	}
	return r, true
}

// run returns the job's result. After an error, the response holds a log that explains it.
func (j job) run() (protocol.Response, error) {
	span := j.beginSpan()
	r, cached, err := j.fetch()
	finishSpan(span, cached, err)
	return r, err
}

func (j job) fetch() (r protocol.Response, cached bool, err error) {
	store, err := cache.Open()
	if err != nil {
		r, err = j.ask()
		return r, false, err
	}
	defer store.Close()
	if r, ok := j.lookup(store); ok {
		return r, true, nil
	}
	store.Claim(j.key)
	if r, ok := j.lookup(store); ok {
		return r, true, nil
	}
	r, err = j.ask()
	if err == nil && !r.Volatile {
		store.Put(j.key, protocol.Append(nil, &r))
	}
	return r, false, err
}

func (j job) ask() (protocol.Response, error) {
	j.request.Limits = protocol.Limits{
		Seconds:     uint32(settings.CompileSeconds.Get()),
		MemoryBytes: uint64(settings.CompileMemory.Get()),
	}
	compiler, err := Compiler()
	if err != nil {
		return protocol.Response{Failed: true, Log: "error: " + err.Error() + "\n"}, err
	}
	r, err := compilers.Ask(compiler, &j.request)
	if err != nil {
		r = protocol.Response{Failed: true, Log: "error: " + err.Error() + "\n"}
	}
	switch {
	case errors.Is(err, process.ErrStart):
		return r, fmt.Errorf("%w: %w", ErrNoCompiler, err)
	case r.Failed:
		return r, failure(r.Log)
	}
	return r, nil
}
