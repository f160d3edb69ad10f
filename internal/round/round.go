// Package round rounds sizes and counts up.
package round

// DivideUp is the number of parts of a size that cover n. Neither may be negative.
func DivideUp[T int64 | uint64](n, size T) T {
	if n == 0 {
		return 0
	}
	return (n-1)/size + 1
}

// Up is the least multiple of size that is not below n.
func Up[T int64 | uint64](n, size T) T { return DivideUp(n, size) * size }
