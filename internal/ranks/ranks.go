// Package ranks shares a machine's cores and GPUs among the MPI ranks or Slurm tasks that run
// on it. They exchange nothing: each works out its share from its launcher's variables and /proc.
package ranks

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/settings"
)

// place is a process's position among some ranks on its machine.
type place struct{ rank, count int }

// A launcher names the variable that holds a rank's number on its machine, and finds how many there are.
type launcher struct {
	rankVariable string
	count        func() int
}

// Slurm comes last, since an MPI launcher may run within one of its job steps.
var launchers = []launcher{
	{"OMPI_COMM_WORLD_LOCAL_RANK", countIn("OMPI_COMM_WORLD_LOCAL_SIZE")}, // Open MPI
	{"MPI_LOCALRANKID", countIn("MPI_LOCALNRANKS")},                       // MPICH, Intel MPI
	{"MV2_COMM_WORLD_LOCAL_RANK", countIn("MV2_COMM_WORLD_LOCAL_SIZE")},   // MVAPICH
	{"SLURM_LOCALID", slurmCount},
}

// number returns the value of a variable, or -1 if it holds no number.
func number(variable string) int {
	n, err := strconv.Atoi(settings.Getenv(variable))
	if err != nil {
		return -1
	}
	return n
}

func countIn(variable string) func() int { return func() int { return number(variable) } }

// slurmCount reads the tasks of each node from a list such as 4(x2),3. A batch script has no
// such list, and of the tasks of `srun --pty` only the first runs the user's shell.
func slurmCount() int {
	node := number("SLURM_NODEID")
	if node < 0 || settings.Getenv("SLURM_PTY_PORT") != "" {
		return 0
	}
	for item := range strings.SplitSeq(settings.Getenv("SLURM_STEP_TASKS_PER_NODE"), ",") {
		tasks, nodes := 0, 1
		_, _ = fmt.Sscanf(item, "%d(x%d)", &tasks, &nodes) // the repeat count is optional
		if node < nodes {
			return tasks
		}
		node -= nodes
	}
	return 0
}

// local returns this process's place among all the machine's ranks, and the variable that holds
// its rank. Outside a launcher it is the only rank.
func local() (p place, rankVariable string) {
	for _, l := range launchers {
		rank := number(l.rankVariable)
		if count := l.count(); 0 <= rank && rank < count {
			return place{rank, count}, l.rankVariable
		}
	}
	return place{0, 1}, ""
}

// Cores returns this rank's share of the processors in its affinity mask, in rising order.
// Outside a launcher that is all of them.
func Cores(allowed []int) []int {
	own, rankVariable := local()
	if own.count == 1 || len(allowed) < 2 || !settings.RankCores.Get() {
		return allowed
	}
	ordered := slices.Clone(allowed)
	sortByTopology(ordered)
	share := machine{os.DirFS("/"), rankVariable}.amongSharers(os.Getpid(), own).share(ordered)
	slices.Sort(share)
	return share
}

// share cuts cores into runs of nearly equal length. With more ranks than cores, each gets one.
func (p place) share(cores []int) []int {
	first, end := p.rank*len(cores)/p.count, (p.rank+1)*len(cores)/p.count
	return cores[first:max(end, first+1)]
}

// GPUs returns those of the machine's GPUs that this process is to see.
func GPUs[T any](all []T) []T {
	if len(all) == 0 || !settings.RankGPU.Get() {
		return all
	}
	own, _ := local()
	return []T{all[own.rank%len(all)]}
}
