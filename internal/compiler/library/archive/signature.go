package archive

import (
	"strconv"
	"strings"
)

const (
	genericSpace = 4
	// maxSymbol is far above any built-in's name, and bounds the parser's recursion.
	maxSymbol = 256
)

// Param is a parameter's type, less the qualifiers that select no overload.
type Param struct {
	// Element is the Itanium code of a scalar type, or the name of any other.
	Element string
	// Lanes is 0 unless the type is, or points to, a vector.
	Lanes   int
	Pointer bool
	Space   int
}

// ElementBytes is the size of a scalar element, and 0 for any other.
func (p Param) ElementBytes() int {
	switch p.Element {
	case "c", "h":
		return 1
	case "s", "t", "Dh":
		return 2
	case "i", "j", "f":
		return 4
	case "l", "m", "d":
		return 8
	}
	return 0
}

// signature is a demangled symbol. Any other symbol is a name with no parameters.
type signature struct {
	name   string
	params []Param
}

func (s signature) key() string {
	key := []byte(s.name)
	for _, p := range s.params {
		key = append(append(key, ','), p.Element...)
		if p.Lanes > 0 {
			key = strconv.AppendInt(append(key, 'x'), int64(p.Lanes), 10)
		}
		if p.Pointer {
			key = strconv.AppendInt(append(key, '*'), int64(p.Space), 10)
		}
	}
	return string(key)
}

func demangle(symbol string) signature {
	rest, mangled := strings.CutPrefix(symbol, "_Z")
	if !mangled || len(symbol) > maxSymbol {
		return signature{name: symbol}
	}
	d := demangler{rest: rest}
	s := signature{name: d.identifier()}
	for d.rest != "" {
		p := d.param()
		// OpenCL C cannot name what an opaque type holds, so the library defines
		// its functions on a pointer to a struct of the same name.
		if strings.HasPrefix(p.Element, "ocl_") {
			p.Pointer = false
		}
		s.params = append(s.params, p)
	}
	if d.failed {
		return signature{name: symbol}
	}
	return s
}

// demangler reads the part of the Itanium scheme that built-ins use.
type demangler struct {
	rest          string
	substitutions []Param
	failed        bool
}

func (d *demangler) fail() Param {
	d.rest, d.failed = "", true
	return Param{}
}

func (d *demangler) take(prefix string) (found bool) {
	d.rest, found = strings.CutPrefix(d.rest, prefix)
	return found
}

func (d *demangler) number() int {
	rest := strings.TrimLeft(d.rest, "0123456789")
	n, err := strconv.Atoi(d.rest[:len(d.rest)-len(rest)])
	if err != nil {
		d.fail()
		return 0
	}
	d.rest = rest
	return n
}

func (d *demangler) identifier() string {
	n := d.number()
	if n > len(d.rest) {
		d.fail()
		return ""
	}
	name := d.rest[:n]
	d.rest = d.rest[n:]
	return name
}

func (d *demangler) atQualifiers() bool {
	return strings.HasPrefix(d.rest, "U3AS") || strings.IndexAny(d.rest, "rVK") == 0
}

func (d *demangler) param() Param {
	var p Param
	switch {
	case d.rest == "":
		return d.fail()
	case d.take("Dh"), d.take("DF16_"):
		return Param{Element: "Dh"}
	case d.take("S"):
		return d.substitution()
	case d.take("Dv"):
		lanes := d.number()
		d.take("_")
		p = d.param()
		p.Lanes = lanes
	case d.take("P"):
		unqualified := !d.atQualifiers()
		p = d.param()
		if unqualified { // The private address space has no spelling, yet counts as a qualifier.
			d.substitutions = append(d.substitutions, p)
		}
		p.Pointer = true
	case d.take("U7_Atomic"):
		p = d.param()
	case d.atQualifiers():
		space := 0
		if d.take("U3AS") && d.rest != "" {
			space, d.rest = int(d.rest[0]-'0'), d.rest[1:]
		}
		d.rest = strings.TrimLeft(d.rest, "rVK")
		p = d.param()
		p.Space = space
	case '0' <= d.rest[0] && d.rest[0] <= '9':
		p.Element = d.identifier()
	default:
		const codes, canonical = "vbchstijlmfdaxy", "vbchstijlmfdclm"
		at := strings.IndexByte(codes, d.rest[0])
		if at < 0 {
			return d.fail()
		}
		d.rest = d.rest[1:]
		return Param{Element: canonical[at : at+1]}
	}
	d.substitutions = append(d.substitutions, p)
	return p
}

func (d *demangler) substitution() Param {
	digits, rest, closed := strings.Cut(d.rest, "_")
	var index uint64
	if digits != "" {
		n, err := strconv.ParseUint(digits, 36, 16)
		if err != nil {
			return d.fail()
		}
		index = n + 1
	}
	if !closed || index >= uint64(len(d.substitutions)) {
		return d.fail()
	}
	d.rest = rest
	return d.substitutions[index]
}

// WithPrefix returns the symbol of the overload that has the same parameters and a longer name.
func WithPrefix(prefix, symbol string) string {
	rest, mangled := strings.CutPrefix(symbol, "_Z")
	d := demangler{rest: rest}
	name := prefix + d.identifier()
	if !mangled || d.failed {
		return prefix + symbol
	}
	return "_Z" + strconv.Itoa(len(name)) + name + d.rest
}
