package spirv

import (
	"fmt"
	"math/bits"

	"github.com/heddle-cl/heddle/internal/spv"
)

type kind uint8

const (
	kindVoid kind = iota
	kindBool
	kindInt
	kindFloat
	kindVector
	kindArray
	kindStruct
	kindPointer
	kindFunction
	kindImage
	kindSampler
	kindSampledImage
	kindPipe
	kindHandle // an event, reservation or queue
	kindOpaque
)

// addressSpaces gives spir64's numbers. Input is private, since each function copies the built-in variables that it uses.
var addressSpaces = map[spv.StorageClass]int{
	spv.StorageClassFunction: 0, spv.StorageClassInput: 0, spv.StorageClassCrossWorkgroup: 1,
	spv.StorageClassUniformConstant: 2, spv.StorageClassWorkgroup: 3, spv.StorageClassGeneric: 4,
	spv.StorageClassDeviceOnlyALTERA: 1, spv.StorageClassHostOnlyALTERA: 1, spv.StorageClassCodeSectionINTEL: 0,
}

// maxTypeDepth keeps recursion over types shallow, here and in LLVM.
const maxTypeDepth = 256

// maxIntegerBits is twice the size of the largest vector, which an optimiser may treat as one integer.
const maxIntegerBits = 2048

// A typ is a SPIR-V type.
type typ struct {
	kind kind
	llvm string
	// name is the OpenCL C name of an opaque type or a struct.
	name    string
	bits    int    // of a scalar
	count   uint64 // of a vector or array
	elem    *typ   // of a vector, array or pointer; a function's result
	members []*typ // of a struct; a function's parameters
	packed  bool
	untyped bool                // of a pointer
	storage spv.StorageClass    // of a pointer
	access  spv.AccessQualifier // of an image or pipe
	image   imageShape
	depth   int // how deeply arrays and structs are nested
	// align is the alignment of an array or struct.
	align uint64
}

var (
	voidType    = &typ{kind: kindVoid, llvm: "void"}
	boolType    = &typ{kind: kindBool, llvm: "i1", bits: 1}
	int8Type    = intType(8)
	int32Type   = intType(32)
	int64Type   = intType(64)
	floatType   = &typ{kind: kindFloat, llvm: "float", bits: 32}
	doubleType  = &typ{kind: kindFloat, llvm: "double", bits: 64}
	halfType    = &typ{kind: kindFloat, llvm: "half", bits: 16}
	samplerType = &typ{kind: kindSampler, llvm: `target("spirv.Sampler")`, name: "sampler"}
	eventType   = &typ{kind: kindHandle, llvm: `target("spirv.Event")`, name: "event"}

	deviceEventType = &typ{kind: kindHandle, llvm: `target("spirv.DeviceEvent")`, name: "clkevent"}
	reserveIDType   = &typ{kind: kindHandle, llvm: `target("spirv.ReserveId")`, name: "reserveid"}
	queueType       = &typ{kind: kindHandle, llvm: `target("spirv.Queue")`, name: "queue"}

	plainTypes = map[spv.Op]*typ{
		spv.OpTypeVoid: voidType, spv.OpTypeBool: boolType, spv.OpTypeSampler: samplerType, spv.OpTypeEvent: eventType,
		spv.OpTypeDeviceEvent: deviceEventType, spv.OpTypeReserveId: reserveIDType, spv.OpTypeQueue: queueType,
	}
	floatTypes = map[uint32]*typ{16: halfType, 32: floatType, 64: doubleType}
)

func intType(width int) *typ {
	return &typ{kind: kindInt, llvm: fmt.Sprintf("i%d", width), bits: width}
}

func vectorType(elem *typ, count uint64) *typ {
	return &typ{kind: kindVector, llvm: fmt.Sprintf("<%d x %s>", count, elem), elem: elem, count: count}
}

func arrayType(elem *typ, count uint64) *typ {
	text := fmt.Sprintf("[%d x %s]", count, elem.stored())
	return &typ{kind: kindArray, llvm: text, elem: elem, count: count, depth: elem.depth + 1, align: elem.alignment()}
}

func pointerType(elem *typ, storage spv.StorageClass) *typ {
	space, ok := addressSpaces[storage]
	if !ok {
		panic(fail("storage class %v is not part of OpenCL", storage))
	}
	pointer := &typ{kind: kindPointer, llvm: "ptr", elem: elem, storage: storage}
	if space != 0 {
		pointer.llvm = fmt.Sprintf("ptr addrspace(%d)", space)
	}
	return pointer
}

func (ty *typ) String() string { return ty.llvm }

func (ty *typ) addressSpace() int { return addressSpaces[ty.storage] }

// scalar returns a vector's component type, and any other type itself.
func (ty *typ) scalar() *typ {
	if ty.kind == kindVector {
		return ty.elem
	}
	return ty
}

// isStandard reports whether OpenCL C has a number of the width of this scalar or vector's components.
func (ty *typ) isStandard() bool {
	width := ty.scalar().bits
	return width == 8 || width == 16 || width == 32 || width == 64
}

// lanes is a vector's length, and 1 for any other type.
func (ty *typ) lanes() uint64 {
	if ty.kind == kindVector {
		return ty.count
	}
	return 1
}

// of returns the type with ty's number of lanes and another component type.
func (ty *typ) of(scalar *typ) *typ {
	if ty.kind == kindVector {
		return vectorType(scalar, ty.count)
	}
	return scalar
}

func (ty *typ) pointee() *typ {
	if ty.kind != kindPointer || ty.elem == nil {
		panic(fail("%s is not a pointer to a declared type", ty))
	}
	return ty.elem
}

// length is the number of parts of a composite type.
func (ty *typ) length() uint64 {
	if ty.kind == kindStruct {
		return uint64(len(ty.members))
	}
	return ty.count
}

// part returns the type of a composite's i-th part.
func (ty *typ) part(i uint64) *typ {
	switch {
	case i >= ty.length():
		panic(fail("%s has no part %d", ty, i))
	case ty.kind == kindStruct:
		return ty.members[i]
	}
	return ty.elem
}

// size leaves the layout to LLVM.
func (ty *typ) size() value {
	return value{typ: int64Type, text: fmt.Sprintf("ptrtoint (ptr getelementptr (%s, ptr null, i32 1) to i64)", ty.stored())}
}

// alignment follows OpenCL's rules, which spir64's data layout has too.
func (ty *typ) alignment() uint64 {
	switch ty.kind {
	case kindArray, kindStruct:
		return ty.align
	case kindBool, kindInt, kindFloat:
		return min(uint64(1)<<bits.Len(uint(ty.stored().bits-1)/8), 8)
	case kindVector:
		return ty.elem.alignment() << bits.Len64(ty.count-1)
	case kindOpaque:
		return 1
	}
	return 8
}

func (t *translator) typeOf(id uint32) *typ {
	ty, ok := t.types[id]
	if !ok {
		panic(fail("id %d is not a type", id))
	}
	return ty
}

func (t *translator) typesOf(ids []uint32) []*typ {
	types := make([]*typ, len(ids))
	for i, id := range ids {
		types[i] = t.typeOf(id)
	}
	return types
}

func (t *translator) declareType(in instruction) {
	id := in.word(0)
	if declared, ok := t.types[id]; ok {
		if in.op != spv.OpTypePointer || declared.kind != kindPointer || declared.elem != nil {
			panic(fail("type %d is declared twice", id))
		}
		declared.elem = t.typeOf(in.word(2)) // completes a forward declaration
		return
	}
	ty := t.newType(in)
	if ty.depth > maxTypeDepth {
		panic(fail("types are nested more than %d deep", maxTypeDepth))
	}
	t.spend(ty.llvm)
	t.types[id] = ty
}

func (t *translator) newType(in instruction) *typ {
	if ty, ok := plainTypes[in.op]; ok {
		return ty
	}
	switch in.op {
	case spv.OpTypeInt, spv.OpTypeFloat:
		return numberType(in)
	case spv.OpTypeVector:
		elem, count := t.typeOf(in.word(1)), in.word(2)
		if elem.bits == 0 || count < 2 || count > 16 {
			panic(fail("a vector must hold 2 to 16 scalars"))
		}
		return vectorType(elem, uint64(count))
	case spv.OpTypeArray:
		return arrayType(t.typeOf(in.word(1)), t.valueOf(in.word(2)).known())
	case spv.OpTypeStruct:
		return t.structType(in)
	case spv.OpTypeOpaque:
		name, _ := in.text(1)
		return &typ{kind: kindOpaque, llvm: "i8", name: name}
	case spv.OpTypePointer:
		return pointerType(t.typeOf(in.word(2)), spv.StorageClass(in.word(1)))
	case spv.OpTypeUntypedPointerKHR:
		pointer := pointerType(int8Type, spv.StorageClass(in.word(1)))
		pointer.untyped = true
		return pointer
	case spv.OpTypeForwardPointer:
		return pointerType(nil, spv.StorageClass(in.word(1)))
	case spv.OpTypeFunction:
		return &typ{kind: kindFunction, llvm: "i8", elem: t.typeOf(in.word(1)), members: t.typesOf(in.from(2))}
	case spv.OpTypeImage:
		return imageType(in)
	case spv.OpTypeSampledImage:
		image := t.typeOf(in.word(1))
		return &typ{kind: kindSampledImage, llvm: fmt.Sprintf("{ %s, %s }", image, samplerType), elem: image, depth: image.depth + 1}
	case spv.OpTypePipe:
		access := spv.AccessQualifier(in.word(1))
		if access > spv.AccessQualifierWriteOnly {
			panic(fail("a pipe must be ReadOnly or WriteOnly"))
		}
		return &typ{kind: kindPipe, llvm: fmt.Sprintf(`target("spirv.Pipe", %d)`, in.word(1)), name: "pipe", access: access}
	default:
		panic(fail("this type is not part of OpenCL"))
	}
}

func numberType(in instruction) *typ {
	width := in.word(1)
	if in.op == spv.OpTypeInt && width > 0 && width <= maxIntegerBits {
		return intType(int(width))
	}
	if ty, ok := floatTypes[width]; ok && in.op == spv.OpTypeFloat && len(in.args) == 2 {
		return ty
	}
	panic(fail("this %d-bit type is not part of OpenCL", width))
}

func (t *translator) structType(in instruction) *typ {
	id := in.word(0)
	ty := &typ{
		kind:    kindStruct,
		llvm:    fmt.Sprintf("%%struct.%d", id),
		name:    t.names[id],
		members: t.typesOf(in.from(1)),
		packed:  t.decorations[id].has(spv.DecorationCPacked),
		align:   1,
	}
	for _, member := range ty.members {
		ty.depth = max(ty.depth, member.depth+1)
		if !ty.packed {
			ty.align = max(ty.align, member.alignment())
		}
	}
	t.write("%s = type %s\n", ty, ty.bracket(join(ty.members, func(member *typ) string { return member.stored().llvm })))
	return ty
}

// bracket encloses the parts of a composite type or constant.
func (ty *typ) bracket(parts string) string {
	switch {
	case ty.kind == kindVector:
		return "<" + parts + ">"
	case ty.kind == kindArray:
		return "[" + parts + "]"
	case ty.packed:
		return "<{ " + parts + " }>"
	}
	return "{ " + parts + " }"
}
