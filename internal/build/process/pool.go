package process

import (
	"errors"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Pool shares compiler processes among threads. The zero value is ready.
type Pool struct {
	once  sync.Once
	turns chan struct{} // holds a token for each request in progress

	mu   sync.Mutex
	idle []*process // guarded by mu; the most recently used is last
}

// Ask has the compiler at path serve a request.
func (pool *Pool) Ask(path string, request *protocol.Request) (protocol.Response, error) {
	pool.once.Do(func() {
		// One more than the cores, so that a short request need not wait for long ones.
		pool.turns = make(chan struct{}, min(runtime.NumCPU()+1, maxProcesses))
	})
	pool.turns <- struct{}{}
	defer func() { <-pool.turns }()
	for {
		p := pool.takeIdle()
		reused := p != nil
		if !reused {
			var err error
			p, err = start(path)
			if err != nil {
				return protocol.Response{}, err
			}
		}
		response, err := p.ask(request)
		output := p.takeOutput()
		if output != "" && (settings.Log.Get() || request.Passes.Prints()) {
			_, _ = os.Stderr.WriteString(output)
		}
		if err == nil {
			pool.mu.Lock()
			pool.idle = append(pool.idle, p)
			pool.mu.Unlock()
			return response, nil
		}
		p.close()
		// An idle compiler leaves in silence, perhaps just as the request arrives.
		if !reused || output != "" || errors.Is(err, unix.EAGAIN) {
			return protocol.Response{}, explain(err, output)
		}
	}
}

func (pool *Pool) takeIdle() *process {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	last := len(pool.idle) - 1
	if last < 0 {
		return nil
	}
	p := pool.idle[last]
	pool.idle = pool.idle[:last]
	return p
}

// Drain ends the idle processes.
func (pool *Pool) Drain() {
	for p := pool.takeIdle(); p != nil; p = pool.takeIdle() {
		p.close()
	}
}
