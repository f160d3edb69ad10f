package memory

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

func bytesAt(address, size uint64) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

func TestBlocksAreAlignedPaddedAndApart(t *testing.T) {
	type held struct {
		*Block
		size uint64
		mark byte
	}
	random := rand.New(rand.NewPCG(1, 1))
	var live []held
	for i := range 1500 {
		size := 1 + random.Uint64N(1<<random.IntN(23))
		b, err := Alloc(size)
		if err != nil || b.Address()%abi.ArgBlockAlign != 0 {
			t.Fatalf("%d bytes: %+v, %v", size, b, err)
		}
		_ = bytes.Count(bytesAt(b.Address()-padding, padding), []byte{0}) // must not fault
		copy(bytesAt(b.Address(), size+padding), bytes.Repeat([]byte{byte(i)}, int(size+padding)))
		if live = append(live, held{b, size, byte(i)}); len(live) > 40 {
			n := random.IntN(len(live))
			if h := live[n]; bytes.Count(bytesAt(h.Address(), h.size), []byte{h.mark}) != int(h.size) {
				t.Fatalf("a block of %d bytes was overwritten", h.size)
			}
			live[n].Free()
			live = slices.Delete(live, n, n+1)
		}
	}
	if heap.cachedBytes > cacheBytes() || len(heap.cachedLarge) > maxCachedLarge {
		t.Errorf("%d bytes and %d mappings are kept", heap.cachedBytes, len(heap.cachedLarge))
	}
}

func TestImpossibleSizesAreErrors(t *testing.T) {
	for _, size := range []uint64{1 << 47, 1 << 63, ^uint64(0)} {
		if _, err := Alloc(size); !errors.Is(err, device.ErrOutOfMemory) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func mappings(t *testing.T) int {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Count(maps, []byte("\n"))
}

// Freeing every other block leaves the most holes.
func TestManyBlocksTakeFewMappings(t *testing.T) {
	const count, most = 40_000, 5000
	for _, size := range []uint64{64 << 10, 1 << 20, 5 << 20} {
		before := mappings(t)
		blocks := make([]*Block, count)
		for i := range blocks {
			b, err := Alloc(size)
			if err != nil {
				t.Fatalf("block %d of %d bytes: %v", i, size, err)
			}
			blocks[i] = b
		}
		last := bytesAt(blocks[count-1].Address()-padding, size+2*padding)
		last[0], last[len(last)-1] = 1, 1 // must not fault
		for first := range 2 {
			if taken := mappings(t) - before; taken > most {
				t.Errorf("blocks of %d bytes take %d mappings", size, taken)
			}
			for i := first; i < count; i += 2 {
				blocks[i].Free()
			}
		}
		if left := mappings(t) - before; left > 2*maxCachedLarge+100 {
			t.Errorf("freed blocks of %d bytes leave %d mappings", size, left)
		}
	}
}
