package gl

import (
	"runtime"
	"sync"
)

// A thread runs the jobs that it is sent. It never ends: GL frees a thread's state then,
// and frees it once more if the application is exiting at that moment.
type thread chan func()

var idle struct {
	sync.Mutex
	threads []thread
}

func takeThread() thread {
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.threads) - 1; last >= 0 {
		t := idle.threads[last]
		idle.threads = idle.threads[:last]
		return t
	}
	t := make(thread)
	go func() {
		runtime.LockOSThread()
		for job := range t {
			job()
		}
	}()
	return t
}

func (t thread) giveBack() {
	idle.Lock()
	defer idle.Unlock()
	idle.threads = append(idle.threads, t)
}
