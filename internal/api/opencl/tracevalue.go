package opencl

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/heddle-cl/heddle/internal/api/trace"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
)

const largestVector = 128

// An input is an argument with a form of its own in the trace.
type input interface{ traceInput() string }

// An output is an argument that a successful call writes. It may show nothing.
type output interface{ traceOutput() string }

func traceInputs(arguments []argument) string {
	parts := make([]string, len(arguments))
	for i, a := range arguments {
		parts[i] = a.name + "=" + trace.Readable(func() string { return traceArgument(a, arguments) })
	}
	return strings.Join(parts, ", ")
}

func traceOutputs(arguments []argument) string {
	var text string
	for _, a := range arguments {
		if shown := trace.Readable(func() string { return traceResult(a, arguments) }); shown != "" {
			text += " -> " + shown
		}
	}
	return text
}

// plainOutputs names the pointers to one number that a call writes.
var plainOutputs = []string{
	"image_row_pitch", "image_slice_pitch", "device_timestamp", "host_timestamp", "max_work_group_count",
	"old_properties", "object_type", "object_name", "event",
}

func traceResult(a argument, all []argument) string {
	switch v := a.value.(type) {
	case reply:
		return v.traceAnswer(sibling[cl.Enum](all, "param_name"))
	case output:
		return v.traceOutput()
	case *uint64:
		if a.name == "suggested_local_work_size" {
			return traceItems(view(v, int(sibling[uint32](all, "work_dim"))))
		}
	}
	if v := reflect.ValueOf(a.value); v.Kind() == reflect.Pointer && !v.IsNil() && slices.Contains(plainOutputs, a.name) {
		return a.name + "=" + traceValue(v.Elem().Interface())
	}
	return ""
}

// traceArgument follows the pointers whose extent another argument gives.
func traceArgument(a argument, all []argument) string {
	switch v := a.value.(type) {
	case *uint64:
		dims := sibling[uint32](all, "work_dim")
		if v != nil && dims >= 1 && dims <= 3 && strings.Contains(a.name, "_work_") && !strings.HasPrefix(a.name, "suggested") {
			return traceItems(view(v, int(dims)))
		}
	case address:
		if size := sibling[uint64](all, "arg_size") + sibling[uint64](all, "pattern_size"); v != 0 && size > 0 && (a.name == "arg_value" || a.name == "pattern") {
			return "&" + traceArgValue(sibling[kernelID](all, "kernel"), sibling[uint32](all, "arg_index"), bytesAt(v, min(size, largestVector)))
		}
	case cl.Code:
		return traceStatus(v)
	case int32:
		if a.name == "command_exec_callback_type" {
			return traceStatus(cl.Code(v))
		}
	}
	return traceValue(a.value)
}

func sibling[T any](all []argument, name string) (value T) {
	if i := slices.IndexFunc(all, func(a argument) bool { return a.name == name }); i >= 0 {
		value, _ = all[i].value.(T)
	}
	return value
}

func traceValue(value any) string {
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return "NULL"
	}
	switch value := value.(type) {
	case input:
		return value.traceInput()
	case image.Format:
		return traceFormat(value)
	case *image.Format:
		return traceFormat(*value)
	}
	if v.Kind() == reflect.Uintptr && strings.HasSuffix(v.Type().Name(), "ID") {
		return handleName(uintptr(v.Uint()))
	}
	return showValue(v)
}

func traceItems[T any](items []T) string {
	return trace.List(len(items), func(i int) string { return traceValue(items[i]) })
}

// traceBytes shows memory of no known type: as a handle or an integer if it has the size of one.
func traceBytes(data []byte) string {
	if len(data) > wordSize {
		return fmt.Sprintf("{% x}", data[:min(len(data), trace.MostBytes)])
	}
	return traceWord(wordOf(data))
}

func wordOf(data []byte) uint64 {
	var word [wordSize]byte
	copy(word[:], data)
	return binary.LittleEndian.Uint64(word[:])
}

func traceWord(word uint64) string {
	if find(uintptr(word)) != nil {
		return handleName(uintptr(word))
	}
	return strconv.FormatUint(word, 10)
}

// anyWord is a number or a handle.
type anyWord uint64

func (w anyWord) traceInput() string { return traceWord(uint64(w)) }

func (b boolean) traceInput() string {
	if b == 0 {
		return "CL_FALSE"
	}
	return "CL_TRUE"
}

func (s cString) traceInput() string {
	if s.isNull() {
		return "NULL"
	}
	return trace.Text(s.text())
}

func (l list[T]) traceInput() string {
	if !l.consistent() {
		return showValue(reflect.ValueOf(l))
	}
	return traceItems(l.items())
}

func (c callback) traceInput() string {
	if c == (callback{}) {
		return "NULL"
	}
	return showValue(reflect.ValueOf(c))
}

func (r recording) traceInput() string { return r.wait.traceInput() }

func (r recording) traceOutput() string {
	var made []string
	if r.syncPoint != nil {
		made = append(made, fmt.Sprint("sync point ", *r.syncPoint))
	}
	if r.mutableHandle != nil {
		made = append(made, traceValue(*r.mutableHandle))
	}
	return strings.Join(made, ", ")
}

func (o ordering) traceInput() string { return o.wait.traceInput() }

func (o ordering) traceOutput() string {
	if o.event == nil {
		return ""
	}
	return traceValue(*o.event)
}

func (r results[T]) traceInput() string { return fmt.Sprintf("(room for %d)", r.count) }

func (r results[T]) traceOutput() string {
	switch {
	case r.first == nil && r.countRet == nil:
		return ""
	case r.first == nil:
		return fmt.Sprint(*r.countRet)
	case r.countRet != nil:
		return traceItems(view(r.first, int(min(r.count, *r.countRet))))
	}
	return traceItems(r.items())
}

func (r reply) traceInput() string { return fmt.Sprintf("(room for %d bytes)", r.size) }

func (r reply) traceAnswer(name cl.Enum) string {
	size := r.size
	if r.sizeRet != nil {
		size = *r.sizeRet
	}
	if r.value == nil {
		return fmt.Sprintf("%d bytes", size)
	}
	data := view(r.value, int(min(size, r.size)))
	if text, named := traceSetting(name, wordOf(data)); named {
		return text
	}
	text, _, terminated := bytes.Cut(data, []byte{0})
	isText := !bytes.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsPrint(c) && !unicode.IsSpace(c) })
	if terminated && isText && (len(text) == len(data)-1 || len(text) > 1 && len(data) > wordSize) {
		return trace.Text(string(text))
	}
	if len(data) > wordSize && len(data)%wordSize == 0 {
		return traceItems(view(pointerTo[anyWord](addressOf(r.value)), len(data)/wordSize))
	}
	return traceBytes(data)
}

// names holds the last name of each handle, so it is no larger than the ring of handles.
var names = struct {
	sync.Mutex
	byHandle map[uintptr]objectName
	counts   map[string]int
}{byHandle: map[uintptr]objectName{}, counts: map[string]int{}}

type objectName struct {
	object *object
	name   string
}

// handleName numbers the objects of each kind in the order of their appearance: queue1, queue2.
func handleName(handle uintptr) string {
	names.Lock()
	defer names.Unlock()
	o := find(handle)
	last, known := names.byHandle[handle]
	switch {
	case o == nil && known:
		return last.name + "(released)"
	case o == nil:
		return showAddress(handle)
	case o != last.object:
		words := strings.FieldsFunc(strings.TrimSuffix(o.self.noun(), "ory object"), func(c rune) bool { return !unicode.IsLetter(c) })
		kind := words[len(words)-1]
		if strings.HasSuffix(o.self.noun(), "command-buffer") {
			kind = "commands"
		}
		if m, ok := o.self.(*memory); ok && m.core.Owner == nil {
			m.core.Owner = m // for traceLaunch
		}
		names.counts[kind]++
		last = objectName{o, kind + strconv.Itoa(names.counts[kind])}
		names.byHandle[handle] = last
	}
	return last.name
}
