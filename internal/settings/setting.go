package settings

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// Info describes a setting to its users.
type Info struct {
	Name    string `json:"name"`
	Values  string `json:"values"`
	Default string `json:"default"`
	Help    string `json:"help"`

	check func() error
}

// Setting is an environment variable whose value has type T.
type Setting[T any] struct {
	Info

	fallback T
	parse    func(string) (T, bool)
	warn     sync.Once
}

var table []Info

func define[T any](info Info, fallback T, parse func(string) (T, bool)) *Setting[T] {
	s := &Setting[T]{Info: info, fallback: fallback, parse: parse}
	s.check = func() error {
		_, err := s.Lookup()
		return err
	}
	table = append(table, s.Info)
	return s
}

// Lookup reads the setting now. An unset or empty variable gives the default, and a bad
// value gives the default with an error.
func (s *Setting[T]) Lookup() (T, error) {
	raw := Getenv(s.Name)
	if raw == "" {
		return s.fallback, nil
	}
	value, ok := s.parse(raw)
	if !ok {
		return s.fallback, fmt.Errorf("%s=%q is not valid: expected %s", s.Name, raw, s.Values)
	}
	return value, nil
}

// Get is Lookup for callers that cannot fail: it reports a bad value on stderr, once.
// A read costs a C call, so hot paths keep the result.
func (s *Setting[T]) Get() T {
	value, err := s.Lookup()
	if err != nil {
		s.warn.Do(func() { fmt.Fprintf(os.Stderr, "heddle: %v; using the default\n", err) })
	}
	return value
}

// All describes every setting.
func All() []Info {
	return table
}

// Unknown lists the variables that look like settings and are none.
func Unknown() (names []string) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "HEDDLE_") && !slices.ContainsFunc(table, func(s Info) bool { return s.Name == name }) {
			names = append(names, name)
		}
	}
	return names
}

// Check reports every setting that has a bad value.
func Check() error {
	var errs []error
	for _, info := range table {
		errs = append(errs, info.check())
	}
	return errors.Join(errs...)
}
