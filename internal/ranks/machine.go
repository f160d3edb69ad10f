package ranks

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// launcherCores counts the processors that the launcher had to deal out, or returns 0. It starts
// each rank as the leader of a process group, which may be a script that then started us.
func launcherCores() int {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", unix.Getpgrp()))
	if err != nil {
		return 0
	}
	var state string
	var launcher int
	var mask unix.CPUSet
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	if _, err := fmt.Sscan(string(afterName), &state, &launcher); err != nil || unix.SchedGetaffinity(launcher, &mask) != nil {
		return 0
	}
	return mask.Count()
}

// sortByTopology makes neighbours of the threads of a core, and of the cores of a socket.
func sortByTopology(cpus []int) {
	places := map[int][]int{}
	for _, cpu := range cpus {
		places[cpu] = []int{firstOf(cpu, "core_siblings_list"), firstOf(cpu, "thread_siblings_list"), cpu}
	}
	slices.SortFunc(cpus, func(a, b int) int { return slices.Compare(places[a], places[b]) })
}

// firstOf returns the first processor in one of the kernel's lists, or 0 without that list.
func firstOf(cpu int, list string) (first int) {
	text, _ := os.ReadFile(fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology/%s", cpu, list))
	_, _ = fmt.Sscanf(string(text), "%d", &first)
	return first
}
