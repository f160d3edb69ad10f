package variant

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

const compileTime = 40 * time.Millisecond

// track is a device on which each deviation multiplies a launch's time by its factor. One without a factor changes no code.
type track struct {
	*Cache[struct{}]
	factors map[abi.Deviations]float64
	usual   func() time.Duration
	notes   map[Subject]Progress
	stored  map[Key]bool
	// runs counts the launches of each schedule.
	runs               map[abi.Deviations]int
	compiling, running time.Duration
}

func onTrack(t *testing.T, factors map[abi.Deviations]float64, test func(t *testing.T, k *track)) {
	synctest.Test(t, func(t *testing.T) {
		k := &track{factors: factors, usual: func() time.Duration { return time.Millisecond }, notes: map[Subject]Progress{}, stored: map[Key]bool{}}
		k.restart()
		test(t, k)
		time.Sleep(compileTime)
	})
}

// restart stands for a new process.
func (k *track) restart() {
	k.Cache, k.runs = NewCache(&abi.Kernel{Uses: abi.UsesLoops}, k, Auto, NewBackground(1, 0)), map[abi.Deviations]int{}
	k.Measure(Tuning{Binary: k, Deviations: []abi.Deviations{abi.HalfInterleaving, abi.OtherGathers, abi.NoPrefetch, abi.OtherDimension}})
}

func (k *track) Compile(key Key, inBackground bool) (*Variant[struct{}], error) {
	if inBackground {
		time.Sleep(compileTime)
		k.compiling += compileTime
	}
	k.stored[key] = true
	return k.Cached(key), nil
}

func (k *track) Cached(key Key) *Variant[struct{}] {
	if !k.stored[key] {
		return nil
	}
	v := &Variant[struct{}]{Key: key}
	for d := range k.factors {
		v.Digest[0] |= byte(key.Deviations & d)
	}
	return v
}

func (k *track) Recall(_ string, subject, value any) bool {
	progress, found := k.notes[*subject.(*Subject)]
	reflect.ValueOf(value).Elem().Set(reflect.ValueOf(progress))
	return found
}

func (k *track) Remember(_ string, subject, value any) {
	k.notes[*subject.(*Subject)] = *value.(*Progress)
}

// run returns the last launch's schedule, and whether that was final.
func (k *track) run(launches int, repeats bool) (last abi.Deviations, final bool) {
	for range launches {
		launch := &device.Launch{Range: device.Range{Global: [3]uint64{1 << 20, 1, 1}}, Repeats: repeats}
		var v *Variant[struct{}]
		v, final, _ = k.Choose(&Wanted{MaySpecialise: true}, launch)
		took := k.usual()
		for d, factor := range k.factors {
			if v.Key.Deviations.Has(d) {
				took = time.Duration(float64(took) * factor)
			}
		}
		time.Sleep(took)
		synctest.Wait()
		if launch.Timer != nil {
			launch.Timer.Record(took)
		}
		last, k.running = v.Key.Deviations, k.running+took
		k.runs[last]++
	}
	return last, final
}

var mixedFactors = map[abi.Deviations]float64{abi.HalfInterleaving: 9, abi.OtherGathers: 0.8, abi.OtherDimension: 0.9}

const winners = abi.OtherGathers | abi.OtherDimension

func TestTheFastestScheduleIsKeptAndRemembered(t *testing.T) {
	onTrack(t, mixedFactors, func(t *testing.T, k *track) {
		if last, final := k.run(4000, false); last != winners || !final {
			t.Fatalf("the kernel ends with %v, final: %v", last, final)
		}
		if k.runs[abi.HalfInterleaving] != 1 || k.runs[abi.OtherGathers|abi.NoPrefetch] != 0 {
			t.Errorf("a hopeless schedule must run once, and the same code never: %v", k.runs)
		}
		k.restart()
		if first, final := k.run(1, false); first != winners || !final {
			t.Errorf("a new process starts with %v, final: %v", first, final)
		}
		clear(k.stored)
		k.restart()
		if last, _ := k.run(4000, false); last != winners {
			t.Errorf("after the cache lost the code, the kernel ends with %v", last)
		}
	})
}

func TestASearchKeepsToItsBudget(t *testing.T) {
	onTrack(t, map[abi.Deviations]float64{abi.HalfInterleaving: 1.5, abi.OtherGathers: 3, abi.NoPrefetch: 1.1}, func(t *testing.T, k *track) {
		for launches := 50; launches <= 3000; launches += 50 {
			k.run(50, false)
			if lost := k.running - time.Duration(launches)*time.Millisecond + k.compiling; lost > k.running/4 {
				t.Fatalf("after %d launches, %v of %v went into the search", launches, lost, k.running)
			}
		}
		if last, final := k.run(1, false); last != 0 || !final {
			t.Errorf("the kernel ends with %v, final: %v", last, final)
		}
	})
}

func TestNoiseAndDriftSeldomChoose(t *testing.T) {
	chosen := 0
	for seed := range uint64(20) {
		onTrack(t, map[abi.Deviations]float64{abi.HalfInterleaving: 1.05, abi.OtherGathers: 1.05}, func(_ *testing.T, k *track) {
			r, drift := rand.New(rand.NewPCG(seed, 0)), 20e6
			k.usual = func() time.Duration {
				drift *= 0.995
				return time.Duration(drift * (1 + r.Float64()/2))
			}
			if last, _ := k.run(300, false); last != 0 {
				chosen++
			}
		})
	}
	if chosen > 1 {
		t.Errorf("a slower schedule won in %d of 20 runs", chosen)
	}
}

func TestSomeLaunchesTryNothing(t *testing.T) {
	onTrack(t, mixedFactors, func(t *testing.T, k *track) {
		if k.run(4000, true); len(k.runs) != 1 {
			t.Errorf("recorded launches ran %v", k.runs)
		}
		k.usual = func() time.Duration { return 2 * time.Microsecond }
		if _, final := k.run(10, false); !final {
			t.Error("a search goes on among tiny launches")
		}
	})
}
