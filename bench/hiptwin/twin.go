// Package hiptwin runs a job as a HIP or CUDA program, which any compiler for those can build.
package hiptwin

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/bench/job"
)

//go:embed twin.h.in
var header string

var (
	onlyOpenCL    = regexp.MustCompile(`\b(float|double|u?int|u?char|u?short|u?long)(2|3|4|8|16)\b|\bimage\dd_t\b`)
	localArgument = regexp.MustCompile(`,\s*__local (\w+) \*(\w+)([^{]*\{)`)
	query         = regexp.MustCompile(`get_(global_id|global_size|local_id|local_size|group_id|num_groups)\((\d)\)`)
	// rewrites turn a kernel into what its author would have written in HIP.
	rewrites = [][2]string{
		{`__attribute__\(\(reqd_work_group_size.*`, ``},
		{`(?m)^(?:static |inline )*(void|float|double|int|uint|bool) (\w+\()`, `__device__ inline $1 $2`},
		{`__kernel\s+(__device__ inline )?`, `__global__ `},
		{`(volatile )?__global (volatile )?`, ``},
		{`(?m)^__constant `, `__constant__ const `},
		{`__constant `, `const `},
		{`__local `, `__shared__ `},
		{`\brestrict\b`, `__restrict__`},
		{`barrier\(CLK_[A-Z_| ]*\)`, `__syncthreads()`},
		{`\batomic_inc\(`, `atomic_add_one(`},
	}
	queries = map[string]string{
		"global_id": "(blockIdx.@ * blockDim.@ + threadIdx.@)", "global_size": "(gridDim.@ * blockDim.@)",
		"local_id": "threadIdx.@", "local_size": "blockDim.@", "group_id": "blockIdx.@", "num_groups": "gridDim.@",
	}
)

// Exists reports whether a job can be translated: it uses no vector types, images or out-of-order queues.
func Exists(j *job.Job) bool {
	other := func(s job.Step) bool { return s.Op != job.Launch || s.Pace >= job.Chain }
	return !j.Rebuild && j.Options == "" && j.Units == nil && !onlyOpenCL.MatchString(j.Source) && !slices.ContainsFunc(j.Steps, other)
}

// Source returns a job's kernels in HIP, with the host code that launches them.
func Source(j *job.Job) string {
	kernels := localArgument.ReplaceAllString(j.Source, "$3\n    HIP_DYNAMIC_SHARED($1, $2)")
	for _, rewrite := range rewrites {
		kernels = regexp.MustCompile(rewrite[0]).ReplaceAllString(kernels, rewrite[1])
	}
	kernels = query.ReplaceAllStringFunc(kernels, func(call string) string {
		parts := query.FindStringSubmatch(call)
		return strings.ReplaceAll(queries[parts[1]], "@", string(rune('x'+parts[2][0]-'0')))
	})
	var launches strings.Builder
	for _, step := range j.Steps {
		fmt.Fprintf(&launches, "    for (int i = 0; i < %d; i++) {\n        %s;\n", step.Count, launch(step))
		if step.Pace == job.RoundTrip {
			launches.WriteString("        if (int error = hipDeviceSynchronize()) return error;\n")
		}
		launches.WriteString("    }\n")
	}
	return fmt.Sprintf("%s\n%s\nstatic int launch_all(void **buffers) {\n%s    return 0;\n}\n", header, kernels, launches.String())
}

func launch(step job.Step) string {
	grid, block, shared, args := [3]int{1, 1, 1}, [3]int{1, 1, 1}, 0, ""
	for d, size := range step.Global {
		if step.Local != nil {
			block[d] = step.Local[d]
		} else {
			block[d] = usualBlocks[len(step.Global)-1][d]
			for size%block[d] != 0 { // The kernel may not test its bounds.
				block[d]--
			}
		}
		grid[d] = size / block[d]
	}
	for _, arg := range step.Args {
		switch {
		case arg.Value != nil:
			args += fmt.Sprintf(", Value{%s}", strings.ReplaceAll(strings.Trim(fmt.Sprintf("%d", arg.Value), "[]"), " ", ", "))
		case arg.Local != 0:
			shared = arg.Local
		default:
			args += fmt.Sprintf(", Pointer{buffers[%d]}", arg.Buffer)
		}
	}
	return fmt.Sprintf("hipLaunchKernelGGL(%s, dim3(%d, %d, %d), dim3(%d, %d, %d), %d, 0%s)",
		step.Kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared, args)
}

// usualBlocks, by the number of dimensions, stand in where an OpenCL runtime chooses.
var usualBlocks = [3][3]int{{256}, {32, 8}, {32, 4, 2}}
