package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/device/cpu"
	"github.com/heddle-cl/heddle/internal/device/gpu"
	"github.com/heddle-cl/heddle/internal/device/roots"
)

var (
	listingKinds = []string{"ir", "passes", "vector-ir", "asm", gpuListingKind}
	cpuStages    = map[string]protocol.Stage{
		"ir": protocol.ScalarIR, "passes": protocol.Passes, "vector-ir": protocol.VectorIR, "asm": protocol.Assembly,
	}
)

// listingFlags says which form of a kernel's code build shows.
type listingFlags struct {
	emit  string
	local []int
	arch  uint32
}

func (f *listingFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.emit, "emit", "", "show a kernel's code of this `kind`: "+strings.Join(listingKinds, ", "))
	flags.IntSliceVarP(&f.local, "local", "l", nil, "show code for one work-group size, as `X[,Y[,Z]]`")
	flags.Uint32Var(&f.arch, "arch", defaultArch, archHelp)
	_ = cmd.RegisterFlagCompletionFunc("emit", cobra.FixedCompletions(listingKinds, cobra.ShellCompDirectiveNoFileComp))
}

// listing returns the kind of code that --emit names.
func (f *listingFlags) listing(binary *build.Binary, kernel *abi.Kernel) ([]byte, error) {
	if !slices.Contains(listingKinds, f.emit) {
		return nil, fmt.Errorf("--emit %s: expected one of %s", f.emit, strings.Join(listingKinds, ", "))
	}
	if stage, ok := cpuStages[f.emit]; ok {
		return f.cpuListing(binary, kernel, stage)
	}
	return f.gpuListing(binary, kernel)
}

// groupSize returns --local, else the size that the kernel requires, else zeros.
func (f *listingFlags) groupSize(kernel *abi.Kernel, most uint64) (size [3]uint32, err error) {
	if f.local == nil {
		for i, n := range kernel.RequiredLocalSize {
			size[i] = uint32(n)
		}
		return size, nil
	}
	size = [3]uint32{1, 1, 1}
	for i, n := range f.local {
		if i >= len(size) || n < 1 || uint64(n) > most {
			return size, fmt.Errorf("--local: expected up to three sizes whose product is from 1 to %d", most)
		}
		size[i] = uint32(n)
	}
	if uint64(size[0])*uint64(size[1])*uint64(size[2]) > most {
		return size, fmt.Errorf("--local: a work-group has at most %d work-items", most)
	}
	return size, nil
}

func (f *listingFlags) cpuListing(binary *build.Binary, kernel *abi.Kernel, stage protocol.Stage) ([]byte, error) {
	found := roots.CPU()
	if found.Err != nil {
		return nil, found.Err
	}
	processor := found.Devices[0].(*cpu.Device)
	size, err := f.groupSize(kernel, processor.Info().MaxGroupSize)
	if err != nil {
		return nil, err
	}
	request := processor.Request(kernel)
	request.Assumptions = abi.Assumptions{SmallIDs: true, SmallBuffers: true, Padded: true, Disjoint: true}
	request.Schedule.TypicalSize, request.Schedule.LargeData = size, true
	if size[0] == 0 {
		request.Schedule.TypicalSize = [3]uint32{256, 1, 1}
	} else if kernel.Uses.Has(abi.UsesGroups) {
		request.Assumptions.LocalSize = size
	}
	return binary.Listing(request, stage)
}

func (f *listingFlags) gpuListing(binary *build.Binary, kernel *abi.Kernel) ([]byte, error) {
	chosen, err := gpuTarget(f.arch)
	if err != nil {
		return nil, err
	}
	if err := binary.CheckSubGroupSizes(gpu.Language()); err != nil {
		return nil, err
	}
	request := &abi.Generate{Kernel: *kernel, Target: chosen}
	size, err := f.groupSize(kernel, uint64(request.Target.MaxGroupSize))
	if err != nil {
		return nil, err
	}
	request.Assumptions = abi.Assumptions{LocalSize: size, OneGrid: size[0] != 0, Disjoint: true, Aligned: true}
	if size[0] != 0 {
		request.Assumptions.Dims = uint32(cmp.Or(len(f.local), len(size)))
	}
	// Program-scope variables get their addresses on a GPU, so here they have made-up ones.
	if binary.Program.VariableBytes > 0 {
		code, err := binary.Variables(&request.Target)
		if err != nil {
			return nil, err
		}
		for i, name := range code.GPU.Variables {
			request.Variables = append(request.Variables, abi.Variable{Name: name, Address: uint64(i+1) << 40})
		}
	}
	code, err := binary.Generate(request)
	return code.GPU.Text, err
}
