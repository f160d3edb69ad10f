package workload

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/bench/job"
)

// caseFile is the name of the file that makes a folder a saved case.
const caseFile = "case.json"

// savedCase is a workload that a user keeps in files. docs/benchmark.md has the format.
type savedCase struct {
	Source, Options string
	Buffers         []savedBuffer
	Launches        []savedLaunch
	folder          string
}

type savedBuffer struct {
	Initial, Expected, Type      string
	Relative, Absolute, Outliers float64
}

type savedLaunch struct {
	Kernel        string
	Global, Local []int
	Args          []savedArg
}

type savedArg struct {
	Buffer *int
	Local  int
	Bytes  string
}

// Saved returns a workload for each GROUP/NAME/case.json under a folder.
func Saved(folder string) ([]Workload, error) {
	files, err := fs.Glob(os.DirFS(folder), "*/*/"+caseFile)
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("%s holds no GROUP/NAME/%s", folder, caseFile)
	}
	var workloads []Workload
	for _, file := range files {
		names, path := strings.Split(file, "/"), filepath.Join(folder, file)
		saved, err := readCase(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		workloads = append(workloads, Workload{Group: names[0], Name: names[1], Kernel: true, load: saved.load})
	}
	return workloads, nil
}

func readText(file string) ([]byte, error) {
	text, err := os.ReadFile(file)
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}

func readCase(file string) (*savedCase, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	saved := &savedCase{folder: filepath.Dir(file)}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return saved, decoder.Decode(saved)
}

func (s *savedCase) load(c *Case) error {
	source, err := readText(filepath.Join(s.folder, s.Source))
	if err != nil {
		return err
	}
	c.Job.Source, c.Job.Options, c.Job.Restore = string(source), s.Options, true
	for i, buffer := range s.Buffers {
		if err := s.loadBuffer(c, buffer); err != nil {
			return fmt.Errorf("buffer %d: %w", i, err)
		}
	}
	for _, launch := range s.Launches {
		step, err := launch.step(len(s.Buffers))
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

func (s *savedCase) loadBuffer(c *Case, b savedBuffer) error {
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

func (l savedLaunch) step(buffers int) (job.Step, error) {
	step := job.Step{Kernel: l.Kernel, Global: l.Global, Local: l.Local, Count: 1}
	if len(l.Global) == 0 || len(l.Local) != 0 && len(l.Local) != len(l.Global) {
		return step, errors.New("global needs one to three sizes, and local as many or none")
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
