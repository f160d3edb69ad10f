package abi

// Indexing is the part of a kernel that decides where its accesses fall: its integer arithmetic and
// its control flow. From that and a launch's sizes and arguments, the runtime works out which accesses
// need no check of their bounds.
type Indexing struct {
	// Terms refer only to earlier ones.
	Terms []Term
	// Blocks starts with the entry. An edge leads backwards only to the header of a loop that holds it.
	Blocks []IndexBlock
}

// Term is an integer of 1 to 64 bits. Its operands are indices of Terms.
type Term struct {
	Op       TermOp
	Bits     uint8
	Operands [3]int32
	// With these, a result that wraps around is undefined, as with LLVM's flags of the same names.
	NoSignedWrap, NoUnsignedWrap bool
	// Value is a constant, the index of an argument, or the dimension of a query.
	Value int64
}

// TermOp says how a Term is computed.
type TermOp uint8

// The operations are LLVM's.
const (
	// TermUnknown may have any value, or is a phi and has the one that an edge gave it.
	TermUnknown TermOp = iota
	TermConstant
	TermArgument

	TermGlobalID
	TermGlobalSize
	TermGlobalOffset
	TermLocalID
	TermLocalSize
	TermEnqueuedLocalSize
	TermGroupID
	TermGroups

	TermTruncate
	TermZeroExtend
	TermSignExtend

	TermAdd
	TermSubtract
	TermMultiply
	TermDivide
	TermDivideUnsigned
	TermRemainder
	TermRemainderUnsigned
	TermShiftLeft
	TermShiftRight
	TermShiftRightUnsigned
	TermAnd
	TermOr
	TermXor
	TermMin
	TermMinUnsigned
	TermMax
	TermMaxUnsigned
	TermEqual
	TermLess
	TermLessUnsigned

	TermSelect
)

// Arity counts the operands.
func (op TermOp) Arity() int {
	switch {
	case op < TermTruncate:
		return 0
	case op < TermAdd:
		return 1
	case op < TermSelect:
		return 2
	}
	return 3
}

// IndexBlock is a basic block.
type IndexBlock struct {
	// LoopEnd, in the header of a loop, is the index that follows the loop's blocks. It is 0 in other blocks.
	LoopEnd  int32
	Accesses []IndexedAccess
	Edges    []IndexEdge
}

// IndexEdge is taken when a term of one bit has the value Holds.
type IndexEdge struct {
	To, Condition int32
	Holds         bool
	// Moves gives the phis of the target their values, all at once.
	Moves []Move
}

// Move gives a phi the value of a term.
type Move struct{ Phi, Term int32 }

// IndexedAccess reads or writes as many bytes as one term says, at the distance that another says
// from the start of a variable or from an argument.
type IndexedAccess struct {
	// Number is its place among the kernel's accesses.
	Number          uint32
	Distance, Bytes int32
	Writes          bool
	// Arg is the index of the argument, or -1 for a variable of VariableBytes.
	Arg           int32
	VariableBytes uint64
}

// AccessSet holds numbers of a kernel's accesses. In a very large kernel several share a bit.
type AccessSet [8]uint64

func (s *AccessSet) place(number uint32) (word *uint64, bit uint64) {
	return &s[int(number/64)%len(s)], 1 << (number % 64)
}

// Add puts an access in the set.
func (s *AccessSet) Add(number uint32) {
	word, bit := s.place(number)
	*word |= bit
}

// Has reports whether an access is in the set.
func (s *AccessSet) Has(number uint32) bool {
	word, bit := s.place(number)
	return *word&bit != 0
}

// Without returns the accesses that another set lacks.
func (s *AccessSet) Without(other *AccessSet) (rest AccessSet) {
	for i := range s {
		rest[i] = s[i] &^ other[i]
	}
	return rest
}
