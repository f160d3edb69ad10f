package build

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

var goodOptions = map[string]Options{
	"":                                {},
	" \t\r\n":                         {},
	`-I "a  b" -I"quoted" -I 'c d'`:   {IncludeDirs: []string{"a  b", "quoted", "c d"}},
	`-I with-g -Ia\ b -I c:\d`:        {IncludeDirs: []string{"with-g", "a b", `c:\d`}},
	`-D T={{1,2},{3,4}} -D S(x)=#x`:   {Macros: []string{"-DT={{1,2},{3,4}}", "-DS(x)=#x"}},
	`-DA="1 + 2" -DB=\"text\" -U A`:   {Macros: []string{"-DA=1 + 2", `-DB="text"`, "-UA"}},
	`-DSPACE=' ' -DQUOTE='"'`:         {Macros: []string{"-DSPACE=' '", `-DQUOTE='"'`}},
	"-w -Werror -Wno-unused":          {Warnings: []string{"-w", "-Werror", "-Wno-unused"}},
	"-cl-std=cl2.0 -g":                {Standard: "CL2.0", Debug: true},
	"-cl-mad-enable -cl-opt-disable":  {Math: protocol.MadEnable, OptDisable: true},
	"-cl-fast-relaxed-math":           {Math: protocol.FastRelaxedMath | protocol.FiniteMath | unsafeMath},
	"-cl-uniform-work-group-size -O3": {UniformGroups: true},
}

var badOptions = map[string]string{
	"-cl-quick":          `unknown option "-cl-quick"`,
	"-Xclang -load x.so": `unknown option "-Xclang"`,
	"-Wp,-MD,file":       "unknown option",
	"file.cl":            "unknown option",
	"-cl-std=CL2.2":      "expected one of CL1.0",
	"-D":                 "-D needs a value",
	"-D -w":              "needs a macro's name",
	`-I "open`:           "no closing",
	"-DA\x00B":           "NUL",
}

func TestParseOptions(t *testing.T) {
	for text, want := range goodOptions {
		if got, err := ParseOptions(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %v\ngot  %+v\nwant %+v", text, err, got, want)
		}
	}
	for text, want := range badOptions {
		if _, err := ParseOptions(text); !errors.Is(err, ErrOptions) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestSettingAddsOptions(t *testing.T) {
	t.Setenv("HEDDLE_BUILD_OPTIONS", "-DB -cl-std=CL3.0")
	if got := mustParse(t, "-DA -cl-std=CL1.1"); !reflect.DeepEqual(got, Options{Standard: "CL3.0", Macros: []string{"-DA", "-DB"}}) {
		t.Errorf("got %+v", got)
	}
	t.Setenv("HEDDLE_BUILD_OPTIONS", "-cl-quick")
	if _, err := ParseOptions(""); !errors.Is(err, ErrOptions) || !strings.HasPrefix(err.Error(), "HEDDLE_BUILD_OPTIONS: ") {
		t.Errorf("a bad setting: %v", err)
	}
}

func TestParseLinkOptions(t *testing.T) {
	if got, err := ParseLinkOptions("-enable-link-options -create-library -cl-finite-math-only"); err != nil || !got.Library {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, text := range []string{"-enable-link-options", "-D", "-cl-quick"} {
		if _, err := ParseLinkOptions(text); !errors.Is(err, ErrOptions) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// Whatever the text, clang is given no option but macros and warnings, each as one argument.
func FuzzOptions(f *testing.F) {
	for text := range goodOptions {
		f.Add(text)
	}
	for text := range badOptions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := ParseLinkOptions(text); err != nil && !errors.Is(err, ErrOptions) {
			t.Error(err)
		}
		o, err := ParseOptions(text)
		if err != nil && !errors.Is(err, ErrOptions) {
			t.Error(err)
		}
		for _, macro := range o.Macros {
			if len(macro) < 3 || macro[:2] != "-D" && macro[:2] != "-U" {
				t.Errorf("macro %q", macro)
			}
		}
		for _, warning := range o.Warnings {
			if warning != "-w" && !strings.HasPrefix(warning, "-W") {
				t.Errorf("warning %q", warning)
			}
		}
		if strings.Contains(strings.Join(append(append(o.Macros, o.Warnings...), o.IncludeDirs...), ""), "\x00") {
			t.Errorf("a NUL in %+v", o)
		}
	})
}
