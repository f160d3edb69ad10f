package cpu_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// lockstepKernels are valid kernels that are easy to get wrong when work-items share a vector.
var lockstepKernels = map[string]func(*testing.T, *cltest.Env){
	"goto machines": gotoMachines,
}

func TestLockstepKernels(t *testing.T) {
	for _, setting := range []string{"WIDTH=avx512", "WIDTH=avx2", "WIDTH=sse4", "WIDTH=scalar", "SPECIALISE=eager"} {
		t.Run(setting, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_" + setting}, func(t *testing.T) {
				for name, test := range lockstepKernels {
					t.Run(name, func(t *testing.T) { test(t, cltest.New(t)) })
				}
			})
		})
	}
}

// gotoMachines runs state machines whose cycles have several entries.
func gotoMachines(t *testing.T, e *cltest.Env) {
	const machines, states, steps = 6, 6, 8
	random := rand.New(rand.NewPCG(1, 2))
	for range machines {
		var next [states][2]int
		var body strings.Builder
		for s := range next {
			next[s] = [2]int{random.IntN(states), random.IntN(states)}
			fmt.Fprintf(&body, "S%d: if (step == %d) goto end; path = path * 8 + %d; if (bits >> step++ & 1) goto S%d; goto S%d;\n",
				s, steps, s, next[s][1], next[s][0])
		}
		k := e.Kernel(`kernel void walk(global uint *out) {
			uint bits = get_global_id(0), path = 0, step = 0;
			`+body.String()+`
			end: out[get_global_id(0)] = path;
		}`, "", "walk")
		out := cltest.Zeros[uint32](e, 1<<steps)
		e.Run(k, sizes(1<<steps), nil, out)
		wantEach(t, body.String(), cltest.Read[uint32](e, out), func(bits int) (path uint32) {
			for step, state := 0, 0; step < steps; step++ {
				path, state = path*8+uint32(state), next[state][bits>>step&1]
			}
			return path
		})
	}
}
