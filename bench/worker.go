package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// worker is the runner's end of the process that loads one runtime. The process
// starts at the first call, and again after it has died.
type worker struct {
	icd
	*options
	arena *os.File

	process  *exec.Cmd // nil when there is none
	pipes    []*os.File
	requests *gob.Encoder
	replies  *gob.Decoder
	identity reply
}

// command runs this program again, with only the worker's runtime visible.
func (w *worker) command(ctx context.Context, args ...string) *exec.Cmd {
	words := append(strings.Fields(w.program), args...)
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Env = slices.Concat(os.Environ(), w.env)
	command.Stderr = os.Stderr
	return command
}

func (w *worker) start() error {
	requestsIn, requestsOut, err := os.Pipe()
	if err != nil {
		return err
	}
	repliesIn, repliesOut, err := os.Pipe()
	if err != nil {
		return err
	}
	process := w.command(context.Background(), workerCommand)
	process.Stdout = os.Stderr
	process.ExtraFiles = []*os.File{requestsIn, repliesOut, w.arena}
	start := process.Start
	if w.cpuTime {
		process.Env = append(process.Env, oneThread...)
		start = func() error { return onOneCore(process.Start) }
	}
	if err := errors.Join(start(), requestsIn.Close(), repliesOut.Close()); err != nil {
		return err
	}
	w.process, w.pipes = process, []*os.File{requestsOut, repliesIn}
	w.requests, w.replies = gob.NewEncoder(requestsOut), gob.NewDecoder(repliesIn)
	if w.identity, err = w.call(request{Action: openDevice, GPU: w.gpu}); err != nil {
		return errors.Join(err, w.stop())
	}
	return nil
}

// onOneCore calls start on a thread that may use only one core, as a process
// that it starts then does.
func onOneCore(start func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	for core := 0; one.Count() == 0; core++ {
		if allowed.IsSet(core) {
			one.Set(core)
		}
	}
	if err := unix.SchedSetaffinity(0, &one); err != nil {
		return err
	}
	return errors.Join(start(), unix.SchedSetaffinity(0, &allowed))
}

func (w *worker) call(q request) (reply, error) {
	var r reply
	if w.process == nil {
		if err := w.start(); err != nil {
			return r, err
		}
	}
	watchdog := w.killAfter(w.timeout)
	err := w.requests.Encode(q)
	if err == nil {
		err = w.replies.Decode(&r)
	}
	switch answered := watchdog.Stop(); {
	case !answered:
		return r, errors.Join(fmt.Errorf("no answer in %v", w.timeout), w.stop())
	case err != nil:
		return r, errors.Join(errors.New("the process ended"), w.stop())
	case r.Error != "":
		return r, errors.New(r.Error)
	}
	return r, nil
}

func (w *worker) killAfter(delay time.Duration) *time.Timer {
	process := w.process.Process
	return time.AfterFunc(delay, func() { _ = process.Kill() })
}

// stop ends the process, if there is one, and returns how it ended.
func (w *worker) stop() error {
	if w.process == nil {
		return nil
	}
	defer w.killAfter(w.timeout).Stop()
	err := errors.Join(w.pipes[0].Close(), w.process.Wait(), w.pipes[1].Close())
	w.process = nil
	return err
}
