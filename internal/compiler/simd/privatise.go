package simd

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/privatise"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/round"
)

// privatiseAtomics gives each thread its own copy of the buffers that the kernel only updates.
// The updates then need no lock, and no cache line moves between cores. Package privatise says when
// that is sound.
func privatiseAtomics(p *preparation) error {
	job, b := p.Job, p.builder
	if job.Kernel.Debug || job.Checks == abi.CheckAll {
		return nil
	}
	limits := privatise.Limits{Bytes: job.Schedule.Deviations.PrivatisedBytes(), WordBytes: 8}
	found, _ := privatise.Find(job.Schedule.Privatise[:], limits, func(i int) llvm.Value { return job.Item.Params()[i] })
	if len(found) == 0 {
		return nil
	}
	c := job.Module.Context()
	b.Before(job.Item.Blocks()[0].First())
	base := askLocalBase(job.Module, b)
	var memory []llvm.Value
	for _, t := range found {
		memory = append(memory, b.GEP(c.Int(8), base, llvm.ConstInt(c.Int(64), job.LocalBytes)))
		placed := frame.PrivateCopy{
			Arg: t.Arg, Offset: job.LocalBytes, Bytes: round.Up(uint64(t.Bytes), cacheLine),
			Identity: llvm.ConstInt(c.Int(8*int(t.WordBytes)), t.Identity()), Merge: t.Merge(),
		}
		job.PrivateCopies, job.LocalBytes = append(job.PrivateCopies, placed), job.LocalBytes+placed.Bytes
	}
	for i, t := range found {
		t.Redirect(job.Module, b, memory[i])
	}
	return job.Machine.RunPasses(job.Module, "always-inline,function("+combine+",simplifycfg)")
}
