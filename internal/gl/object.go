package gl

import (
	"fmt"
	"math/bits"

	"github.com/heddle-cl/heddle/internal/image"
)

// Type is a type of object. The values are those of cl_gl_object_type.
type Type uint32

// The types.
const (
	Buffer         Type = 0x2000
	Texture2D      Type = 0x2001
	Texture3D      Type = 0x2002
	Renderbuffer   Type = 0x2003
	Texture2DArray Type = 0x200E
	Texture1D      Type = 0x200F
	Texture1DArray Type = 0x2010
	TextureBuffer  Type = 0x2011
)

// An Object is a buffer, a renderbuffer, or one level of a texture. It never changes.
type Object struct {
	Type Type
	Name uint32
	// Target and Level are those of a texture.
	Target uint32
	Level  int32
	// Bytes is the size of a buffer's content. The others have a Shape, and no gaps between pixels.
	Bytes uint64
	Shape image.Shape

	internalFormat uintptr
	// buffer and offset say where the content of a buffer or a buffer texture is.
	buffer, offset uintptr
}

// inspect fills in an object, once the caller's commands have made it.
func (s *Share) inspect(o *Object) (*Object, error) {
	s.FinishCaller()
	return o, s.do(func() error { return s.describe(o) })
}

func (s *Share) describe(o *Object) error {
	exists, describe := "glIsTexture", s.describeTexture
	switch o.Type {
	case Buffer:
		exists, describe = "glIsBuffer", s.describeBuffer
	case Renderbuffer:
		exists, describe = "glIsRenderbuffer", s.describeRenderbuffer
	default:
	}
	// Binding an unknown name would create an object.
	if !isTrue(s.call(exists, uintptr(o.Name))) {
		return fmt.Errorf("%w: %s(%d) is false", ErrObject, exists, o.Name)
	}
	err := describe(o)
	_ = s.takeError(ErrObject, "") // from queries that this version of GL lacks, and whose answer is 0
	return err
}

// Buffer describes a buffer object.
func (s *Share) Buffer(name uint32) (*Object, error) {
	return s.inspect(&Object{Type: Buffer, Name: name, buffer: uintptr(name)})
}

func (s *Share) describeBuffer(o *Object) error {
	defer s.bind("glBindBuffer", copyReadBuffer, o.buffer)()
	o.Bytes = uint64(s.integer("glGetBufferParameteri64v", copyReadBuffer, bufferSize))
	if o.Bytes == 0 {
		return fmt.Errorf("%w: buffer %d has no data store", ErrObject, o.Name)
	}
	return nil
}

// Renderbuffer describes a renderbuffer object.
func (s *Share) Renderbuffer(name uint32) (*Object, error) {
	return s.inspect(&Object{Type: Renderbuffer, Name: name})
}

func (s *Share) describeRenderbuffer(o *Object) error {
	defer s.bind("glBindRenderbuffer", renderbuffer, uintptr(o.Name))()
	get := func(what uintptr) uintptr { return s.integer("glGetRenderbufferParameteriv", renderbuffer, what) }
	if get(renderbufferSamples) > 0 {
		return fmt.Errorf("%w: renderbuffer %d has several samples", ErrUnsupported, o.Name)
	}
	o.Shape = image.Shape{Kind: image.Kind2D, Width: uint64(get(renderbufferWidth)), Height: uint64(get(renderbufferHeight))}
	return o.setFormat(get(renderbufferFormat))
}

var textureKinds = map[uintptr]struct {
	object Type
	image  image.Kind
}{
	texture1D:        {Texture1D, image.Kind1D},
	texture1DArray:   {Texture1DArray, image.Kind1DArray},
	textureBuffer:    {TextureBuffer, image.Kind1DBuffer},
	texture2D:        {Texture2D, image.Kind2D},
	textureRectangle: {Texture2D, image.Kind2D},
	textureCubeMap:   {Texture2D, image.Kind2D},
	texture2DArray:   {Texture2DArray, image.Kind2DArray},
	texture3D:        {Texture3D, image.Kind3D},
}

// bindingTarget is the target, but for a face of a cube map.
func (o *Object) bindingTarget() uintptr {
	if o.Target >= textureCubeMapFirst && o.Target <= textureCubeMapLast {
		return textureCubeMap
	}
	return uintptr(o.Target)
}

// Texture describes one level of a texture object, or of one of its faces.
func (s *Share) Texture(target uint32, level int32, name uint32) (*Object, error) {
	o := &Object{Name: name, Target: target, Level: level}
	kind, ok := textureKinds[o.bindingTarget()]
	if !ok || target == textureCubeMap {
		return nil, fmt.Errorf("%w: %#x", ErrTarget, target)
	}
	o.Type, o.Shape.Kind = kind.object, kind.image
	return s.inspect(o)
}

func (s *Share) describeTexture(o *Object) error {
	defer s.bind("glBindTexture", o.bindingTarget(), uintptr(o.Name))()
	if s.takeError(ErrObject, "") != nil {
		return fmt.Errorf("%w: texture %d does not have the target %#x", ErrObject, o.Name, o.Target)
	}
	if first, last := s.levels(o); o.Level < first || o.Level > last {
		return fmt.Errorf("%w: %d is not from %d to %d", image.ErrLevel, o.Level, first, last)
	}
	get := func(what uintptr) uintptr {
		return s.integer("glGetTexLevelParameteriv", uintptr(o.Target), uintptr(o.Level), what)
	}
	if get(textureBorder) > 0 {
		return fmt.Errorf("%w: texture %d has a border", ErrUnsupported, o.Name)
	}
	o.Shape.Width, o.Shape.Height, o.Shape.Depth = uint64(get(textureWidth)), uint64(get(textureHeight)), uint64(get(textureDepth))
	o.Shape.Layers = o.Shape.Depth
	if o.Type == Texture1DArray {
		o.Shape.Layers = o.Shape.Height
	}
	err := o.setFormat(get(textureInternalFormat))
	if err == nil && o.Type == TextureBuffer {
		o.buffer, o.offset = get(textureBufferBinding), get(textureBufferOffset)
		o.Bytes = o.Shape.Width * o.Shape.Format.PixelBytes()
	}
	return err
}

// levels returns the range of mipmap levels that the bound texture can have.
func (s *Share) levels(o *Object) (first, last int32) {
	if o.Target == textureBuffer || o.Target == textureRectangle {
		return 0, 0
	}
	base := s.integer("glGetTexParameteriv", o.bindingTarget(), textureBaseLevel)
	var longest uintptr
	for _, size := range []uintptr{textureWidth, textureHeight, textureDepth}[:o.Shape.Kind.Dimensions()] {
		longest = max(longest, s.integer("glGetTexLevelParameteriv", uintptr(o.Target), base, size))
	}
	last = min(int32(base)+int32(bits.Len64(uint64(longest)|1))-1, int32(s.integer("glGetTexParameteriv", o.bindingTarget(), textureMaxLevel)))
	if s.embedded {
		return 0, last
	}
	return int32(base), last
}

func (o *Object) setFormat(internal uintptr) (err error) {
	if o.Shape.Width == 0 {
		return fmt.Errorf("%w: object %d has no pixels there", ErrObject, o.Name)
	}
	o.internalFormat = internal
	o.Shape.Format, err = formatOf(internal)
	return err
}

// bind binds an object, and returns what unbinds it: a binding would keep a deleted object alive.
func (s *Share) bind(function string, target, name uintptr) (unbind func()) {
	s.call(function, target, name)
	return func() { s.call(function, target, 0) }
}
