package variant

import (
	"errors"
	"slices"
	"testing"
)

// tiered is a compiler whose code says if it is quick. The best code takes until release is closed.
type tiered struct {
	release           chan struct{}
	onDisk, failsWith []bool
}

func (c *tiered) Compile(key Key, inBackground bool) (*Variant[bool], error) {
	if inBackground {
		<-c.release
	}
	if slices.Contains(c.failsWith, key.Quick) {
		return nil, errors.New("no code")
	}
	return &Variant[bool]{Key: key, Code: key.Quick}, nil
}

func (c *tiered) Cached(key Key) *Variant[bool] {
	if !slices.Contains(c.onDisk, key.Quick) {
		return nil
	}
	return &Variant[bool]{Key: key, Code: key.Quick}
}

func TestQuickCodeServesUntilTheBestComes(t *testing.T) {
	const quick, best = true, false
	for name, c := range map[string]struct {
		compiler    tiered
		first, last bool
	}{
		"new":                {tiered{}, quick, best},
		"best code on disk":  {tiered{onDisk: []bool{quick, best}}, best, best},
		"quick code on disk": {tiered{onDisk: []bool{quick}}, best, best},
		"quick code fails":   {tiered{failsWith: []bool{quick}}, best, best},
		"best code fails":    {tiered{failsWith: []bool{best}}, quick, quick},
	} {
		c.compiler.release = make(chan struct{})
		cache := NewCache(nil, &c.compiler, Off, NewBackground(1, 0))
		choose := func() (*Variant[bool], bool) {
			v, final, err := cache.Choose(&Wanted{MayStartQuickly: true}, new(bench).newLaunch(1, 0, 0))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			return v, final
		}
		first, final := choose()
		if again, _ := choose(); first.Code != c.first || final == c.first || again != first {
			t.Errorf("%s: the first launch gets %+v, final: %v", name, first, final)
		}
		close(c.compiler.release)
		if first.Upgrade != nil {
			first.Upgrade.Await()
		}
		if last, final := choose(); last.Code != c.last || !final {
			t.Errorf("%s: a later launch gets %+v, final: %v", name, last, final)
		}
	}
}

func TestALaunchThatWaitsForTheBestCodeGetsQuickCodeIfThatFails(t *testing.T) {
	for mode, wantsCode := range map[Mode]bool{Off: true, Eager: false} {
		cache := NewCache(nil, &tiered{failsWith: []bool{false}}, mode, NewBackground(1, 0))
		v, final, err := cache.Choose(&Wanted{HasQuickCode: true}, new(bench).newLaunch(1, 0, 0))
		if (err == nil) != wantsCode || wantsCode && (!v.Code || !final) {
			t.Errorf("%s: got %+v, final: %v, %v", mode, v, final, err)
		}
	}
}
