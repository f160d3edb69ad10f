package spirv

import (
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/spv"
)

type imageShape struct {
	dimensions     uint64
	arrayed, depth bool
}

// coordinates is the length of the coordinate vector in OpenCL C.
func (s imageShape) coordinates() uint64 {
	if n := s.dimensions + truth(s.arrayed); n < 3 {
		return n
	}
	return 4
}

func imageType(in instruction) *typ {
	dim, depth, arrayed, multisampled := spv.Dim(in.word(2)), in.word(3) == 1, in.word(4) != 0, in.word(5) != 0
	if len(in.args) < 9 || spv.AccessQualifier(in.word(8)) > spv.AccessQualifierReadWrite {
		panic(fail("an image type must have an access qualifier"))
	}
	if multisampled || dim > spv.Dim3D && dim != spv.DimBuffer || arrayed && dim > spv.Dim2D || depth && dim != spv.Dim2D {
		panic(fail("this image type is not supported"))
	}
	dimensions := map[spv.Dim]uint64{spv.Dim1D: 1, spv.Dim2D: 2, spv.Dim3D: 3, spv.DimBuffer: 1}[dim]
	ty := &typ{kind: kindImage, access: spv.AccessQualifier(in.word(8)), image: imageShape{dimensions, arrayed, depth}}
	ty.llvm = fmt.Sprintf(`target("spirv.Image", void, %d, %d, %d, 0, 0, 0, %d)`, dim, truth(depth), truth(arrayed), ty.access)
	ty.name = fmt.Sprintf("image%dd", ty.image.dimensions)
	if dim == spv.DimBuffer {
		ty.name += "_buffer"
	}
	if arrayed {
		ty.name += "_array"
	}
	if depth {
		ty.name += "_depth"
	}
	return ty
}

// The first OpenCL channel order and channel type, which SPIR-V counts from.
const (
	firstChannelOrder = 0x10B0
	firstChannelType  = 0x10D0
)

var imageExpressions = map[spv.Op]expression{
	spv.OpSampledImage: func(t *translator, in instruction) value {
		// The pair exists only here: SPIR-V keeps it within one block.
		return value{typ: in.result, text: "poison", parts: []value{t.imageOperand(in), t.operand(in, 1)}}
	},
	spv.OpImage:                  (*translator).imageOperand,
	spv.OpImageSampleExplicitLod: (*translator).sampleImage,
	spv.OpImageRead:              (*translator).readImage,
	spv.OpImageQueryFormat:       imageQuery("get_image_channel_data_type", firstChannelType),
	spv.OpImageQueryOrder:        imageQuery("get_image_channel_order", firstChannelOrder),
	spv.OpImageQueryLevels:       imageQuery("get_image_num_mip_levels", 0),
	spv.OpImageQuerySize:         (*translator).imageSize,
	spv.OpImageQuerySizeLod:      (*translator).imageSize,
}

var imageStatements = map[spv.Op]statement{spv.OpImageWrite: (*translator).writeImage}

// imageOperand returns the image that the first operand is or samples.
func (t *translator) imageOperand(in instruction) value {
	v := t.operand(in, 0)
	if v.typ.kind == kindSampledImage && len(v.parts) == 2 {
		v = v.parts[0]
	}
	if v.typ.kind != kindImage {
		panic(fail("the operand must be an image or the result of OpSampledImage"))
	}
	return v
}

func imageQuery(name string, first uint64) expression {
	return func(t *translator, in instruction) value {
		answer := t.builtIn(int32Type, name, impure, plain(t.imageOperand(in)))
		return t.resize(t.binary("sub", answer, int32Literal(first)), in.result, false)
	}
}

// extent returns an image's size in one dimension, at a mipmap level.
func (t *translator) extent(image value, dimension uint64, level value) value {
	size := t.builtIn(int32Type, "get_image_"+[...]string{"width", "height", "depth"}[dimension], impure, plain(image))
	if isZero(level) {
		return size
	}
	return t.overloaded("umax", int32Type, t.binary("lshr", size, t.resize(level, int32Type, false)), int32Literal(1))
}

func isZero(v value) bool { return v.literal && v.bits == 0 }

func (t *translator) imageSize(in instruction) value {
	image, level := t.imageOperand(in), int32Literal(0)
	if in.op == spv.OpImageQuerySizeLod {
		level = t.operand(in, 1)
	}
	return t.gather(in.result, func(i uint64) value {
		if i < image.typ.image.dimensions {
			return t.resize(t.extent(image, i, level), in.result.scalar(), false)
		}
		return t.resize(t.builtIn(int64Type, "get_image_array_size", impure, plain(image)), in.result.scalar(), false)
	})
}

type imageOptions struct {
	level     value
	gradients []value
	// integers is "i" or "ui" where the module says how integer texels extend.
	integers string
}

func (t *translator) imageOptions(in instruction, at int) imageOptions {
	const allowed = spv.ImageOperandsLod | spv.ImageOperandsGrad | spv.ImageOperandsSignExtend | spv.ImageOperandsZeroExtend |
		spv.ImageOperandsNontemporal
	options := imageOptions{level: int32Literal(0)}
	if at >= len(in.args) {
		return options
	}
	mask := spv.ImageOperands(in.word(at))
	switch {
	case mask&^allowed != 0:
		panic(fail("image operands %#x are not part of OpenCL", mask))
	case mask&spv.ImageOperandsLod != 0:
		options.level = t.operand(in, at+1)
	case mask&spv.ImageOperandsGrad != 0:
		options.gradients = []value{t.operand(in, at+1), t.operand(in, at+2)}
	}
	switch {
	case mask&spv.ImageOperandsSignExtend != 0:
		options.integers = "i"
	case mask&spv.ImageOperandsZeroExtend != 0:
		options.integers = "ui"
	}
	return options
}

func (t *translator) coordinate(image, v value) value {
	v = t.withLanes(v, image.typ.image.coordinates())
	if v.typ.scalar().kind == kindInt {
		return t.resize(v, int32Type, true)
	}
	return v
}

func (t *translator) sampleImage(in instruction) value {
	pair, image, options := t.operand(in, 0), t.imageOperand(in), t.imageOptions(in, 2)
	if len(pair.parts) != 2 {
		panic(fail("the operand must be the result of OpSampledImage"))
	}
	at := t.coordinate(image, t.operand(in, 1))
	params := []param{plain(image), plain(pair.parts[1]), signed(at)}
	switch {
	case at.typ.scalar().kind != kindFloat: // mipmaps need normalised coordinates
	case options.gradients != nil:
		for _, gradient := range options.gradients {
			params = append(params, plain(t.withLanes(gradient, imageShape{dimensions: image.typ.image.dimensions}.coordinates())))
		}
	case !isZero(options.level):
		params = append(params, plain(options.level))
	}
	return t.readTexel(in, options, params)
}

func (t *translator) readImage(in instruction) value {
	image, options := t.imageOperand(in), t.imageOptions(in, 2)
	at := t.coordinate(image, t.operand(in, 1))
	if isZero(options.level) {
		return t.readTexel(in, options, []param{plain(image), signed(at)})
	}
	// OpenCL C reaches other levels only through a sampler: aim it at the texel's centre.
	const normalisedNearest = 0x11
	centre := t.gather(at.typ.of(floatType), func(i uint64) value {
		x := t.cast("sitofp", t.lane(at, i), floatType)
		if i >= image.typ.image.dimensions {
			return x
		}
		size := t.cast("sitofp", t.extent(image, i, options.level), floatType)
		return t.binary("fdiv", t.binary("fadd", x, floatLiteral(floatType, 0.5)), size)
	})
	sampler, level := t.use(t.sampler(normalisedNearest)), t.cast("sitofp", options.level, floatType)
	return t.readTexel(in, options, []param{plain(image), plain(sampler), plain(centre), plain(level)})
}

func texelType(image value, scalar *typ) *typ {
	if image.typ.image.depth {
		return scalar
	}
	return vectorType(scalar, 4)
}

func (t *translator) readTexel(in instruction, options imageOptions, params []param) value {
	scalar := in.result.scalar()
	texel := t.imageCall("read_image", texelType(params[0].value, scalar), scalar, options.integers, params)
	return t.withLanes(texel, in.result.lanes())
}

func (t *translator) writeImage(in instruction) {
	image, texel, options := t.imageOperand(in), t.operand(in, 2), t.imageOptions(in, 3)
	params := []param{plain(image), signed(t.coordinate(image, t.operand(in, 1)))}
	if !isZero(options.level) {
		params = append(params, signed(t.resize(options.level, int32Type, true)))
	}
	scalar := texel.typ.scalar()
	params = append(params, plain(t.withLanes(texel, texelType(image, scalar).lanes())))
	t.imageCall("write_image", voidType, scalar, options.integers, params)
}

// imageCall calls the form of read_image or write_image that suits the texel's components.
func (t *translator) imageCall(name string, result, component *typ, integers string, params []param) value {
	switch {
	case component == floatType:
		return t.builtIn(result, name+"f", impure, params...)
	case component == halfType:
		return t.builtIn(result, name+"h", impure, params...)
	case component.llvm != int32Type.llvm:
		panic(fail("a texel cannot have components of type %s", component))
	case integers == "":
		return t.imageCallByFormat(name, result, params)
	}
	if result == voidType {
		params[len(params)-1].signed = integers == "i"
	}
	return t.builtIn(result, name+integers, impure, params...)
}

// imageCallByFormat serves modules that do not say whether texels are signed,
// which none could before SPIR-V 1.4: the image's format decides.
func (t *translator) imageCallByFormat(name string, result *typ, params []param) value {
	const firstSigned, signedTypes = 0x10D7, 3 // CL_SIGNED_INT8, 16 and 32
	inner := slices.Clone(params)
	for i := range inner {
		inner[i].value = value{typ: inner[i].typ, text: fmt.Sprintf("%%param%d", i)}
	}
	callee := symbol("spirv." + mangle(name, params))
	head := fmt.Sprintf("internal spir_func %s %s(%s) #0", result, callee, join(inner, param.String))
	t.helper(callee, head, func() {
		format := t.builtIn(int32Type, "get_image_channel_data_type", impure, inner[0])
		isSigned := t.compare("icmp ult", t.binary("sub", format, int32Literal(firstSigned)), int32Literal(signedTypes))
		t.emitf("br %s, label %%i, label %%ui", isSigned)
		for _, integers := range []string{"i", "ui"} {
			t.label(integers)
			if texel := t.imageCall(name, result, int32Type, integers, inner); result == voidType {
				t.emitf("ret void")
			} else {
				t.emitf("ret %s", texel)
			}
		}
	})
	return t.emit(result, "call spir_func %s %s(%s)", result, callee, join(params, param.String))
}
