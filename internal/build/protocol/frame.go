package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"syscall"
)

// Socket is the descriptor on which heddle-compiler serves.
const Socket = 3

// StopPrefix starts the line that heddle-compiler prints when it ends itself, with the reason.
const StopPrefix = "heddle-compiler: "

// MaxMessageBytes bounds an encoded message.
const MaxMessageBytes = 1 << 30

const frameHeaderBytes = 8

// ErrOtherRelease reports a peer whose messages have another layout.
var ErrOtherRelease = errors.New("the runtime and heddle-compiler belong to different releases")

var layout = sync.OnceValue(func() uint32 {
	return fingerprint(reflect.TypeFor[Response](), fingerprint(reflect.TypeFor[Request](), 0))
})

// Send writes one message.
func Send(w io.Writer, message any) error {
	frame := Append(make([]byte, frameHeaderBytes, 4096), message)
	size := len(frame) - frameHeaderBytes
	if size > MaxMessageBytes {
		return tooLarge(size)
	}
	binary.LittleEndian.PutUint32(frame, layout())
	binary.LittleEndian.PutUint32(frame[4:], uint32(size))
	_, err := w.Write(frame)
	return err
}

// Receive reads one message. It returns io.EOF if the peer left between messages.
func Receive(r io.Reader, message any) error {
	var header [frameHeaderBytes]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(header[:]) != layout() {
		return ErrOtherRelease
	}
	size := int(binary.LittleEndian.Uint32(header[4:]))
	if size > MaxMessageBytes {
		return tooLarge(size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return err
	}
	return Decode(body, message)
}

func tooLarge(size int) error {
	return fmt.Errorf("a message of %d bytes is over the limit of %d", size, MaxMessageBytes)
}

// Descriptor does blocking I/O on the calling thread. Unlike os.File it starts no poller in the
// application and needs no hand-off between threads.
type Descriptor int

func (d Descriptor) Read(p []byte) (int, error) {
	for {
		n, err := syscall.Read(int(d), p)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 0, err
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// Write sends all of p to a socket, without raising SIGPIPE.
func (d Descriptor) Write(p []byte) (int, error) {
	sent := 0
	for sent < len(p) {
		n, err := syscall.SendmsgN(int(d), p[sent:], nil, nil, syscall.MSG_NOSIGNAL)
		if err == nil {
			sent += n
		} else if !errors.Is(err, syscall.EINTR) {
			return sent, err
		}
	}
	return sent, nil
}
