package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// showProgress keeps a job's name and age on a terminal's last line, from its first second until
// done is called.
func showProgress(job string) (done func()) {
	size, err := unix.IoctlGetWinsize(unix.Stderr, unix.TIOCGWINSZ)
	if err != nil || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	const narrowest, roomForAge = 40, 12
	width := max(int(size.Col), narrowest) - roomForAge // A line that wrapped could not be erased.
	stop := make(chan struct{})
	var shown sync.WaitGroup
	shown.Go(func() {
		start, seconds := time.Now(), time.Tick(time.Second)
		for erase := ""; ; erase = "\r\x1b[K" {
			select {
			case <-seconds:
				fmt.Fprintf(os.Stderr, "\r%.*s: %.0f s", width, job, time.Since(start).Seconds())
			case <-stop:
				fmt.Fprint(os.Stderr, erase)
				return
			}
		}
	})
	return func() {
		close(stop)
		shown.Wait()
	}
}
