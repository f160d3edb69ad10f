package cltest

import (
	"runtime"
	"slices"
	"strings"
)

// foreignWidths holds the values of HEDDLE_CPU_WIDTH that mean auto on an architecture.
var foreignWidths = map[string][]string{"amd64": {"sve", "neon"}, "arm64": {"avx512", "avx2", "sse4"}}

// ForThisMachine leaves out the widths of other architectures. Each item is a width, or a setting that may end in one.
func ForThisMachine(items ...string) []string {
	return slices.DeleteFunc(items, func(item string) bool {
		return slices.Contains(foreignWidths[runtime.GOARCH], item[strings.LastIndex(item, "=")+1:])
	})
}
