package random_test

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/spv/producer"
	"github.com/heddle-cl/heddle/test/cltest"
	"github.com/heddle-cl/heddle/test/random/generate"
	"github.com/heddle-cl/heddle/test/random/oracle"
)

// Kernels run in worker processes, since one that goes wrong may hang, or take the process with it.

// workerMark, in the environment, makes this program a worker for the type of device that it gives.
const workerMark = "RANDOM_WORKER"

func TestMain(m *testing.M) {
	if kind, err := strconv.Atoi(os.Getenv(workerMark)); err == nil {
		serve(cl.DeviceTypeBits(kind))
		return
	}
	m.Run()
}

// job is a case as a worker gets it.
type job struct {
	Text, Options string
	// IL, if not nil, is built in place of the text.
	IL       []byte
	Memories []oracle.Memory
	Launches []oracle.Launch
	Want     [][]oracle.Contents
	Repeats  bool
	// Hasty has a launch soon taken for one that hangs, at the risk of being wrong.
	Hasty bool
	// SubGroupSize is what Want holds for, or 0 if it holds for any.
	SubGroupSize int
}

// outcome has no Kind if all went well.
type outcome struct {
	Kind, Detail string
	// SubGroupSize is what the kernel reported, if the job assumed another.
	SubGroupSize int
}

// The kinds of outcome. A smaller kernel shows the same fault only if its kind is the same.
const (
	wrongResult = "wrong result"
	hangs       = "never ends"
	crashes     = "ends the process"
	buildFails  = "does not build"
	launchFails = "launch fails"
	callFails   = "a call fails"
	wrongSize   = "wrong sub-group size"
	notProduced = "the producer fails"
	refused     = "no valid kernel"
)

// worker is the handle of a process, which it starts when needed.
type worker struct {
	t        *testing.T
	kind     cl.DeviceTypeBits
	settings string
	// subGroupSize is that of kernels that require none, once one has reported it.
	subGroupSize int
	// reducing says that the kernels are pieces of one that has failed.
	reducing bool

	process *exec.Cmd
	input   io.Closer
	jobs    *gob.Encoder
	replies *gob.Decoder
	stderr  strings.Builder
}

func (w *worker) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// No kernel comes twice, so the cache would only fill.
	settings := append(strings.Fields(w.settings), fmt.Sprintf("%s=%d", workerMark, w.kind), "HEDDLE_CACHE=off", "HEDDLE_LOG=on")
	words := strings.Fields(*workerLine)
	if len(words) == 0 {
		words = []string{self}
	}
	process := cltest.Command(w.t, settings, words[0], words[1:]...)
	w.stderr.Reset()
	process.Stderr, process.WaitDelay = &w.stderr, time.Second
	input, err := process.StdinPipe()
	if err != nil {
		return err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	w.process, w.input, w.jobs, w.replies = process, input, gob.NewEncoder(input), gob.NewDecoder(output)
	return nil
}

// stop returns what the process wrote to stderr.
func (w *worker) stop() string {
	if w.process == nil {
		return ""
	}
	w.input.Close()
	err := w.process.Wait()
	w.process = nil
	text := w.stderr.String()
	if err != nil {
		text += err.Error()
	}
	return text[:min(len(text), 3000)]
}

// run holds a case to the sub-group size that its kernel reports.
func (w *worker) run(c *generate.Case) outcome {
	j := job{Text: c.Program.String(), Options: c.Options, Memories: c.Memories, Launches: c.Launches, Repeats: c.Repeats, Hasty: w.reducing}
	if *producedBy != "" {
		var err error
		if j.IL, err = producer.Compile(*producedBy, j.Text, j.Options); err != nil {
			return outcome{Kind: notProduced, Detail: err.Error()}
		}
	}
	usesSize := oracle.UsesSubGroups(c.Program)
	if usesSize && !c.Requires && w.subGroupSize != 0 && w.subGroupSize != c.SubGroupSize {
		var err error
		c.SubGroupSize = w.subGroupSize
		if c.Want, err = c.Evaluate(oracle.Options{}); err != nil {
			return outcome{Kind: refused, Detail: err.Error()}
		}
	}
	j.Want = c.Want
	if usesSize || c.Requires {
		j.SubGroupSize = c.SubGroupSize
	}
	result := w.send(j)
	if result.Kind == wrongSize && !c.Requires && w.subGroupSize == 0 {
		w.subGroupSize = result.SubGroupSize
		return w.run(c)
	}
	return result
}

func (w *worker) send(j job) (result outcome) {
	if w.process == nil {
		if err := w.start(); err != nil {
			return outcome{Kind: callFails, Detail: err.Error()}
		}
	}
	if w.jobs.Encode(j) != nil || w.replies.Decode(&result) != nil {
		return outcome{Kind: crashes, Detail: w.stop()}
	}
	// After a fault a GPU is lost to its process.
	if result.Kind == hangs || result.Kind == launchFails || result.Kind == callFails {
		result.Detail += "\n" + w.stop()
	}
	return result
}
