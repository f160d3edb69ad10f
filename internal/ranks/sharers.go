package ranks

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A launcher starts its ranks one after the other, so an early one may have to wait to see the last.
const (
	startPolls    = 25
	startInterval = 10 * time.Millisecond
)

// machine reads the processes of a job from /proc. What it cannot read counts as absent.
type machine struct {
	root         fs.FS
	rankVariable string
}

// amongSharers returns a rank's place among the ranks that have its affinity mask. Launchers and
// their options differ in which ranks they bind together, and no variable tells, so it looks.
func (m machine) amongSharers(process int, own place) place {
	mask, launcher := m.mask(process), m.launcherOf(process)
	if mask == m.mask(launcher) || mask == strings.TrimSpace(m.text("sys/devices/system/cpu/online")) {
		return own // the ranks are not bound
	}
	sharers := m.sharers(launcher, mask, own.count)
	if index := slices.Index(sharers, own.rank); index >= 0 {
		return place{index, len(sharers)}
	}
	return place{0, 1}
}

// sharers lists, in rising order, the launcher's ranks that have a process with the mask.
func (m machine) sharers(launcher int, mask string, count int) (sharers []int) {
	processes := m.ranksOf(launcher)
	for poll := 0; poll < startPolls && len(processes) > 0 && len(processes) < count; poll++ {
		time.Sleep(startInterval)
		processes = m.ranksOf(launcher)
	}
	for rank, process := range processes {
		if m.treeHasMask(process, mask) {
			sharers = append(sharers, rank)
		}
	}
	slices.Sort(sharers)
	return sharers
}

// ranksOf returns the first process of each rank. The launcher binds it before it starts the
// program, and only then does the rank's variable show.
func (m machine) ranksOf(launcher int) map[int]int {
	processes := map[int]int{}
	for _, child := range m.children(launcher) {
		if rank, ok := m.rankOf(child); ok {
			processes[rank] = child
		}
	}
	return processes
}

// treeHasMask also looks at descendants, since a rank may be a script that binds the real program.
func (m machine) treeHasMask(process int, mask string) bool {
	return m.mask(process) == mask ||
		slices.ContainsFunc(m.children(process), func(child int) bool { return m.treeHasMask(child, mask) })
}

// launcherOf returns the nearest ancestor that is no rank, or 0.
func (m machine) launcherOf(process int) int {
	for {
		process, _ = strconv.Atoi(m.status(process, "PPid"))
		if _, isRank := m.rankOf(process); !isRank {
			return process
		}
	}
}

func (m machine) rankOf(process int) (rank int, ok bool) {
	for variable := range strings.SplitSeq(m.text(fmt.Sprintf("proc/%d/environ", process)), "\x00") {
		if value, found := strings.CutPrefix(variable, m.rankVariable+"="); found {
			rank, err := strconv.Atoi(value)
			return rank, err == nil
		}
	}
	return 0, false
}

func (m machine) children(process int) (children []int) {
	lists, _ := fs.Glob(m.root, fmt.Sprintf("proc/%d/task/*/children", process)) // the pattern is well formed
	for _, list := range lists {
		for word := range strings.FieldsSeq(m.text(list)) {
			if child, err := strconv.Atoi(word); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

func (m machine) mask(process int) string { return m.status(process, "Cpus_allowed_list") }

func (m machine) status(process int, field string) string {
	for line := range strings.Lines(m.text(fmt.Sprintf("proc/%d/status", process))) {
		if value, found := strings.CutPrefix(line, field+":"); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func (m machine) text(name string) string {
	data, _ := fs.ReadFile(m.root, name)
	return string(data)
}
