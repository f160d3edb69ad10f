package workload

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/replay"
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
	loaded, err := s.Load(s.folder)
	if err != nil {
		return err
	}
	c.Job.Restore = true
	if unit := loaded.Units[0]; len(loaded.Units) == 1 && !unit.IsIL() && !unit.IsBinary() {
		c.Job.Source, c.Job.Options = string(unit.Content), replay.Options(unit.Include, unit.Options)
	} else {
		c.Job.Units = loaded.Units
	}
	for i, buffer := range loaded.Buffers {
		copy(alloc[uint8](c, len(buffer.Before)), buffer.Before)
		if buffer.Layout != nil {
			c.Job.Buffers[i].Image = &buffer.Layout.Shape
		}
		if buffer.After != nil {
			buffer.Before = nil // The arena has it.
			c.check(i, buffer.Compare)
		}
	}
	for _, launch := range loaded.Launches {
		c.Job.Steps = append(c.Job.Steps, stepOf(launch))
	}
	return nil
}

func stepOf(l capture.Launch) job.Step {
	step := job.Step{Kernel: l.Kernel, Global: l.Global, Local: l.Local, Offset: l.Offset, Count: 1}
	for _, arg := range l.Args {
		switch value, _ := hex.DecodeString(arg.Bytes); { // Load has checked it.
		case len(value) > 0:
			step.Args = append(step.Args, job.Arg{Value: value})
		case arg.Local > 0:
			step.Args = append(step.Args, job.Arg{Local: arg.Local})
		case arg.Sampler != nil:
			step.Args = append(step.Args, job.Arg{Sampler: arg.Sampler})
		default:
			step.Args = append(step.Args, job.Arg{Buffer: *arg.Buffer})
		}
	}
	return step
}
