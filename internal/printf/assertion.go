package printf

import (
	"fmt"
	"io"
)

// assertionWords counts a buffer's words on assertions: how many failed, and for the first of them
// references to its file, function and expression, its line, and the global and local ids.
const assertionWords = 11

// AssertionError is the failure of a launch in which an assert() did not hold.
type AssertionError string

func (e AssertionError) Error() string { return string(e) }

// CheckAssertions returns an AssertionError if one failed, which it also prints as C's assert does.
func CheckAssertions(stderr io.Writer, buffer []byte) error {
	field := func(i int) uint64 { return word(buffer, 2+i) }
	if field(0) == 0 {
		return nil
	}
	var texts [3]string
	for i := range texts {
		texts[i], _ = (&record{buffer: buffer}).text(field(1 + i))
	}
	failure := AssertionError(fmt.Sprintf("%s:%d: %s: global id: [%d,%d,%d], local id: [%d,%d,%d] Assertion `%s` failed.",
		texts[0], field(4), texts[1], field(5), field(6), field(7), field(8), field(9), field(10), texts[2]))
	fmt.Fprintln(stderr, failure)
	return failure
}
