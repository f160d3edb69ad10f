// Package random_test runs random kernels on each device, and holds them to an interpreter. See docs/testing.md.
package random_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
	"github.com/heddle-cl/heddle/test/random/generate"
	"github.com/heddle-cl/heddle/test/random/oracle"
	"github.com/heddle-cl/heddle/test/random/syntax"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the first seed")
	kernels    = flag.Uint64("kernels", 250, "how many seeds to run")
	generator  = flag.String("generator", "", "use only this one of "+strings.Join(generate.Names(), ", "))
	device     = flag.String("device", "", "cpu or gpu; by default each that is present")
	settings   = flag.String("settings", "", "NAME=value settings, with blanks between them, instead of those that each seed picks")
	workers    = flag.Int("workers", min(runtime.GOMAXPROCS(0), 16), "how many kernels to run at once")
	failures   = flag.Int64("failures", 3, "stop after so many failures")
	reduceTime = flag.Duration("reduce", 30*time.Second, "how long to spend on making a failed kernel smaller")
	sourceFile = flag.String("source", "", "run the kernel in this file with the inputs of -seed")
	keepFolder = flag.String("keep", "", "write the kernels that fail to this folder")
	producedBy = flag.String("producer", "", "run the kernels as the SPIR-V that this command makes of them")
	workerLine = flag.String("worker", "", "run the kernels in this command, which is this test for another architecture")
	dumpFolder = flag.String("dump", "", "write the kernels to this folder, and run none")
)

// With tinyCache these small kernels get the prefetches and streaming stores of large ones.
const tinyCache = " HEDDLE_CPU_CACHE_SIZE=1K"

// noTiers keeps quick code from standing in for code that fails to compile.
const noTiers = " HEDDLE_CPU_TIERS=off"

// Each seed runs under one of its device's lists of settings.
var devices = []struct {
	name     string
	kind     cl.DeviceTypeBits
	settings []string
}{
	{"cpu", cl.DeviceTypeCPU, []string{
		"HEDDLE_CPU_WIDTH=auto", "HEDDLE_CPU_WIDTH=auto" + noTiers + tinyCache, "HEDDLE_CPU_WIDTH=avx2" + noTiers, "HEDDLE_CPU_WIDTH=sse4" + noTiers + tinyCache,
		"HEDDLE_CPU_WIDTH=scalar",
		"HEDDLE_CPU_SPECIALISE=eager HEDDLE_SCHEDULE=double-interleaving,other-arrangement,other-loop-form,other-gathers,more-prefetch" + tinyCache,
		"HEDDLE_CPU_SPECIALISE=eager HEDDLE_SCHEDULE=half-interleaving,other-dimension,no-guards,no-prefetch,large-privatisation",
		"HEDDLE_CPU_SPECIALISE=eager HEDDLE_SCHEDULE=one-lane",
		"HEDDLE_CPU_WIDTH=auto HEDDLE_CPU_SPECIALISE=eager" + tinyCache, "HEDDLE_CPU_WIDTH=avx2 HEDDLE_CPU_SPECIALISE=eager" + tinyCache,
		"HEDDLE_CPU_TIERS=quick", "HEDDLE_CPU_TIERS=switch", "HEDDLE_CPU_WIDTH=sse4 HEDDLE_CPU_TIERS=switch",
	}},
	{"gpu", cl.DeviceTypeGPU, []string{
		"HEDDLE_GPU_SPECIALISE=auto", "HEDDLE_GPU_SPECIALISE=eager", "HEDDLE_GPU_SPECIALISE=eager HEDDLE_SCHEDULE=no-unrolling,no-coarsening-y",
		"HEDDLE_GPU_SPECIALISE=eager HEDDLE_SCHEDULE=other-block,half-occupancy,more-prefetch",
	}},
}

func TestRandomKernelsMatchTheOracle(t *testing.T) {
	if *dumpFolder != "" {
		dump(t)
		return
	}
	if *device != "" && *device != "cpu" && *device != "gpu" {
		t.Fatalf("-device is %q, and must be cpu or gpu", *device)
	}
	for _, d := range devices {
		if *device != "" && *device != d.name {
			continue
		}
		t.Run(d.name, func(t *testing.T) {
			if *device == d.name { // a device that was asked for must not be skipped
				cltest.Must(t, "clGetDeviceIDs", cltest.Platform(), d.kind, 0, nil, new(uint32))
			}
			c := &campaign{t: t, name: d.name, kind: d.kind, device: describe(cltest.NewOn(t, d.kind), d.kind), settings: d.settings}
			if *settings != "" {
				c.settings = []string{*settings}
			}
			c.run()
		})
	}
}

func describe(e *cltest.Env, kind cl.DeviceTypeBits) generate.Device {
	const subGroupSizes = 0x4108 // CL_DEVICE_SUB_GROUP_SIZES_INTEL
	d := generate.Device{
		HostPointers: cltest.Info[uint64](e.T, "clGetDeviceInfo", e.Device, cl.DeviceSVMCapabilities)&cl.DeviceSVMFineGrainSystem != 0,
		HugeBuffers:  cltest.Info[uint64](e.T, "clGetDeviceInfo", e.Device, cl.DeviceMaxMemAllocSize) > 1<<31+1<<20,
		Wide:         kind == cl.DeviceTypeGPU,
	}
	if e.Supports("cl_intel_required_subgroup_size") {
		for _, size := range cltest.InfoSlice[uint64](e.T, "clGetDeviceInfo", e.Device, subGroupSizes) {
			d.SubGroupSizes = append(d.SubGroupSizes, int(size))
		}
	}
	return d
}

// dump writes the same kernels on every machine, so that the code made from them can be compared.
func dump(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*kernels; seed++ {
		c, err := generate.New(seed, *generator, generate.Device{HostPointers: true, HugeBuffers: true})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		save(t, *dumpFolder, c, listing(c))
	}
}

func save(t *testing.T, folder string, c *generate.Case, text string) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		t.Error(err)
	}
	if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%d-%s.cl", c.Seed, c.Generator)), []byte(text), 0o666); err != nil {
		t.Error(err)
	}
}

// listing is a case's kernel, below comments that give its build options and launches.
func listing(c *generate.Case) string {
	text := "// options: " + c.Options + "\n"
	for _, launch := range c.Launches {
		var args []string
		for _, arg := range launch.Args {
			switch {
			case arg.Pointers != nil:
				args = append(args, "addresses")
			case len(arg.Bytes) == 4:
				args = append(args, fmt.Sprint(int32(number(arg.Bytes))))
			case arg.Bytes != nil:
				args = append(args, fmt.Sprintf("bytes %x", arg.Bytes))
			case arg.Local > 0:
				args = append(args, "local")
			default:
				args = append(args, c.Memories[arg.Memory].Name)
			}
		}
		text += fmt.Sprintf("// global %v, local %v, offset %v: k(%s)\n", launch.Global, launch.Local, launch.Offset, strings.Join(args, ", "))
	}
	return text + c.Program.String()
}

// campaign runs the seeds on one device.
type campaign struct {
	t           *testing.T
	name        string
	kind        cl.DeviceTypeBits
	device      generate.Device
	settings    []string
	ran, failed atomic.Int64
	// skipped counts the kernels that the producer could not compile.
	skipped atomic.Int64
}

func (c *campaign) run() {
	count := *kernels
	if *sourceFile != "" {
		count = 1
	}
	// A process reads its settings once, so the seeds go in rounds: one for each list of settings.
	for round, list := range c.settings {
		seeds := make(chan uint64, count)
		for seed := *firstSeed; seed < *firstSeed+count; seed++ {
			if int(crc32.ChecksumIEEE(fmt.Append(nil, seed)))%len(c.settings) == round {
				seeds <- seed
			}
		}
		close(seeds)
		var group sync.WaitGroup
		for range *workers {
			group.Go(func() {
				w := &worker{t: c.t, kind: c.kind, settings: list}
				defer w.stop()
				for seed := range seeds {
					if c.failed.Load() < *failures {
						c.try(w, seed)
					}
				}
			})
		}
		group.Wait()
	}
	c.t.Logf("%d kernels ran, and %d failed", c.ran.Load(), c.failed.Load())
	if skipped := c.skipped.Load(); skipped > c.ran.Load() {
		c.t.Errorf("the producer failed on %d kernels", skipped)
	} else if skipped > 0 {
		c.t.Logf("the producer failed on %d more", skipped)
	}
}

func (c *campaign) try(w *worker, seed uint64) {
	kernel, err := c.load(seed)
	if err != nil {
		c.failed.Add(1)
		c.t.Errorf("seed %d gives no valid kernel: %v", seed, err)
		return
	}
	problem := w.run(kernel)
	if problem.Kind == notProduced {
		c.skipped.Add(1)
		return
	}
	position := c.ran.Add(1)
	if problem.Kind == "" {
		return
	}
	c.failed.Add(1)
	if _, err := kernel.Validate(); err != nil {
		c.t.Errorf("seed %d gives no valid kernel: %v\n%s", seed, err, listing(kernel))
		return
	}
	w.reducing = true
	problem = reduce(kernel, problem, w, time.Now().Add(*reduceTime))
	w.reducing = false
	text := fmt.Sprintf("// %s: %s\n// go test ./test/random -run Oracle -device %s -settings '%s' -generator %s -seed %d -kernels 1\n%s",
		problem.Kind, strings.ReplaceAll(strings.TrimSpace(problem.Detail), "\n", "\n// "), c.name, w.settings, kernel.Generator, seed, listing(kernel))
	c.t.Errorf("kernel %d of the run fails:\n%s", position, text)
	if *keepFolder != "" {
		save(c.t, *keepFolder, kernel, text)
	}
}

func (c *campaign) load(seed uint64) (*generate.Case, error) {
	kernel, err := generate.New(seed, *generator, c.device)
	if err != nil || *sourceFile == "" {
		return kernel, err
	}
	source, err := os.ReadFile(*sourceFile)
	if err != nil {
		return nil, err
	}
	if kernel.Program, err = syntax.Parse(string(source)); err != nil {
		return nil, err
	}
	kernel.Want, err = kernel.Evaluate(oracle.Options{})
	return kernel, err
}
