package cpu

import (
	"bufio"
	"cmp"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/settings"
)

// system reads what Linux says about the machine. What it cannot read counts as
// absent: containers and sandboxes hide many of these files.
type system struct{ root fs.FS }

func (s system) text(name string) string {
	data, _ := fs.ReadFile(s.root, name)
	return strings.TrimSpace(string(data))
}

// processorFacts returns the fields of the first processor in /proc/cpuinfo.
func (s system) processorFacts() map[string]string {
	facts := map[string]string{}
	file, err := s.root.Open("proc/cpuinfo")
	if err != nil {
		return facts
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		key, value, _ := strings.Cut(lines.Text(), ":")
		key = strings.TrimSpace(key)
		if key == "flags" || key == "" {
			break
		}
		facts[key] = strings.TrimSpace(value)
	}
	return facts
}

// limits returns the tightest quota of processors and of memory among the
// process's control groups and their ancestors.
func (s system) limits() (processors int, memory uint64) {
	processors, memory = math.MaxInt, math.MaxUint64
	for line := range strings.Lines(s.text("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		controllers := strings.Split(fields[1], ",")
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			folder := path.Join("sys/fs/cgroup", fields[1], group)
			var quota, bytes string
			switch {
			case fields[1] == "":
				quota, bytes = s.text(folder+"/cpu.max"), s.text(folder+"/memory.max")
			case slices.Contains(controllers, "cpu"):
				quota = s.text(folder+"/cpu.cfs_quota_us") + " " + s.text(folder+"/cpu.cfs_period_us")
			case slices.Contains(controllers, "memory"):
				bytes = s.text(folder + "/memory.limit_in_bytes")
			}
			processors = min(processors, quotaProcessors(quota))
			if n, err := strconv.ParseUint(bytes, 10, 64); err == nil {
				memory = min(memory, n)
			}
			if group == "/" {
				break
			}
		}
	}
	return processors, memory
}

// quotaProcessors reads "TIME PERIOD", and rounds up.
func quotaProcessors(quota string) int {
	first, second, _ := strings.Cut(quota, " ")
	time, _ := strconv.Atoi(first)
	period, _ := strconv.Atoi(second)
	if time <= 0 || period <= 0 {
		return math.MaxInt
	}
	return (time + period - 1) / period
}

// parseList reads a list such as 0-3,8.
func parseList(text string) []int {
	var list []int
	for part := range strings.SplitSeq(text, ",") {
		first, last, isRange := strings.Cut(part, "-")
		low, err := strconv.Atoi(first)
		if err != nil {
			continue
		}
		high := low
		if isRange {
			high, _ = strconv.Atoi(last)
		}
		for ; low <= high; low++ {
			list = append(list, low)
		}
	}
	return list
}

// nodes groups processors by NUMA node.
func (s system) nodes(processors []int) [][]int {
	online := parseList(s.text("sys/devices/system/node/online"))
	if len(online) < 2 {
		return [][]int{processors}
	}
	var nodes [][]int
	for _, node := range online {
		members := parseList(s.text("sys/devices/system/node/node" + strconv.Itoa(node) + "/cpulist"))
		members = slices.DeleteFunc(members, func(p int) bool { return !slices.Contains(processors, p) })
		if len(members) > 0 {
			nodes = append(nodes, members)
		}
	}
	if len(slices.Concat(nodes...)) != len(processors) {
		return [][]int{processors}
	}
	return nodes
}

// cacheFolder names the description of a processor's data cache of a level, or is "".
func (s system) cacheFolder(processor, level int) string {
	for index := 0; ; index++ {
		folder := "sys/devices/system/cpu/cpu" + strconv.Itoa(processor) + "/cache/index" + strconv.Itoa(index)
		found := s.text(folder + "/level")
		if found == "" {
			return ""
		}
		if found == strconv.Itoa(level) && s.text(folder+"/type") != "Instruction" {
			return folder
		}
	}
}

// lastCacheBytes returns the size of a processor's outermost cache.
func (s system) lastCacheBytes(processor int) uint64 {
	const typical = 8 << 20
	for level := 3; level >= 2; level-- {
		if size, _ := settings.ParseSize(s.text(s.cacheFolder(processor, level) + "/size")); size > 0 {
			return uint64(size)
		}
	}
	return typical
}

// cacheLineBytes is 0 if the system does not say.
func (s system) cacheLineBytes(processor int) uint32 {
	bytes, _ := strconv.ParseUint(s.text(s.cacheFolder(processor, 1)+"/coherency_line_size"), 10, 32)
	return uint32(bytes)
}

func (s system) clockMHz(facts map[string]string) uint32 {
	if kHz, err := strconv.Atoi(s.text("sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq")); err == nil {
		return uint32(kHz / 1000)
	}
	mHz, _ := strconv.ParseFloat(cmp.Or(facts["cpu MHz"], s.text("sys/devices/system/cpu/cpu0/acpi_cppc/nominal_freq")), 64)
	return uint32(mHz)
}

func (s system) vulnerability(name string) string {
	return s.text("sys/devices/system/cpu/vulnerabilities/" + name)
}
