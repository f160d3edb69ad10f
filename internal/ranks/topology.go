package ranks

import (
	"fmt"
	"os"
	"slices"
)

// sortByTopology orders processors so that those of one core, and of one socket, are adjacent.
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
