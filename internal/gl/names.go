package gl

// OpenGL's numbers, named as in C without the prefix.
const (
	texture1D             = 0x0DE0
	texture2D             = 0x0DE1
	texture3D             = 0x806F
	textureRectangle      = 0x84F5
	textureCubeMap        = 0x8513
	textureCubeMapFirst   = 0x8515
	textureCubeMapLast    = 0x851A
	texture1DArray        = 0x8C18
	texture2DArray        = 0x8C1A
	textureBuffer         = 0x8C2A
	textureBufferBinding  = 0x8C2D
	textureBufferOffset   = 0x919D
	textureWidth          = 0x1000
	textureHeight         = 0x1001
	textureInternalFormat = 0x1003
	textureBorder         = 0x1005
	textureDepth          = 0x8071
	textureBaseLevel      = 0x813C
	textureMaxLevel       = 0x813D
	renderbuffer          = 0x8D41
	renderbufferWidth     = 0x8D42
	renderbufferHeight    = 0x8D43
	renderbufferFormat    = 0x8D44
	renderbufferSamples   = 0x8CAB
	readFramebuffer       = 0x8CA8
	drawFramebuffer       = 0x8CA9
	colorAttachment0      = 0x8CE0
	colorBufferBit        = 0x4000
	nearest               = 0x2600
	bufferSize            = 0x8764
	mapReadBit            = 0x0001
	unpackAlignment       = 0x0CF5
	packAlignment         = 0x0D05
	clampReadColor        = 0x891C
	copyReadBuffer        = 0x8F36
	copyWriteBuffer       = 0x8F37
	streamDraw            = 0x88E0
	streamRead            = 0x88E1
	timeoutIgnored        = 1<<64 - 1
)
