// Package ranks shares a machine's cores and GPUs among the MPI ranks that run on it. The ranks
// exchange nothing: each works its share out from what its launcher put in the environment.
package ranks

import (
	"slices"
	"strconv"

	"github.com/heddle-cl/heddle/internal/settings"
)

// Place is a process's position among the ranks on its machine.
type Place struct{ Rank, Count int }

// launchers lists the variables that hold a Place.
var launchers = [][2]string{
	{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"}, // Open MPI
	{"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},                       // MPICH, Intel MPI
	{"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},   // MVAPICH
}

// Local returns this process's place. Outside MPI, it is the only rank.
func Local() Place {
	for _, names := range launchers {
		rank, rankErr := strconv.Atoi(settings.Getenv(names[0]))
		count, countErr := strconv.Atoi(settings.Getenv(names[1]))
		if rankErr == nil && countErr == nil && 0 <= rank && rank < count {
			return Place{rank, count}
		}
	}
	return Place{0, 1}
}

// Cores returns this rank's share of the processors in its affinity mask, in rising order.
// Outside MPI that is all of them.
func Cores(allowed []int) []int {
	place := Local()
	if place.Count == 1 || len(allowed) < 2 || !settings.RankCores.Get() {
		return allowed
	}
	ordered := slices.Clone(allowed)
	sortByTopology(ordered)
	share := place.within(launcherCores() / len(allowed)).share(ordered)
	slices.Sort(share)
	return share
}

// within returns the place among the ranks of one binding domain. By default a launcher deals
// the ranks out in turn to the sockets or cores that it binds them to.
func (p Place) within(domains int) Place {
	if domains <= 1 {
		return p
	}
	return Place{p.Rank / domains, (p.Count - p.Rank%domains + domains - 1) / domains}
}

// share cuts cores into runs of nearly equal length. With more ranks than cores, each gets one.
func (p Place) share(cores []int) []int {
	first, end := p.Rank*len(cores)/p.Count, (p.Rank+1)*len(cores)/p.Count
	return cores[first:max(end, first+1)]
}

// GPUs returns those of the machine's GPUs that this process is to see.
func GPUs[T any](all []T) []T {
	if len(all) == 0 || !settings.RankGPU.Get() {
		return all
	}
	return []T{all[Local().Rank%len(all)]}
}
