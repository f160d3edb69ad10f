package workload

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/internal/capture"
)

// savedCase is a workload that a user keeps in files.
type savedCase struct {
	*capture.Case
	folder string
}

// Saved returns a workload for each GROUP/NAME/case.json under a folder.
func Saved(folder string) ([]Workload, error) {
	var workloads []Workload
	for _, file := range capture.List(folder) {
		names, path := strings.Split(file, "/"), filepath.Join(folder, file)
		read, err := capture.ReadCase(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		saved := savedCase{read, filepath.Dir(path)}
		workloads = append(workloads, Workload{Group: names[0], Name: names[1], Kernel: true, load: saved.load})
	}
	if workloads == nil {
		return nil, fmt.Errorf("%s holds no GROUP/NAME/%s", folder, capture.CaseFile)
	}
	return workloads, nil
}

func (s *savedCase) load(c *Case) error {
	source, err := capture.ReadText(filepath.Join(s.folder, s.Source))
	if err != nil {
		return err
	}
	c.Job.Source, c.Job.Options, c.Job.Restore = string(source), s.Options, true
	c.Job.IL = filepath.Ext(s.Source) == ".spv"
	if s.Include != "" {
		c.Job.Include, _ = filepath.Abs(filepath.Join(s.folder, s.Include))
	}
	for i, buffer := range s.Buffers {
		if err := s.loadBuffer(c, buffer); err != nil {
			return fmt.Errorf("buffer %d: %w", i, err)
		}
	}
	for _, launch := range s.Launches {
		step, err := stepOf(launch, len(s.Buffers))
		if err != nil {
			return fmt.Errorf("launch of %s: %w", launch.Kernel, err)
		}
		c.Job.Steps = append(c.Job.Steps, step)
	}
	if len(c.Job.Steps) == 0 || len(c.checks) == 0 {
		return errors.New("a case needs a launch, and a buffer with expected contents")
	}
	return nil
}

func (s *savedCase) loadBuffer(c *Case, b capture.Buffer) error {
	initial, err := os.ReadFile(filepath.Join(s.folder, b.Initial))
	if err != nil {
		return err
	}
	if len(initial) == 0 {
		return fmt.Errorf("%s is empty", b.Initial)
	}
	buffer := alloc[uint8](c, len(initial))
	copy(buffer, initial)
	if b.Expected == "" {
		return nil
	}
	expected, err := os.ReadFile(filepath.Join(s.folder, b.Expected))
	if err != nil {
		return err
	}
	if len(expected) != len(initial) {
		return fmt.Errorf("%s and %s differ in size", b.Initial, b.Expected)
	}
	expectAs, ok := elementTypes[b.Type]
	if !ok {
		return fmt.Errorf("unknown type %q: expected uchar, int, float or double", b.Type)
	}
	return expectAs(c, buffer, expected, tolerance{b.Relative, b.Absolute, b.Outliers})
}

var elementTypes = map[string]func(c *Case, buffer, expected []byte, within tolerance) error{
	"uchar": expectBytes[uint8], "int": expectBytes[int32], "float": expectBytes[float32], "double": expectBytes[float64],
}

func expectBytes[T number](c *Case, buffer, expected []byte, within tolerance) error {
	if len(buffer)%sizeOf[T]() != 0 {
		return fmt.Errorf("%d bytes are no whole number of values", len(buffer))
	}
	copy(expect(c, view[T](buffer), within), view[T](expected))
	return nil
}

func stepOf(l capture.Launch, buffers int) (job.Step, error) {
	step := job.Step{Kernel: l.Kernel, Global: l.Global, Local: l.Local, Offset: l.Offset, Count: 1}
	fits := func(sizes []int) bool { return len(sizes) == 0 || len(sizes) == len(l.Global) }
	if len(l.Global) == 0 || !fits(l.Local) || !fits(l.Offset) {
		return step, errors.New("global needs one to three sizes, and local and offset as many or none")
	}
	for i, arg := range l.Args {
		value, err := hex.DecodeString(arg.Bytes)
		switch {
		case err != nil:
			return step, fmt.Errorf("argument %d: %w", i, err)
		case len(value) > 0:
			step.Args = append(step.Args, job.Arg{Value: value})
		case arg.Local > 0:
			step.Args = append(step.Args, job.Arg{Local: arg.Local})
		case arg.Buffer != nil && *arg.Buffer >= 0 && *arg.Buffer < buffers:
			step.Args = append(step.Args, job.Arg{Buffer: *arg.Buffer})
		default:
			return step, fmt.Errorf("argument %d needs bytes, a local size, or the index of one of %d buffers", i, buffers)
		}
	}
	return step, nil
}
