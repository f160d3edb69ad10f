package examples

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// mpirun starts unbound ranks that talk through this machine alone.
func mpirun(t *testing.T, settings []string, ranks int, command ...string) string {
	t.Helper()
	settings = append(settings, "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "TMPDIR="+t.TempDir(),
		"OMPI_MCA_plm=isolated", "OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",
		"OMPI_MCA_btl_vader_single_copy_mechanism=none")
	options := []string{"--oversubscribe", "--bind-to", "none", "-n", strconv.Itoa(ranks)}
	return run(t, settings, "mpirun", append(options, command...)...)
}

func TestHeatIsTheSameOnFourRanks(t *testing.T) {
	t.Parallel()
	heat := compile(t, "mpicc", inRoot("examples/mpi/heat.c"))
	alone := mpirun(t, nil, 1, heat)
	expect(t, alone, `^checksum after 100 steps: 0*[1-9a-f]`)
	if split := mpirun(t, nil, 4, heat); split != alone {
		t.Errorf("four ranks: %sone rank: %s", split, alone)
	}
}

func TestRanksKeepToTheirOwnCores(t *testing.T) {
	t.Parallel()
	var mask unix.CPUSet
	if err := unix.SchedGetaffinity(0, &mask); err != nil || mask.Count() < 2 {
		t.Skip("needs two cores")
	}
	cores := strings.Fields(mpirun(t, nil, 2, "/usr/bin/python3", "testdata/worker_cores.py"))
	slices.Sort(cores)
	if len(cores) != mask.Count() || len(slices.Compact(slices.Clone(cores))) != len(cores) {
		t.Errorf("the workers of two ranks have the cores %v of %d", cores, mask.Count())
	}
}

func TestEightRanksCompileOnce(t *testing.T) {
	t.Parallel()
	timeline := t.TempDir() + "/timeline.json"
	settings := []string{"HEDDLE_CACHE_DIR=" + t.TempDir() + "/cache", "HEDDLE_PROFILE=" + timeline}
	mpirun(t, settings, 8, inRoot("build/bin/heddle"), "run", inRoot("examples/kernels/saxpy.cl"), "2", "ones:64", "ones:64")
	summary := run(t, nil, inRoot("build/bin/heddle"), "profile", "--read", timeline)
	expect(t, summary, `\nfront end +8 .* 7\n`)
	expect(t, summary, `\nmachine code +8 .* 7\n`)
}

// Hosts with different processors may share a home folder.
func TestOneCacheServesEveryProcessor(t *testing.T) {
	t.Parallel()
	cache := "HEDDLE_CACHE_DIR=" + t.TempDir() + "/cache"
	for i, host := range []struct{ width, cached string }{{"sse4", "0"}, {"scalar", "0"}, {"sse4", "1"}} {
		summary := run(t, []string{cache, "HEDDLE_CPU_WIDTH=" + host.width}, inRoot("build/bin/heddle"), "profile",
			inRoot("build/bin/heddle"), "run", inRoot("examples/kernels/saxpy.cl"), "2", "1,2", "1,1")
		expect(t, summary, `^y = \[3 5\]\n`)
		expect(t, summary, `\nfront end +1 .* `+strconv.Itoa(min(i, 1))+`\n`)
		expect(t, summary, `\nmachine code +1 .* `+host.cached+`\n`)
	}
}
