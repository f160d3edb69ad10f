package memory

import (
	"bytes"
	"errors"
	"math/rand/v2"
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
		_ = bytes.Count(bytesAt(b.Address()-Padding, Padding), []byte{0}) // must not fault
		copy(bytesAt(b.Address(), size+Padding), bytes.Repeat([]byte{byte(i)}, int(size+Padding)))
		if live = append(live, held{b, size, byte(i)}); len(live) > 40 {
			n := random.IntN(len(live))
			if h := live[n]; bytes.Count(bytesAt(h.Address(), h.size), []byte{h.mark}) != int(h.size) {
				t.Fatalf("a block of %d bytes was overwritten", h.size)
			}
			live[n].Free()
			live = slices.Delete(live, n, n+1)
		}
	}
	if heap.kept > keptBytes() || len(heap.mappings) > keptMappings {
		t.Errorf("%d bytes and %d mappings are kept", heap.kept, len(heap.mappings))
	}
}

func TestImpossibleSizesAreErrors(t *testing.T) {
	for _, size := range []uint64{1 << 47, 1 << 63, ^uint64(0)} {
		if _, err := Alloc(size); !errors.Is(err, device.ErrOutOfMemory) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}
