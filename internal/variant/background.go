package variant

import "time"

// Background limits the compilations that run while launches go on, over all kernels that share it.
type Background struct {
	running chan struct{}
	// patience is how long a few launches must go on before they are specialised.
	patience time.Duration
}

// NewBackground admits so many compilations at a time. Patience is for a device whose kernels lose a core to each.
func NewBackground(most int, patience time.Duration) *Background {
	return &Background{make(chan struct{}, most), patience}
}

// compileInBackground reports whether it could start. If so it later calls done, with mu held. After
// a failure done gets nil, and launches go on with the code that they have.
func (c *Cache[C]) compileInBackground(key Key, done func(*Variant[C])) bool {
	select {
	case c.background.running <- struct{}{}:
	default:
		return false
	}
	go func() {
		var v *Variant[C]
		defer func() {
			_ = recover() // A panic on this goroutine would end the application.
			c.mu.Lock()
			defer c.mu.Unlock()
			<-c.background.running
			done(v)
		}()
		v, _ = c.compiler.Compile(key, true)
	}()
	return true
}
