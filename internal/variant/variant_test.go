package variant

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// bench is a cache whose compiler only takes notes. Its kernel has a buffer and two integers.
type bench struct {
	*Cache[struct{}]
	t        *testing.T
	compiled []Key
	onDisk   []Key
	// fail says how compilations fail, if they do.
	fail func() error
}

// withBench runs a test in which every background compilation ends before the next launch.
func withBench(t *testing.T, mode Mode, uses abi.Uses, test func(b *bench)) {
	synctest.Test(t, func(t *testing.T) {
		kernel := &abi.Kernel{Uses: uses, Args: []abi.Arg{
			{Kind: abi.ArgGlobal, Size: 8}, {Offset: 8, Size: 4}, {Offset: 12, Size: 4}, {Offset: 16, Size: 4, TypeName: "float"},
		}}
		b := &bench{t: t}
		b.Cache = NewCache(kernel, b, mode, NewBackground(1, 0))
		test(b)
	})
}

func (b *bench) Compile(key Key, _ bool) (*Variant[struct{}], error) {
	b.compiled = append(b.compiled, key)
	if b.fail != nil {
		return nil, b.fail()
	}
	return &Variant[struct{}]{Key: key, OneAtATime: key.TypicalSize == abi.SingleItem}, nil
}

func (b *bench) Cached(key Key) *Variant[struct{}] {
	if !slices.Contains(b.onDisk, key) {
		return nil
	}
	return &Variant[struct{}]{Key: key}
}

func (b *bench) ArgumentBytes(index int) uint64 { return []uint64{1024, 0, 0, 0}[index] }

func (b *bench) newLaunch(items uint64, x, y uint32) *device.Launch {
	args := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(make([]byte, 8), x), y)
	args = binary.LittleEndian.AppendUint32(args, rand.Uint32())
	return &device.Launch{Range: device.Range{Global: [3]uint64{items, 1, 1}}, Args: args, Memory: b}
}

// launch checks that the variant which it returns is sound for the launch.
func (b *bench) launch(facts Key, items uint64, x, y uint32) (got Key, final bool) {
	b.t.Helper()
	l := b.newLaunch(items, x, y)
	v, final, err := b.Choose(&Wanted{General: facts, Special: facts, MaySpecialise: true}, l)
	if err != nil {
		b.t.Fatal(err)
	}
	synctest.Wait()
	rest := v.Key.Assumptions
	rest.Known = ""
	if !follows(&rest, &facts.Assumptions) || !v.Accepts(b.kernel, l.Args) {
		b.t.Fatalf("a launch with %+v, %d and %d got %+v", facts, x, y, v.Key)
	}
	return v.Key, final
}

// settle launches until the choice is final, and counts the launches.
func (b *bench) settle(facts Key, items uint64, x, y uint32) (got Key, launches int) {
	b.t.Helper()
	for final := false; !final; launches++ {
		if launches > 100 {
			b.t.Fatal("the choice never becomes final")
		}
		got, final = b.launch(facts, items, x, y)
	}
	return got, launches
}

func sized(width uint32) Key {
	return Key{Assumptions: abi.Assumptions{LocalSize: [3]uint32{width, 1, 1}, Disjoint: true}}
}

func knowing(key Key, values ...abi.KnownValue) Key {
	key.Known = abi.Know(values)
	return key
}

// A new field of abi.Assumptions fails here until follows checks it.
func TestEveryAssumptionIsChecked(t *testing.T) {
	for i := range reflect.TypeFor[abi.Assumptions]().NumField() {
		var one abi.Assumptions
		field := reflect.ValueOf(&one).Elem().Field(i)
		if field.Kind() == reflect.Array {
			field = field.Index(0)
		}
		switch field.Kind() {
		case reflect.Bool:
			field.SetBool(true)
		case reflect.String:
			field.SetString("x")
		default:
			field.SetUint(1)
		}
		if none := new(abi.Assumptions); follows(&one, none) || !follows(none, &one) || !follows(&one, &one) {
			t.Errorf("%s is not checked", reflect.TypeFor[abi.Assumptions]().Field(i).Name)
		}
	}
}

func TestLaterSizesShareAVariantUntilHot(t *testing.T) {
	withBench(t, Auto, 0, func(b *bench) {
		for width := range uint32(10) {
			b.launch(sized(width+1), 8, 0, 0)
		}
		if want := []Key{sized(1), sized(2), sized(3), generalise(sized(4))}; !slices.Equal(b.compiled, want) {
			b.t.Fatalf("compiled %+v, want %+v", b.compiled, want)
		}
		if got, launches := b.settle(sized(11), 8, 0, 0); got != sized(11) || launches != hotLaunches+1 {
			b.t.Errorf("got %+v after %d launches", got, launches)
		}
		b.onDisk = []Key{sized(12)}
		if got, _ := b.launch(sized(12), 8, 0, 0); got != sized(12) {
			b.t.Errorf("got %+v, though the disk cache has the best", got)
		}
		if got, _ := b.launch(sized(13), urgentItems, 0, 0); got != sized(13) {
			b.t.Errorf("a long launch got %+v", got)
		}
	})
}

func TestCodeForSingleItemsServesNoOtherLaunch(t *testing.T) {
	withBench(t, Auto, 0, func(b *bench) {
		b.launch(Key{Schedule: abi.Schedule{TypicalSize: abi.SingleItem}}, 1, 0, 0)
		if got, _ := b.launch(Key{}, 8, 0, 0); got != (Key{}) {
			b.t.Errorf("got %+v", got)
		}
	})
}

func TestWhenAKernelIsSpecialised(t *testing.T) {
	general := sized(64)
	special := knowing(general, abi.KnownValue{Arg: 1, Bits: 5}, abi.KnownValue{Arg: 2, Bits: 6})
	privatising := special
	privatising.Privatise[0] = abi.AtomicBuffer{Arg: 0, Bytes: 1024}
	for name, c := range map[string]struct {
		mode     Mode
		uses     abi.Uses
		items    uint64
		want     Key
		launches int
	}{
		"short launches":  {Auto, abi.UsesLoops, fewestItems - 1, general, 1},
		"without a loop":  {Auto, 0, fewestItems, special, hotLaunches + 1},
		"with a loop":     {Auto, abi.UsesLoops, fewestItems, special, settledLaunches + 1},
		"many work-items": {Auto, 0, hotItems, special, settledLaunches + 1},
		"eager":           {Eager, 0, 1, special, 1},
		"with atomics":    {Eager, abi.UsesAtomics, 1, privatising, 1},
		"off":             {Off, abi.UsesLoops, hotItems, general, 1},
	} {
		withBench(t, c.mode, c.uses, func(b *bench) {
			if got, launches := b.settle(general, c.items, 5, 6); got != c.want || launches != c.launches {
				b.t.Errorf("%s: got %+v after %d launches, want %+v after %d", name, got, launches, c.want, c.launches)
			}
		})
	}
}

func TestAnArgumentThatKeepsChangingIsDropped(t *testing.T) {
	withBench(t, Auto, abi.UsesLoops, func(b *bench) {
		for step := range uint32(20) {
			b.launch(Key{}, fewestItems, step, 6)
		}
		if want := []Key{{}, knowing(Key{}, abi.KnownValue{Arg: 2, Bits: 6})}; !slices.Equal(b.compiled, want) {
			b.t.Errorf("compiled %+v, want %+v", b.compiled, want)
		}
	})
}

func TestFailuresInTheBackgroundAreNotRepeated(t *testing.T) {
	for _, fail := range []func() error{func() error { return errors.New("no") }, func() error { panic("no") }} {
		withBench(t, Auto, 0, func(b *bench) {
			b.launch(Key{}, 8, 0, 0)
			b.fail = fail
			// One attempt is for the general variant, and one for the specialised one.
			if got, _ := b.settle(sized(64), hotItems, 5, 6); got != (Key{}) || len(b.compiled) != 3 {
				b.t.Errorf("got %+v after %d compilations", got, len(b.compiled))
			}
		})
	}
}

func TestRandomLaunchesGetSoundAndFewVariants(t *testing.T) {
	for _, mode := range []Mode{Auto, Eager} {
		withBench(t, mode, abi.UsesLoops, func(b *bench) {
			r := rand.New(rand.NewPCG(1, 2))
			for range 1000 {
				facts := sized(r.Uint32N(400))
				facts.Disjoint, facts.Aligned = r.IntN(2) == 0, r.IntN(2) == 0
				for range r.IntN(20) {
					b.launch(facts, 1<<r.IntN(26), r.Uint32N(9)/8, 7)
				}
			}
			const generalised = 4 // one for each choice of Disjoint and Aligned
			if len(b.compiled) > maxGeneral+generalised+maxSpecialised || len(b.profiles) > maxRecords || len(b.demands) > maxRecords {
				b.t.Errorf("%s: %d variants, %d profiles, %d demands", mode, len(b.compiled), len(b.profiles), len(b.demands))
			}
		})
	}
}

func TestRepeatedChoicesAllocateNothing(t *testing.T) {
	withBench(t, Auto, abi.UsesAtomics, func(b *bench) {
		b.settle(sized(64), fewestItems, 5, 6)
		wanted, l := Wanted{General: sized(64), Special: sized(64), MaySpecialise: true}, b.newLaunch(fewestItems, 5, 6)
		if n := testing.AllocsPerRun(10, func() { _, _, _ = b.Choose(&wanted, l) }); n != 0 {
			b.t.Errorf("%v allocations", n)
		}
	})
}

func TestBriefLaunchesPayForNoCompilation(t *testing.T) {
	for pause, want := range map[time.Duration]int{time.Millisecond: hotLaunches, time.Second: settledLaunches + 1} {
		withBench(t, Auto, abi.UsesLoops, func(b *bench) {
			b.background.patience = 100 * time.Millisecond
			launches := 0
			for ; len(b.compiled) < 2; launches++ {
				b.launch(sized(64), hotItems, 1, 2)
				time.Sleep(pause)
			}
			if launches != want {
				t.Errorf("with %v between them, launch %d is specialised, want %d", pause, launches, want)
			}
		})
	}
}

// launchesUntilSpecialised runs launches of a millisecond, of a kernel that takes 250 ms to compile.
func (b *bench) launchesUntilSpecialised(items uint64) (launches int) {
	for ; launches < 1000; launches++ {
		l := b.newLaunch(items, 1, 2)
		v, _, _ := b.Choose(&Wanted{General: sized(64), Special: sized(64), MaySpecialise: true, FewMayBeLong: true}, l)
		if v.Key.Known != "" {
			break
		}
		v.Compilation = 250 * time.Millisecond
		if l.Timer != nil {
			l.Timer.Record(time.Millisecond)
		}
		time.Sleep(time.Millisecond)
	}
	return launches
}

func TestLaunchesEarnALongCompilationUnlessItIsOnDisk(t *testing.T) {
	var stored []Key
	withBench(t, Auto, abi.UsesLoops, func(b *bench) {
		b.launch(sized(64), hotItems, 1, 2)
		if launches := b.launchesUntilSpecialised(hotItems); launches < 190 || launches > 210 {
			t.Errorf("specialised after %d launches, want about 200", launches)
		}
		stored = b.compiled
	})
	withBench(t, Auto, abi.UsesLoops, func(b *bench) {
		b.onDisk = stored[1:]
		if launches := b.launchesUntilSpecialised(hotItems); launches > settledLaunches || len(b.compiled) > 1 {
			t.Errorf("specialised after %d launches and %d compilations", launches, len(b.compiled))
		}
	})
}

func TestFewWorkItemsWithLongLoopsAreSpecialised(t *testing.T) {
	withBench(t, Auto, abi.UsesLoops, func(b *bench) {
		if launches := b.launchesUntilSpecialised(2); launches > 210 {
			t.Errorf("specialised after %d launches", launches)
		}
	})
}
