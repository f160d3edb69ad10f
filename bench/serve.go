package main

import (
	"encoding/gob"
	"errors"
	"log"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/heddle-cl/heddle/bench/client"
	"github.com/heddle-cl/heddle/bench/hiptwin"
	"github.com/heddle-cl/heddle/bench/job"
)

// workerCommand starts the program as a worker: the process that loads one runtime.
const workerCommand = "worker"

// A worker's inherited files. Its standard output belongs to the runtime.
const (
	requestFile = 3 + iota
	replyFile
	arenaFile
)

type action uint8

const (
	openDevice action = iota
	prepare
	runChecked
	runTimed
	release
)

type request struct {
	Action   action
	GPU      bool
	CPUTime  bool
	Job      job.Job
	Duration time.Duration
}

type reply struct {
	Error           string
	Device, Version string
	// Index is the place of the device among those of its platform.
	Index int
	// Samples are in seconds for one pass.
	Samples []float64
}

// task is a job made ready, in OpenCL or as its twin in HIP.
type task interface {
	Restore(arena []byte) error
	RunChecked(arena []byte) error
	Run(passes int) error
	Release()
}

type server struct {
	arena  *job.Arena
	device *client.Device
	task   task
	timer  timer
}

// serve answers requests until the runner closes the pipe.
func serve() {
	runtime.LockOSThread() // a runtime sees one host thread, as in a C program
	for _, fd := range []int{requestFile, replyFile, arenaFile} {
		syscall.CloseOnExec(fd)
	}
	arena, err := job.OpenArena(os.NewFile(arenaFile, "arena"))
	if err != nil {
		log.Fatal(err)
	}
	s := server{arena: arena}
	requests, replies := gob.NewDecoder(os.NewFile(requestFile, "requests")), gob.NewEncoder(os.NewFile(replyFile, "replies"))
	for {
		var q request
		if requests.Decode(&q) != nil {
			return
		}
		r, err := s.answer(q)
		if err != nil {
			r.Error = err.Error()
		}
		if replies.Encode(r) != nil {
			return
		}
	}
}

func (s *server) answer(q request) (r reply, err error) {
	runsTwins := os.Getenv(hiptwin.CompilerVariable) != ""
	switch q.Action {
	case openDevice:
		if runsTwins {
			r.Device, err = hiptwin.DeviceName()
			break
		}
		s.device, err = client.Open(q.GPU)
		if err == nil {
			r.Device, r.Version, r.Index = s.device.Name(), s.device.Version(), s.device.Index()
		}
	case prepare:
		if runsTwins {
			s.task, err = hiptwin.Prepare(q.Job)
		} else {
			s.task, err = s.device.Prepare(q.Job)
		}
		s.timer = timer{cpuTime: q.CPUTime}
		if q.Job.Restore {
			s.timer.restore = func() error { return s.task.Restore(s.arena.Bytes) }
		}
	case runChecked:
		err = s.task.RunChecked(s.arena.Bytes)
	case runTimed:
		r.Samples, err = s.timer.sample(s.task.Run, q.Duration)
	case release:
		s.task.Release()
		s.task = nil
		runtime.GC()
	default:
		err = errors.New("unknown request")
	}
	return r, err
}
