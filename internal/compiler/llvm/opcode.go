package llvm

// #include <llvm-c/Core.h>
import "C"

// Opcode is the operation of an instruction or constant expression.
type Opcode int

// The operations.
const (
	Ret            Opcode = C.LLVMRet
	Br             Opcode = C.LLVMBr
	Switch         Opcode = C.LLVMSwitch
	Unreachable    Opcode = C.LLVMUnreachable
	FNeg           Opcode = C.LLVMFNeg
	Add            Opcode = C.LLVMAdd
	FAdd           Opcode = C.LLVMFAdd
	Sub            Opcode = C.LLVMSub
	FSub           Opcode = C.LLVMFSub
	Mul            Opcode = C.LLVMMul
	FMul           Opcode = C.LLVMFMul
	UDiv           Opcode = C.LLVMUDiv
	SDiv           Opcode = C.LLVMSDiv
	FDiv           Opcode = C.LLVMFDiv
	URem           Opcode = C.LLVMURem
	SRem           Opcode = C.LLVMSRem
	FRem           Opcode = C.LLVMFRem
	Shl            Opcode = C.LLVMShl
	LShr           Opcode = C.LLVMLShr
	AShr           Opcode = C.LLVMAShr
	And            Opcode = C.LLVMAnd
	Or             Opcode = C.LLVMOr
	Xor            Opcode = C.LLVMXor
	Alloca         Opcode = C.LLVMAlloca
	Load           Opcode = C.LLVMLoad
	Store          Opcode = C.LLVMStore
	GEP            Opcode = C.LLVMGetElementPtr
	Trunc          Opcode = C.LLVMTrunc
	ZExt           Opcode = C.LLVMZExt
	SExt           Opcode = C.LLVMSExt
	FPToUI         Opcode = C.LLVMFPToUI
	FPToSI         Opcode = C.LLVMFPToSI
	UIToFP         Opcode = C.LLVMUIToFP
	SIToFP         Opcode = C.LLVMSIToFP
	FPTrunc        Opcode = C.LLVMFPTrunc
	FPExt          Opcode = C.LLVMFPExt
	PtrToInt       Opcode = C.LLVMPtrToInt
	PtrToAddr      Opcode = C.LLVMPtrToAddr
	IntToPtr       Opcode = C.LLVMIntToPtr
	BitCast        Opcode = C.LLVMBitCast
	AddrSpaceCast  Opcode = C.LLVMAddrSpaceCast
	ICmp           Opcode = C.LLVMICmp
	FCmp           Opcode = C.LLVMFCmp
	Phi            Opcode = C.LLVMPHI
	Call           Opcode = C.LLVMCall
	CallBr         Opcode = C.LLVMCallBr
	Select         Opcode = C.LLVMSelect
	ExtractElement Opcode = C.LLVMExtractElement
	InsertElement  Opcode = C.LLVMInsertElement
	ShuffleVector  Opcode = C.LLVMShuffleVector
	ExtractValue   Opcode = C.LLVMExtractValue
	InsertValue    Opcode = C.LLVMInsertValue
	Freeze         Opcode = C.LLVMFreeze
	Fence          Opcode = C.LLVMFence
	CmpXchg        Opcode = C.LLVMAtomicCmpXchg
	AtomicRMW      Opcode = C.LLVMAtomicRMW
)

// IntPredicate is an integer comparison.
type IntPredicate int

// The integer comparisons.
const (
	EQ  IntPredicate = C.LLVMIntEQ
	NE  IntPredicate = C.LLVMIntNE
	UGT IntPredicate = C.LLVMIntUGT
	UGE IntPredicate = C.LLVMIntUGE
	ULT IntPredicate = C.LLVMIntULT
	ULE IntPredicate = C.LLVMIntULE
	SGT IntPredicate = C.LLVMIntSGT
	SGE IntPredicate = C.LLVMIntSGE
	SLT IntPredicate = C.LLVMIntSLT
	SLE IntPredicate = C.LLVMIntSLE
)

// FloatPredicate is a floating-point comparison.
type FloatPredicate int

// NotEqual is true of a NaN.
const NotEqual FloatPredicate = C.LLVMRealUNE

// Comparisons that are false of a NaN.
const (
	Equal         FloatPredicate = C.LLVMRealOEQ
	Greater       FloatPredicate = C.LLVMRealOGT
	LessOrGreater FloatPredicate = C.LLVMRealONE
)

// Ordering is an atomic memory order.
type Ordering int

// The memory orders.
const (
	NotAtomic              Ordering = C.LLVMAtomicOrderingNotAtomic
	Monotonic              Ordering = C.LLVMAtomicOrderingMonotonic
	Acquire                Ordering = C.LLVMAtomicOrderingAcquire
	Release                Ordering = C.LLVMAtomicOrderingRelease
	AcquireRelease         Ordering = C.LLVMAtomicOrderingAcquireRelease
	SequentiallyConsistent Ordering = C.LLVMAtomicOrderingSequentiallyConsistent
)

// AtomicOp is the operation of an atomicrmw.
type AtomicOp int

// The atomic operations.
const (
	AtomicXchg AtomicOp = C.LLVMAtomicRMWBinOpXchg
	AtomicAdd  AtomicOp = C.LLVMAtomicRMWBinOpAdd
	AtomicSub  AtomicOp = C.LLVMAtomicRMWBinOpSub
	AtomicAnd  AtomicOp = C.LLVMAtomicRMWBinOpAnd
	AtomicNand AtomicOp = C.LLVMAtomicRMWBinOpNand
	AtomicOr   AtomicOp = C.LLVMAtomicRMWBinOpOr
	AtomicXor  AtomicOp = C.LLVMAtomicRMWBinOpXor
	AtomicMax  AtomicOp = C.LLVMAtomicRMWBinOpMax
	AtomicMin  AtomicOp = C.LLVMAtomicRMWBinOpMin
	AtomicUMax AtomicOp = C.LLVMAtomicRMWBinOpUMax
	AtomicUMin AtomicOp = C.LLVMAtomicRMWBinOpUMin
	AtomicFAdd AtomicOp = C.LLVMAtomicRMWBinOpFAdd
	AtomicFSub AtomicOp = C.LLVMAtomicRMWBinOpFSub
	AtomicFMax AtomicOp = C.LLVMAtomicRMWBinOpFMax
	AtomicFMin AtomicOp = C.LLVMAtomicRMWBinOpFMin
)

// FastMath is a set of floating-point liberties.
type FastMath uint8

// The floating-point liberties.
const (
	AllowReassoc    FastMath = C.LLVMFastMathAllowReassoc
	NoNaNs          FastMath = C.LLVMFastMathNoNaNs
	NoInfs          FastMath = C.LLVMFastMathNoInfs
	NoSignedZeros   FastMath = C.LLVMFastMathNoSignedZeros
	AllowReciprocal FastMath = C.LLVMFastMathAllowReciprocal
	AllowContract   FastMath = C.LLVMFastMathAllowContract
	ApproxFunc      FastMath = C.LLVMFastMathApproxFunc
)
