package pass

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// trail is a unit that records the passes that ran.
type trail struct {
	ran  []string
	last func() error
}

func note(name string) func(*trail) error {
	return Infallible(func(u *trail) { u.ran = append(u.ran, name) })
}

var example = Register(Pipeline[*trail]{
	Name: "example",
	Passes: []Pass[*trail]{
		{Name: "first", Run: note("first")},
		{Name: "extra", Run: note("extra"), After: []string{"first"}, Optional: true},
		{Name: "last", Run: func(u *trail) error { return u.last() }, After: []string{"extra"}},
	},
	Verify: func(u *trail) error {
		if slices.Contains(u.ran, "extra") {
			return errors.New("one too many")
		}
		return nil
	},
	Text: func(u *trail) string { return strings.Join(u.ran, " ") + "\n" },
})

func succeed() error { return nil }

func run(options protocol.PassOptions, last func() error) (ran, output string, err error) {
	var written strings.Builder
	unit := &trail{last: last}
	driver, err := NewDriver("saxpy", options, &written)
	if err == nil {
		err = example.Run(driver, unit)
	}
	return strings.Join(unit.ran, " "), written.String(), err
}

func TestSettings(t *testing.T) {
	type options = protocol.PassOptions
	for _, c := range []struct {
		options            options
		ran, output, fault string
	}{
		{options: options{}, ran: "first extra", output: `^$`},
		{options: options{Skip: "example.extra"}, ran: "first"},
		{options: options{Skip: "*", Verify: true}, ran: "first"},
		{options: options{Skip: "*", OnlyKernels: "gemm, sax*"}, ran: "first"},
		{options: options{Skip: "*", Dump: "*", OnlyKernels: "gemm"}, ran: "first extra", output: `^$`},
		{options: options{Skip: "example.first"}, fault: `"example.first" matches none of these passes: example.extra`},
		{options: options{Dump: "example.first,["}, fault: `cannot dump: "["`},
		{options: options{Dump: "*.extra"}, ran: "first extra", output: `^== saxpy after example.extra\nfirst extra\n$`},
		{options: options{Time: true}, ran: "first extra", output: `^( +[0-9.]+ ms  saxpy  example\.\w+\n){3}$`},
		{options: options{Verify: true}, ran: "first extra", fault: "pass example.extra: internal error: the pass left invalid IR: one too many"},
	} {
		ran, output, err := run(c.options, succeed)
		if ran != c.ran || !regexp.MustCompile(c.output).MatchString(output) ||
			(err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%+v: ran %q, printed %q, error %v", c.options, ran, output, err)
		}
	}
}

func explode() error { panic("out of range") }

func TestPanicNamesKernelAndPassAndKeepsItsStack(t *testing.T) {
	_, _, err := run(protocol.PassOptions{}, explode)
	for _, part := range []string{"kernel saxpy, pass example.last", "out of range", "pass.explode"} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("no %q in %v", part, err)
		}
	}
}

func TestErrorKeepsItsIdentity(t *testing.T) {
	if _, _, err := run(protocol.PassOptions{}, func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestWrongOrderIsRefused(t *testing.T) {
	reversed := Pipeline[*trail]{Name: "reversed", Passes: slices.Clone(example.Passes)}
	slices.Reverse(reversed.Passes)
	if err := reversed.checkOrder(); err == nil || !strings.Contains(err.Error(), `reversed.last must run after "extra"`) {
		t.Errorf("got %v", err)
	}
}
