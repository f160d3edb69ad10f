package cpu

import (
	"fmt"
	"math"
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/heddle-cl/heddle/internal/device"
)

func systemOf(files map[string]string) system {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return system{root}
}

func TestLimitsOfControlGroups(t *testing.T) {
	for name, test := range map[string]struct {
		files      map[string]string
		processors int
		memory     uint64
	}{
		"none": {nil, math.MaxInt, math.MaxUint64},
		"version 2, set on ancestors": {map[string]string{
			"proc/self/cgroup":             "0::/a/b",
			"sys/fs/cgroup/a/b/cpu.max":    "max 100000",
			"sys/fs/cgroup/a/b/memory.max": "max",
			"sys/fs/cgroup/a/cpu.max":      "250000 100000",
			"sys/fs/cgroup/memory.max":     "1048576",
		}, 3, 1 << 20},
		"version 1, in a container": {map[string]string{
			"proc/self/cgroup":                            "4:cpu,cpuacct:/docker/x\n3:memory:/docker/x",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "50000",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":  "4096",
		}, 1, 4096},
	} {
		if processors, memory := systemOf(test.files).limits(); processors != test.processors || memory != test.memory {
			t.Errorf("%s: %d processors and %d bytes, want %d and %d", name, processors, memory, test.processors, test.memory)
		}
	}
}

// twoSockets has 8 processors. Each n and n+4 are threads of one core.
func twoSockets() system {
	files := map[string]string{
		"sys/devices/system/node/online":        "0-1",
		"sys/devices/system/node/node0/cpulist": "0-1,4-5",
		"sys/devices/system/node/node1/cpulist": "2-3,6-7",
	}
	for p := range 8 {
		for index, shared := range []string{fmt.Sprint(p%4, ",", p%4+4), fmt.Sprint(p%4, ",", p%4+4), []string{"0-1,4-5", "2-3,6-7"}[p%4/2]} {
			folder := fmt.Sprintf("sys/devices/system/cpu/cpu%d/cache/index%d/", p, index)
			files[folder+"level"], files[folder+"shared_cpu_list"] = fmt.Sprint(index+1), shared
		}
	}
	return systemOf(files)
}

func TestThreadsSpreadOverNodes(t *testing.T) {
	_, masks := spread(4, twoSockets().nodes([]int{0, 1, 2, 3, 4, 6}))
	if want := [][]int{{0, 1, 4}, {0, 1, 4}, {2, 3, 6}, {2, 3, 6}}; !reflect.DeepEqual(masks, want) {
		t.Errorf("got %v, want %v", masks, want)
	}
}

func TestNeighbours(t *testing.T) {
	d := &Device{system: twoSockets(), processors: []int{0, 1, 4, 5, 2, 3, 6, 7}}
	for way, want := range map[device.Affinity][][]int{
		device.SameNode: {{0, 1, 2, 3}, {4, 5, 6, 7}},
		device.SameL4:   nil,
		device.SameL3:   {{0, 1, 2, 3}, {4, 5, 6, 7}},
		device.SameL1:   {{0, 2}, {1, 3}, {4, 6}, {5, 7}},
	} {
		if got := d.Neighbours(way); !reflect.DeepEqual(got, want) {
			t.Errorf("affinity %d: got %v, want %v", way, got, want)
		}
	}
	if part := d.Part([]int{2, 3, 4}).(*Device).Part([]int{2}).(*Device); !reflect.DeepEqual(part.processors, []int{2}) {
		t.Errorf("a nested part has processors %v", part.processors)
	}
}
