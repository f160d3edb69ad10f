package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// markStreams finds the stores to buffers that a large launch only writes. An ordinary store would first
// read each line from memory. One that bypasses the cache may reach other threads late, which is sound
// because the kernel signals to none, and a fence follows its work-groups.
func markStreams(k *Kernel) {
	job := k.Job
	if job.Schedule.StreamFromBytes == 0 || job.Schedule.Deviations.Has(abi.CachedStores) || !job.Target.StreamingStores ||
		job.Kernel.Uses.Has(abi.UsesAtomics|abi.UsesEnqueue) || k.Func.Has(llvm.Fence) {
		return
	}
	var stores, read []*ir.Value
	k.Func.Each(func(v *ir.Value) {
		if !v.IsLoadOrStore() {
			return
		}
		switch object := v.Args[0].Object(); {
		case v.Op == llvm.Load && !slices.Contains(read, object):
			read = append(read, object)
		case v.Op == llvm.Store && v.Block.Loop == nil && object.Op == ir.Param && job.Kernel.Args[object.Aux].Kind == abi.ArgGlobal:
			stores = append(stores, v)
		}
	})
	stores = slices.DeleteFunc(stores, func(store *ir.Value) bool {
		return slices.ContainsFunc(read, func(object *ir.Value) bool { return k.MayAlias(object, store.Args[0]) })
	})
	written := int64(0)
	for _, store := range stores {
		written += k.Func.Size(store.AccessType())
	}
	if written < int64(job.Schedule.StreamFromBytes) {
		return
	}
	for _, store := range stores {
		store.Flags |= ir.Streaming
	}
	job.EndsWithFence = true
}
