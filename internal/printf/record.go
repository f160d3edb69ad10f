package printf

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// MaxField is the largest field width and precision. A conversion that asks for
// more is printed as it is spelt, like any other invalid one.
const MaxField = 4096

// record is the unread arguments of one call.
type record struct {
	words  []byte
	table  []string
	buffer []byte
}

type argument struct {
	kind   Kind
	bits   int
	values []byte
}

// conversion is one parsed conversion specification.
type conversion struct {
	flags     string
	width     int
	precision int // negative if absent
	bits      int // from the length modifier; 0 if absent
	verb      byte
}

func (c conversion) has(flag byte) bool { return strings.IndexByte(c.flags, flag) >= 0 }

func (r *record) next() (argument, bool) {
	if len(r.words) < wordBytes {
		return argument{}, false
	}
	descriptor := word(r.words, 0)
	end := (1 + int(uint8(descriptor>>16))) * wordBytes
	if end == wordBytes || end > len(r.words) {
		return argument{}, false
	}
	arg := argument{Kind(descriptor), int(uint8(descriptor >> 8)), r.words[wordBytes:end]}
	r.words = r.words[end:]
	return arg, true
}

func (r *record) text(reference uint64) (string, bool) {
	switch upper, start := reference>>32, (reference&math.MaxUint32+2)*wordBytes; {
	case upper == math.MaxUint32 && start <= uint64(len(r.buffer)):
		text, _, _ := bytes.Cut(r.buffer[start:], []byte{0})
		return string(text), true
	case upper-1 < uint64(len(r.table)):
		text, _, _ := strings.Cut(r.table[upper-1], "\x00")
		return text, true
	}
	return "", false
}

func (r *record) format(out []byte, format string) []byte {
	for {
		plain, spec, found := strings.Cut(format, "%")
		out = append(out, plain...)
		if !found {
			return out
		}
		c, rest, valid := r.parse(spec)
		format = rest
		if c.verb == '%' {
			out = append(out, '%')
			continue
		}
		var arg argument
		if valid {
			arg, valid = r.next()
		}
		if valid {
			out = r.convert(out, c, arg)
		} else {
			out = append(append(out, '%'), spec[:len(spec)-len(rest)]...)
		}
	}
}

var lengthModifiers = [...]struct {
	text string
	bits int
}{{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"t", 64}, {"j", 64}, {"L", 64}}

// parse reads the conversion specification that follows a percent sign, and the arguments of its asterisks.
func (r *record) parse(s string) (c conversion, rest string, valid bool) {
	rest = strings.TrimLeft(s, "-+ #0")
	c = conversion{flags: s[:len(s)-len(rest)], precision: -1}
	if c.width, rest = r.field(rest); c.width < 0 {
		c.flags, c.width = c.flags+"-", -c.width
	}
	if after, ok := strings.CutPrefix(rest, "."); ok {
		c.precision, rest = r.field(after)
	}
	if after, ok := strings.CutPrefix(rest, "v"); ok {
		_, rest = number(after) // the record knows the true width
	}
	for _, modifier := range lengthModifiers {
		if after, ok := strings.CutPrefix(rest, modifier.text); ok {
			c.bits, rest = modifier.bits, after
			break
		}
	}
	if rest == "" {
		return c, rest, false
	}
	c.verb = rest[0]
	return c, rest[1:], strings.IndexByte("diouxXfFeEgGaAcsp", c.verb) >= 0 && max(c.width, c.precision) <= MaxField
}

// field reads a width or a precision.
func (r *record) field(s string) (value int, rest string) {
	rest, isArgument := strings.CutPrefix(s, "*")
	if !isArgument {
		return number(s)
	}
	if arg, ok := r.next(); ok && arg.kind == Integer {
		return int(int32(word(arg.values, 0))), rest
	}
	return MaxField + 1, rest
}

func number(s string) (value int, rest string) {
	for ; s != "" && '0' <= s[0] && s[0] <= '9'; s = s[1:] {
		value = min(value*10+int(s[0]-'0'), MaxField+1)
	}
	return value, s
}

func (r *record) convert(out []byte, c conversion, arg argument) []byte {
	count := len(arg.values) / wordBytes
	switch c.verb {
	case 's':
		text, ok := r.text(word(arg.values, count-1))
		if !ok || arg.kind != Pointer {
			text = "(null)"
		}
		if c.precision >= 0 {
			text = text[:min(c.precision, len(text))]
		}
		return c.pad(out, "", text, false)
	case 'c':
		return c.pad(out, "", string(arg.values[:1]), false)
	case 'p':
		return c.pad(out, "0x", strconv.FormatUint(word(arg.values, 0), 16), false)
	}
	if arg.kind == Pointer {
		count = 1
	}
	for lane := range count {
		if lane > 0 {
			out = append(out, ',')
		}
		if strings.IndexByte("diouxX", c.verb) >= 0 {
			out = c.integer(out, word(arg.values, lane), arg.bits)
		} else {
			out = c.float(out, math.Float64frombits(word(arg.values, lane)))
		}
	}
	return out
}
