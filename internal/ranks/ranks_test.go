package ranks

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	launcherID = 10
	wholeMask  = "0-7"
)

var coresOf = map[string][]int{wholeMask: {0, 1, 2, 3, 4, 5, 6, 7}, "0-3": {0, 1, 2, 3}, "4-7": {4, 5, 6, 7}, "0-1": {0, 1}, "2-3": {2, 3}}

type fakeMachine fstest.MapFS

func (m fakeMachine) add(id, parent int, mask, environment string) {
	folder := fmt.Sprint("proc/", id)
	m[folder+"/status"] = &fstest.MapFile{Data: fmt.Appendf(nil, "Name:\tx\nPPid:\t%d\nCpus_allowed_list:\t%s\n", parent, mask)}
	m[folder+"/environ"] = &fstest.MapFile{Data: []byte("HOME=/\x00" + environment + "\x00")}
	list := fmt.Sprintf("proc/%d/task/%d/children", parent, parent)
	if m[list] == nil {
		m[list] = &fstest.MapFile{}
	}
	m[list].Data = fmt.Appendf(m[list].Data, "%d ", id)
}

func TestShares(t *testing.T) {
	for _, c := range []struct {
		name  string
		masks []string
		// script is the mask of a script that starts each rank, if there is one.
		script string
		// hidden has each rank in a container, where it sees no other process.
		hidden bool
		want   string
	}{
		{name: "unbound", masks: []string{wholeMask, wholeMask, wholeMask}, want: "[[0 1] [2 3 4] [5 6 7]]"},
		{name: "oversubscribed", masks: []string{"0-1", "0-1", "0-1", "0-1"}, want: "[[0] [0] [1] [1]]"},
		{name: "dealt to sockets in turn", masks: []string{"0-3", "4-7", "0-3"}, want: "[[0 1] [4 5 6 7] [2 3]]"},
		{name: "filling sockets", masks: []string{"0-3", "0-3", "4-7", "4-7"}, want: "[[0 1] [2 3] [4 5] [6 7]]"},
		{name: "all on one socket", masks: []string{"0-3", "0-3"}, want: "[[0 1] [2 3]]"},
		{name: "masks of their own", masks: []string{"0-1", "2-3"}, want: "[[0 1] [2 3]]"},
		{name: "bound by a script", masks: []string{"0-3", "0-3", "4-7"}, script: wholeMask, want: "[[0 1] [2 3] [4 5 6 7]]"},
		{name: "unbound in containers", masks: []string{wholeMask, wholeMask}, hidden: true, want: "[[0 1 2 3] [4 5 6 7]]"},
		{name: "bound in containers", masks: []string{"0-3", "4-7"}, hidden: true, want: "[[0 1 2 3] [4 5 6 7]]"},
	} {
		files := fakeMachine{"sys/devices/system/cpu/online": {Data: []byte(wholeMask + "\n")}}
		if !c.hidden {
			files.add(launcherID, 1, wholeMask, "")
		}
		for rank, mask := range c.masks {
			parent, variable := launcherID, fmt.Sprint("RANK=", rank)
			if c.script != "" {
				parent = 50 + rank
				files.add(parent, launcherID, c.script, variable)
			}
			if c.hidden {
				parent = 0
			}
			files.add(100+rank, parent, mask, variable)
		}
		var shares [][]int
		for rank, mask := range c.masks {
			among := machine{fstest.MapFS(files), "RANK"}.amongSharers(100+rank, place{rank, len(c.masks)})
			shares = append(shares, among.share(coresOf[mask]))
		}
		if got := fmt.Sprint(shares); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// The test is the launcher of two idle ranks, so that the real /proc is read.
func TestRanksAreFoundInProc(t *testing.T) {
	var ids []int
	for rank := range 2 {
		idler := exec.CommandContext(t.Context(), "sh", "-c", "echo; read line")
		idler.Env = []string{fmt.Sprint("RANK=", rank)}
		_, inputErr := idler.StdinPipe()
		output, outputErr := idler.StdoutPipe()
		if err := errors.Join(inputErr, outputErr, idler.Start()); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = idler.Wait() }) // the end of the test kills it
		// Start returns before /proc shows the new environment.
		if _, err := output.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
		ids = append(ids, idler.Process.Pid)
	}
	m := machine{os.DirFS("/"), "RANK"}
	if got := m.sharers(os.Getpid(), m.mask(ids[0]), 2); !slices.Equal(got, []int{0, 1}) || m.launcherOf(ids[1]) != os.Getpid() {
		t.Errorf("found the ranks %v, and the launcher %d", got, m.launcherOf(ids[1]))
	}
}

func TestLocal(t *testing.T) {
	const slurm = "SLURM_STEP_TASKS_PER_NODE=4(x2),3 "
	for environment, want := range map[string]place{
		"MPI_LOCALRANKID=2 MPI_LOCALNRANKS=4":                        {2, 4},
		"MPI_LOCALRANKID=4 MPI_LOCALNRANKS=4":                        {0, 1},
		"MPI_LOCALRANKID=-1 MPI_LOCALNRANKS=4":                       {0, 1},
		"MPI_LOCALRANKID=1 MPI_LOCALNRANKS=x":                        {0, 1},
		slurm + "SLURM_NODEID=1 SLURM_LOCALID=3":                     {3, 4},
		slurm + "SLURM_NODEID=2 SLURM_LOCALID=1":                     {1, 3},
		slurm + "SLURM_NODEID=3 SLURM_LOCALID=1":                     {0, 1},
		slurm + "SLURM_NODEID=0 SLURM_LOCALID=0 SLURM_PTY_PORT=4000": {0, 1},
		"SLURM_NODEID=0 SLURM_LOCALID=0 SLURM_TASKS_PER_NODE=8":      {0, 1},

		slurm + "SLURM_NODEID=0 SLURM_LOCALID=0 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2": {1, 2},
	} {
		t.Run(environment, func(t *testing.T) {
			for variable := range strings.FieldsSeq(environment) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			if got, _ := local(); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestGPUs(t *testing.T) {
	all := []string{"a", "b"}
	t.Setenv("OMPI_COMM_WORLD_LOCAL_RANK", "3")
	t.Setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "4")
	if got := GPUs(all); !slices.Equal(got, all) {
		t.Errorf("by default: %v", got)
	}
	t.Setenv("HEDDLE_RANK_GPU", "on")
	if got := GPUs(all); !slices.Equal(got, []string{"b"}) {
		t.Errorf("by rank: %v", got)
	}
}
