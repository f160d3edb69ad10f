package protocol

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/target"
)

var (
	sampleRequest = Request{
		Modules: [][]byte{{1, 2, 3}, {4}},
		Limits:  Limits{Seconds: 300, MemoryBytes: 1 << 40},
		Compile: &Compile{
			Input:   Input{Source: "caf\xe9\x00", Headers: []Header{{Name: "a.h", Source: "b"}}},
			Options: Options{Macros: []string{"-DA", ""}, Math: FiniteMath, Debug: true},
		},
		Variables: new(target.AVX2()),
	}
	sampleResponse = Response{
		Log:     "warning",
		Files:   []File{{Path: "a.h", Kind: Regular, Digest: Digest{1, 31: 255}}},
		Program: abi.Program{Kernels: []abi.Kernel{{Name: "k", Args: []abi.Arg{{Size: 8}}, RequiredLocalSize: [3]uint64{1, 2, 3}}}},
	}
)

func frameOf(t testing.TB, message any) []byte {
	t.Helper()
	var frame bytes.Buffer
	if err := Send(&frame, message); err != nil {
		t.Fatal(err)
	}
	return frame.Bytes()
}

func TestMessagesArriveAsSent(t *testing.T) {
	stream := bytes.NewReader(append(frameOf(t, &sampleRequest), frameOf(t, &sampleResponse)...))
	var request Request
	var response Response
	if err := errors.Join(Receive(stream, &request), Receive(stream, &response)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(request, sampleRequest) || !reflect.DeepEqual(response, sampleResponse) {
		t.Errorf("got %+v and %+v", request, response)
	}
	if err := Receive(stream, &request); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}

func TestBrokenFramesAreRefused(t *testing.T) {
	frame := frameOf(t, &sampleRequest)
	for length := range frame {
		if Receive(bytes.NewReader(frame[:length]), &Request{}) == nil {
			t.Errorf("%d of %d bytes were accepted", length, len(frame))
		}
	}
	frame[0]++
	if err := Receive(bytes.NewReader(frame), &Request{}); !errors.Is(err, ErrOtherRelease) {
		t.Errorf("another layout: %v", err)
	}
}

func FuzzMessages(f *testing.F) {
	f.Add(Append(nil, &sampleRequest))
	f.Add(Append(nil, &sampleResponse))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data []byte) {
		checkStable[Request](t, data)
		checkStable[Response](t, data)
	})
}

func checkStable[Message any](t *testing.T, data []byte) {
	var first, second Message
	if Decode(data, &first) != nil {
		return
	}
	if err := Receive(bytes.NewReader(frameOf(t, &first)), &second); err != nil || !reflect.DeepEqual(first, second) {
		t.Errorf("%v: %+v became %+v", err, first, second)
	}
}
