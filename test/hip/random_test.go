package hip

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

var (
	seed    = flag.Uint64("seed", 1, "of the random kernels")
	kernels = flag.Int("kernels", 40, "how many random kernels each test makes")
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomProgram builds testdata/random/NAME with the text that it includes.
func randomProgram(t *testing.T, name string, generate func(r *rand.Rand, number int) string) string {
	t.Helper()
	var text strings.Builder
	for number := range *kernels {
		text.WriteString(generate(rand.New(rand.NewPCG(*seed, uint64(number))), number))
	}
	folder := t.TempDir()
	write(t, folder, "cases.h", text.String())
	return compile(t, filepath.Join("testdata/random", name), "-O0", "-w", "-I", folder)
}

// The compiler finds global ids in sums. These have such terms, and near misses, in any order and type.
func TestRandomIndexArithmetic(t *testing.T) {
	t.Parallel()
	program := randomProgram(t, "ids.hip", func(r *rand.Rand, number int) string {
		usual := pick(r, "", "", "(int)", "(size_t)", "(long)")
		var terms []string
		for range 1 + r.IntN(3) {
			axis := pick(r, "x", "y", "z")
			id := func(name string) string {
				if r.IntN(12) == 0 {
					return pick(r, "(unsigned char)", "(signed char)", "(short)", "(size_t)", "") + name + "." + pick(r, "x", "y", "z")
				}
				return usual + name + "." + axis
			}
			factors := []string{id(pick(r, "blockIdx", "blockIdx", "gridDim")), id("blockDim")}
			side := r.IntN(2)
			terms = append(terms, factors[side]+" * "+factors[1-side], id("threadIdx"), pick(r, "n", "3", id("threadIdx"), "0", "0"))
		}
		r.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
		for len(terms) > 1 {
			i := r.IntN(len(terms) - 1)
			terms[i] = "(" + terms[i] + pick(r, " + ", " + ", " + ", " + ", " + ", " - ") + terms[i+1] + ")"
			terms = append(terms[:i+1], terms[i+2:]...)
		}
		return fmt.Sprintf("CASE(%d, dim3(%d, %d, %d), dim3(%d, %d, %d), %s)\n", number,
			1+r.IntN(4), 1+r.IntN(3), 1+r.IntN(2), pick(r, 1, 7, 32, 160), 1+r.IntN(3), 1+r.IntN(2), terms[0])
	})
	onEachDevice(t, func(t *testing.T, settings []string) { run(t, "", settings, program) })
}

// Warps pass values through shared memory with no barrier. The host runs each statement for all lanes in turn.
func TestRandomLockStep(t *testing.T) {
	t.Parallel()
	program := randomProgram(t, "lock_step.hip", func(r *rand.Rand, number int) string {
		var steps strings.Builder
		depth := 0
		for range 2 + r.IntN(8) {
			condition := pick(r, "true", "true", "true", "lane < 16", "lane % 3 == 0", "x & 1", "lane >= 5")
			array := pick(r, "a", "a", "b")
			place := pick(r, "lane", "lane", "(lane + 1) % 32", "lane ^ 16", "31 - lane", "(lane + 24) % 32", "lane * 5 % 32")
			switch choice := r.IntN(10); {
			case choice < 4:
				fmt.Fprintf(&steps, "STEP(%s, x = x * 3 + %s[%s]) ", condition, array, pick(r, place, place, "0", "x % 32", "lane / 2"))
			case choice < 7:
				fmt.Fprintf(&steps, "STEP(%s, %s[%s] = x + %d) ", condition, array, place, r.IntN(9))
			case choice < 8:
				fmt.Fprintf(&steps, "STEP(lane == %d, %s[0] = x) ", r.IntN(32), array)
			case choice < 9 && depth < 2:
				steps.WriteString("for (int i = 0; i < n; i++) { ")
				depth++
			default:
				steps.WriteString("BARRIER ")
			}
		}
		return fmt.Sprintf("CASE(%d, %s, %s, %s%s)\n", number, pick(r, "", "", "volatile"),
			pick(r, "dim3(32)", "dim3(64)", "dim3(16, 4)", "dim3(2, 4, 8)"), steps.String(), strings.Repeat("}", depth))
	})
	for _, width := range []string{"HEDDLE_CPU_WIDTH", "HEDDLE_CPU_WIDTH=sse4"} {
		run(t, "", append([]string{width}, onCPU...), program)
	}
}
