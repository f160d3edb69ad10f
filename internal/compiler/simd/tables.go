package simd

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/privatise"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/round"
)

// makeTables gives each thread its own copy of the small buffers that the kernel only updates. The
// updates then need no lock, and no cache line moves between cores.
func makeTables(machine llvm.Machine, job *frame.Job, b llvm.Builder) error {
	if job.Kernel.Debug || job.Checks != 0 {
		return nil
	}
	found, _ := privatise.Find(job.Schedule.Privatise[:], func(i int) llvm.Value { return job.Item.Params()[i] })
	if len(found) == 0 {
		return nil
	}
	c := job.Module.Context()
	b.Before(job.Item.Blocks()[0].First())
	base := askLocalBase(job.Module, b)
	var memory []llvm.Value
	for _, t := range found {
		memory = append(memory, b.GEP(c.Int(8), base, llvm.ConstInt(c.Int(64), job.LocalBytes)))
		placed := frame.Table{Arg: t.Arg, Offset: job.LocalBytes, Bytes: round.Up(uint64(t.Bytes), cacheLine), Identity: t.Identity(), Merge: t.Merge()}
		job.Tables, job.LocalBytes = append(job.Tables, placed), job.LocalBytes+placed.Bytes
	}
	for i, t := range found {
		t.Redirect(job.Module, b, memory[i])
	}
	return machine.RunPasses(job.Module, "always-inline,function("+combine+",simplifycfg)")
}
