package build

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

const smallSource = "kernel void k(global int *a) { *a = 1; }"

// seal gives a binary's content its checksum.
func seal(content []byte) []byte {
	sum := sha256.Sum256(content)
	return append(bytes.Clone(content), sum[:]...)
}

func unsealed(b *Binary) []byte {
	data := b.Encode()
	return data[:len(data)-sha256.Size]
}

func TestBinaryRoundTrip(t *testing.T) {
	for _, want := range []*Binary{mustBuild(t, smallSource, ""), mustCompile(t, smallSource)} {
		got, err := Decode(want.Encode())
		if err != nil {
			t.Fatalf("kind %d: %v", want.Kind, err)
		}
		if got.recipe, want.included = nil, nil; !reflect.DeepEqual(got, want) { // Neither is stored.
			t.Errorf("kind %d differs", want.Kind)
		}
	}
}

func TestBinaryOfAnotherInstallationIsDescribedAnew(t *testing.T) {
	want := mustBuild(t, smallSource, "")
	foreign := slices.Concat(unsealed(want)[:bitcodeAt+len(want.bitcode)], []byte("another release's shortcut"))
	if got, err := Decode(seal(foreign)); err != nil || !reflect.DeepEqual(got.Program, want.Program) {
		t.Errorf("%v: %+v", err, got)
	}
}

func TestEveryCutAndFlipIsRefused(t *testing.T) {
	data := mustBuild(t, smallSource, "").Encode()
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{data[:i], flipped} {
			if _, err := Decode(damaged); !errors.Is(err, ErrInvalidBinary) {
				t.Fatalf("damage at byte %d: %v", i, err)
			}
		}
	}
}

func TestWrongContentUnderARightChecksumIsRefused(t *testing.T) {
	b := mustBuild(t, smallSource, "")
	for at, want := range map[int]string{
		versionAt: "its format is version", kindAt: "malformed", bitcodeSizeAt + 7: "malformed", bitcodeAt: "cannot read",
	} {
		content := unsealed(b)[:bitcodeAt+len(b.bitcode)]
		content[at] += 64
		if _, err := Decode(seal(content)); !errors.Is(err, ErrInvalidBinary) || !strings.Contains(err.Error(), want) {
			t.Errorf("byte %d: %v, want %s", at, err, want)
		}
	}
}

// The input is sealed, or nearly all of it would stop at the checksum.
func FuzzBinary(f *testing.F) {
	f.Add(unsealed(mustBuild(f, smallSource, "")))
	f.Add(unsealed(mustCompile(f, "")))
	f.Add([]byte(protocol.BinaryMagic))
	f.Fuzz(func(t *testing.T, content []byte) {
		b, err := Decode(seal(content))
		if err != nil {
			if !errors.Is(err, ErrInvalidBinary) {
				t.Fatal(err)
			}
			return
		}
		if again, err := Decode(b.Encode()); err != nil || !bytes.Equal(again.Encode(), b.Encode()) {
			t.Fatalf("an accepted binary does not survive encoding: %v", err)
		}
	})
}

// The offsets that docs/building.md gives.
const versionAt, kindAt, bitcodeSizeAt, bitcodeAt = 8, 12, 16, 24
