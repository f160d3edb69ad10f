package hip

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

func TestStructsAreLaidOutAsInC(t *testing.T) {
	folder := t.TempDir()
	if output, err := exec.Command("go", "run", "./gen", folder, filepath.Join(folder, "entries_gen.h")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var source strings.Builder
	for _, header := range []string{"hip/hip_runtime_api.h", "hip/hiprtc.h", "cuda_runtime_api.h", "cuda.h", "nvrtc.h", "hip.h"} {
		fmt.Fprintf(&source, "#include <%s>\n", header)
	}
	check := func(format string, args ...any) {
		fmt.Fprintf(&source, "_Static_assert(%s, %[1]q);\n", fmt.Sprintf(format, args...))
	}
	for _, pointer := range structTypes {
		s := reflect.TypeOf(pointer).Elem()
		check("sizeof(%s) == %d", s.Name(), s.Size())
		for field := range s.Fields() {
			if field.Name != "anonymous" {
				check("offsetof(%s, %s) == %d", s.Name(), strings.TrimSuffix(field.Name, "_"), field.Offset)
			}
		}
	}
	check("sizeof(struct thread) >= %d", unsafe.Sizeof(call{}))
	check("sizeof(struct request) == %d", unsafe.Sizeof(Request{}))
	check("sizeof(struct record) == %d", unsafe.Sizeof(record{}))
	check("HIP_VERSION == %d && CUDART_VERSION == %d && CUDA_VERSION == %[2]d", versionOfHIP, versionOfCUDA)
	check("cudaErrorIllegalAddress == 700 && cudaErrorMemoryAllocation == 2 && CUDA_ERROR_NOT_READY == 600")
	compiler := exec.Command("cc", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-I", folder, "-I../../../sdk/include", "-I../../../stub/hip", "-x", "c", "-")
	compiler.Stdin = strings.NewReader(source.String())
	if output, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	// The stub and the committed table come from the same entry points.
	stub, _ := os.ReadFile(filepath.Join(folder, "entries_gen.h"))
	for i, s := range symbols {
		if !strings.Contains(string(stub), fmt.Sprintf("SYMBOL_COUNT = %d,", len(symbols))) || !strings.Contains(string(stub), s.name) {
			t.Fatalf("symbol %d, %s, is out of date: run go generate", i, s.name)
		}
	}
}

func TestNodesRunAfterTheirDependencies(t *testing.T) {
	const count = 4
	// Every set of edges among the nodes, whatever the order of their making.
	for edges := range 1 << (count * count) {
		g := new(graph)
		for range count {
			g.add(nil, nil)
		}
		reaches := [count][count]bool{}
		for edge := range count * count {
			if from, to := edge/count, edge%count; edges>>edge&1 != 0 {
				g.nodes[to].dependOn(g.nodes[from])
				reaches[from][to] = true
			}
		}
		cyclic := false
		for step := range count * count * count {
			via, from, to := step/count/count, step/count%count, step%count
			reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
			cyclic = cyclic || from == to && reaches[from][to]
		}
		order, err := g.sorted()
		if (err != nil) != cyclic || !cyclic && len(order) != count {
			t.Fatalf("edges %#x: %d nodes, %v", edges, len(order), err)
		}
		for i, n := range order {
			if slices.ContainsFunc(n.dependencies, func(d *node) bool { return !slices.Contains(order[:i], d) }) {
				t.Fatalf("edges %#x: a node comes before its dependency", edges)
			}
		}
	}
}

func TestAdviceHoldsOnlyWhereAllPagesHaveIt(t *testing.T) {
	a, key := new(allocation), adviceKey{}
	a.advise(key, pages{0, 4}, true, 1)
	a.advise(key, pages{4, 8}, true, 1)
	a.advise(key, pages{2, 3}, true, 2)
	a.advise(key, pages{6, 7}, false, 0)
	for p, want := range map[pages]int32{{0, 2}: 1, {2, 3}: 2, {3, 6}: 1, {1, 3}: -2, {5, 8}: -2, {7, 9}: -2} {
		if got := a.advice[key].over(p, -2); got != want {
			t.Errorf("pages %v have %d, not %d", p, got, want)
		}
	}
}
