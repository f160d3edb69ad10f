package hip

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/api/trace"
	"github.com/heddle-cl/heddle/internal/profile"
)

// observed makes the call as guarded does, and adds a line to the trace and a span to the profile.
func (s *symbol) observed(c *call, frame unsafe.Pointer) (uintptr, error) {
	var inputs string
	traced := tracing.Wants(s.name)
	if c.traced = traced; traced {
		inputs = s.showArguments(frame) // Now, since the call may overwrite them.
	}
	span := profile.Begin(profile.Call, s.name)
	start := time.Now()
	result, err := s.guarded(c, frame)
	took := time.Since(start)
	if profile.On && errors.Is(err, errNotReady) {
		span.Finish(nil)
	} else if profile.On {
		span.Finish(err)
	}
	if traced {
		tracing.Line("%s(%s) = %s %s", tracing.Paint(trace.Bold, s.name), inputs, s.showOutcome(frame, result, err),
			tracing.Paint(trace.Faint, "<"+took.String()+">"))
	}
	return result, err
}

// A typedPointer is any pointer[T].
type typedPointer interface{ item(i int) reflect.Value }

// countName matches the argument that gives the length of a call's lists.
var countName = regexp.MustCompile(`^(num|count)`)

func (s *symbol) showArguments(frame unsafe.Pointer) string {
	arguments := s.frameValue(frame)
	parts, count := make([]string, arguments.NumField()), arguments.FieldByNameFunc(countName.MatchString)
	for i := range parts {
		field, v := arguments.Type().Field(i), readable(arguments.Field(i))
		parts[i] = field.Name + "=" + trace.Readable(func() string {
			p, _ := v.Interface().(typedPointer)
			switch use := field.Tag.Get("use"); {
			case use != "in" && use != "constPointer" || v.IsZero():
				return s.show(v)
			case use == "constPointer" && count.IsValid():
				return trace.List(int(readable(count).Convert(reflect.TypeFor[int]()).Int()), func(j int) string { return s.show(p.item(j)) })
			}
			return "&" + s.show(p.item(0))
		})
	}
	return strings.Join(parts, ", ")
}

func (s *symbol) showOutcome(frame unsafe.Pointer, result uintptr, err error) string {
	var outcome string
	switch {
	case errors.Is(err, errNotReady):
		return s.codeName(err)
	case err != nil:
		return tracing.Paint(trace.Red, fmt.Sprintf("%s (%v)", s.codeName(err), err))
	case s.result == givesRTCCode:
		outcome, _ = nameOf(HIPRTC_SUCCESS, s.dialect)
	case s.result == givesCode || strings.HasSuffix(s.name, "LastError"):
		outcome, _ = nameOf(hipError_t(result), s.dialect)
	case strings.HasSuffix(s.name, "Id"):
		outcome = fmt.Sprint(int32(result))
	default:
		outcome = s.show(reflect.ValueOf(cString(result)))
	}
	outcome = tracing.Paint(trace.Green, outcome)
	arguments := s.frameValue(frame)
	for i := range arguments.NumField() {
		field, v := arguments.Type().Field(i), readable(arguments.Field(i))
		if use := field.Tag.Get("use"); use == "out" || use == "pointer" && !v.IsZero() && !isArrayArgument(field) {
			outcome += " -> " + field.Name + "=" + trace.Readable(func() string { return s.show(v.Interface().(typedPointer).item(0)) })
		}
	}
	return outcome
}

// isArrayArgument tells the optional pointers to several things from those to one result.
func isArrayArgument(field reflect.StructField) bool {
	return field.Type == reflect.TypeFor[pointer[char]]() || field.Type == reflect.TypeFor[pointer[hipGraphNode_t]]() ||
		field.Name == "args" || field.Name == "extra" || strings.HasPrefix(field.Name, "option")
}

func (s *symbol) show(v reflect.Value) string {
	switch value := v.Interface().(type) {
	case cString:
		if value != 0 {
			return trace.Text(value.text())
		}
	case dim3:
		return value.String()
	case hipStream_t:
		if value == hipStreamLegacy || value == hipStreamPerThread {
			return [...]string{hipStreamLegacy: "legacy", hipStreamPerThread: "per-thread"}[value]
		}
	case [256]char:
		return trace.Text(unix.ByteSliceToString(value[:]))
	case hipDeviceProp_t:
		return "{" + trace.Text(unix.ByteSliceToString(value.name[:])) + ", ...}"
	case hipResourceDesc:
		return s.showResource(&value)
	}
	switch v.Kind() {
	case reflect.Uintptr:
		return handleName(uintptr(v.Uint()))
	case reflect.Int32:
		name, _ := nameOf(v.Interface(), s.dialect)
		return name
	case reflect.Array:
		return trace.List(v.Len(), func(i int) string { return s.show(v.Index(i)) })
	case reflect.Struct:
		var parts []string
		for i := range v.NumField() {
			if name := v.Type().Field(i).Name; !strings.HasPrefix(name, "reserved") {
				parts = append(parts, strings.TrimSuffix(name, "_")+"="+s.show(readable(v.Field(i))))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(v)
}

func (s *symbol) showResource(r *hipResourceDesc) string {
	members := []any{r.res.array(), r.res.mipmap(), r.res.linear(), r.res.pitch2D()}
	kind, known := nameOf(r.resType, s.dialect)
	if !known {
		return "{" + kind + "}"
	}
	return kind + s.show(reflect.ValueOf(members[r.resType]).Elem())
}

func (d dim3) String() string { return fmt.Sprintf("(%d,%d,%d)", d.x, d.y, d.z) }

// traceLaunch shows what a kernel is about to be launched with.
func traceLaunch(k *abi.Kernel, g *geometry, block []byte) {
	var parts []string
	for _, arg := range k.Args {
		value := block[arg.Offset:][:arg.Size]
		switch arg.Kind {
		case abi.ArgLocal:
		case abi.ArgValue:
			parts = append(parts, argumentName(&arg)+"="+trace.KernelValue(arg.TypeName, value))
		default:
			parts = append(parts, argumentName(&arg)+"="+showPointer(address(binary.LittleEndian.Uint64(value))))
		}
	}
	tracing.Line("%s<<<%v, %v, %d>>>(%s)", tracing.Paint(trace.Cyan, "launch "+k.Title()), g.grid, g.block, g.sharedBytes, strings.Join(parts, ", "))
}

func argumentName(arg *abi.Arg) string {
	switch {
	case arg.Name != "":
		return arg.Name
	case arg.ParameterOffset != 0:
		return fmt.Sprintf("#%d+%d", arg.Parameter, arg.ParameterOffset)
	}
	return fmt.Sprint("#", arg.Parameter)
}

func showPointer(p address) string {
	a := allocationAt(p)
	switch {
	case a == nil:
		return handleName(uintptr(p))
	case p == a.address:
		return fmt.Sprintf("%#x(%d bytes)", p, a.size)
	}
	return fmt.Sprintf("%#x(at %d of %d bytes)", p, p-a.address, a.size)
}
