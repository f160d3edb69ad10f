package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

var standards = []string{
	"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1", "CLC++", "CLC++1.0", "CLC++2021",
}

const unsafeMath = protocol.UnsafeMath | protocol.NoSignedZeros | protocol.MadEnable | protocol.DenormsAreZero

func mathOption(word string) protocol.Math {
	switch word {
	case "-cl-denorms-are-zero":
		return protocol.DenormsAreZero
	case "-cl-mad-enable":
		return protocol.MadEnable
	case "-cl-no-signed-zeros", "-cl-no-signed-zeroes": // OpenCL 1.2 has both spellings.
		return protocol.NoSignedZeros
	case "-cl-unsafe-math-optimizations":
		return unsafeMath
	case "-cl-finite-math-only":
		return protocol.FiniteMath
	case "-cl-fast-relaxed-math":
		return protocol.FastRelaxedMath | protocol.FiniteMath | unsafeMath
	}
	return 0
}

// ParseOptions reads the options of a build or a compilation, and then those that the user's
// settings add. Its errors wrap ErrOptions.
func ParseOptions(text string) (Options, error) {
	var o Options
	if err := addOptions(&o, text); err != nil {
		return Options{}, err
	}
	if err := addOptions(&o, settings.BuildOptions.Get()); err != nil {
		return Options{}, fmt.Errorf("%s: %w", settings.BuildOptions.Name, err)
	}
	if settings.Checks.Get() != "off" {
		o.Checked, o.Debug = true, false
	}
	return o, nil
}

func addOptions(o *Options, text string) error {
	words, err := splitWords(text)
	if err != nil {
		return err
	}
	return addWords(o, words)
}

func addWords(o *Options, words []string) error {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if slices.Contains([]string{"-D", "-U", "-I", "-x", "-s"}, word) {
			if i++; i == len(words) {
				return fmt.Errorf("%w: %s needs a value", ErrOptions, word)
			}
			if word == "-s" { // It tells Intel's debugger of the source's file. Heddle saves a copy instead.
				continue
			}
			word += words[i]
		}
		if !setFlag(o, word) {
			if err := setValue(o, word); err != nil {
				return err
			}
		}
	}
	return nil
}

func setFlag(o *Options, word string) bool {
	switch word {
	case "-cl-single-precision-constant":
		o.SinglePrecisionConstant = true
	case "-cl-fp32-correctly-rounded-divide-sqrt":
		o.CorrectlyRounded = true
	case "-cl-opt-disable", "-O0":
		o.OptDisable = true
	case "-cl-uniform-work-group-size":
		o.UniformGroups = true
	case "-cl-kernel-arg-info":
		o.ArgInfo = true
	case "-g":
		o.Debug = true
	case "-gline-tables-only":
		o.Lines = true
	case "-cl-strict-aliasing", "-cl-no-subgroup-ifp", "-O1", "-O2", "-O3", "-xcl": // Permissions and hints.
	default:
		o.Math |= mathOption(word)
		return mathOption(word) != 0
	}
	return true
}

func setValue(o *Options, word string) error {
	switch {
	case strings.HasPrefix(word, "-D"), strings.HasPrefix(word, "-U"):
		if len(word) == 2 || word[2] == '-' || word[2] == '=' {
			return fmt.Errorf("%w: %s needs a macro's name, not %q", ErrOptions, word[:2], word[2:])
		}
		o.Macros = append(o.Macros, word)
	case strings.HasPrefix(word, "-I"):
		if word != "-I" {
			o.IncludeDirs = append(o.IncludeDirs, word[2:])
		}
	case word == "-w", strings.HasPrefix(word, "-W") && len(word) > 2 && !strings.Contains(word, ","):
		o.Warnings = append(o.Warnings, word)
	case strings.HasPrefix(word, "-cl-nv-"): // Programs tune NVIDIA's compiler with these when they see its GPU.
	case strings.HasPrefix(word, "-cl-std="):
		o.Standard = strings.ToUpper(strings.TrimPrefix(word, "-cl-std="))
		if !slices.Contains(standards, o.Standard) {
			return fmt.Errorf("%w: %s: expected one of %s", ErrOptions, word, strings.Join(standards, ", "))
		}
	default:
		return fmt.Errorf("%w: unknown option %q", ErrOptions, word)
	}
	return nil
}

// ParseLinkOptions reads the options of a link. Its errors wrap ErrOptions.
func ParseLinkOptions(text string) (LinkOptions, error) {
	words, err := splitWords(text)
	if err != nil {
		return LinkOptions{}, err
	}
	o := LinkOptions{Library: slices.Contains(words, "-create-library")}
	if slices.Contains(words, "-enable-link-options") && !o.Library {
		return LinkOptions{}, fmt.Errorf("%w: -enable-link-options needs -create-library", ErrOptions)
	}
	// Programs repeat their compiler options here. A linker may apply those for math, and need not.
	others := slices.DeleteFunc(words, func(word string) bool { return word == "-enable-link-options" || word == "-create-library" })
	if err := addWords(&Options{}, others); err != nil {
		return LinkOptions{}, err
	}
	return o, nil
}

const blanks = " \t\n\v\f\r"

// splitWords splits options at blanks. It is not a shell's splitting, because definitions hold
// #, lone backslashes and character literals: double quotes group, single quotes group only at
// the start of a word or a folder, and a backslash escapes only a double quote or a space.
func splitWords(text string) ([]string, error) {
	var words []string
	for {
		text = strings.TrimLeft(text, blanks)
		if text == "" {
			return words, nil
		}
		word, length, err := firstWord(text)
		if err != nil {
			return nil, err
		}
		words, text = append(words, word), text[length:]
	}
}

func firstWord(text string) (string, int, error) {
	var word []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == 0:
			return "", 0, fmt.Errorf("%w: a NUL character", ErrOptions)
		case c == '\\' && i+1 < len(text) && (text[i+1] == '"' || text[i+1] == ' '):
			i++
			word = append(word, text[i])
		case c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '"', c == '\'' && (i == 0 || text[:i] == "-I"):
			quote = c
		case c == '\'' && i+2 < len(text) && text[i+1] != 0 && text[i+2] == '\'':
			word = append(word, text[i:i+3]...)
			i += 2
		case strings.IndexByte(blanks, c) >= 0:
			return string(word), i, nil
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		return "", 0, fmt.Errorf("%w: no closing %c in %q", ErrOptions, quote, text)
	}
	return string(word), len(text), nil
}
