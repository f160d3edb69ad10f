package workload

import (
	"math"

	"github.com/heddle-cl/heddle/internal/image"
)

var images = setups{
	"image_blur":       imageBlur,
	"image_blur_float": imageBlurFloat,
	"image_resize":     imageResize,
	"image_gradient":   imageGradient,
	"image_nv12":       imageNV12,
	"image_rotate":     imageRotate,
	"image_volume":     imageVolume,
}

// asImage makes a square image of a buffer from alloc, and returns its description.
func (c *Case) asImage(pixels any, order image.Order, channel image.Type, side int) *image.Shape {
	shape := &image.Shape{Kind: image.Kind2D, Format: image.Format{Order: order, Type: channel}, Width: uint64(side), Height: uint64(side)}
	c.buffer(pixels).Image = shape
	return shape
}

// lerp interpolates between the pixel centres around a position.
func lerp(position float64, pixel func(i int) float64) float64 {
	low := math.Floor(position - 0.5)
	weight := position - 0.5 - low
	return (1-weight)*pixel(int(low)) + weight*pixel(int(low)+1)
}

const blurRadius, blurTaps = 2, 5

func binomialWeights(c *Case) []float32 {
	weights, binomial := alloc[float32](c, blurTaps*blurTaps), [blurTaps]float32{1, 4, 6, 4, 1}
	for i := range weights {
		weights[i] = binomial[i/blurTaps] * binomial[i%blurTaps] / 256
	}
	return weights
}

// blur filters a square of RGBA pixels, and adds a bias to each value.
func blur[T uint8 | float32](to, from []T, weights []float32, n int, bias float32) {
	eachPixel(n, 0, func(x, y int) {
		for channel := range 4 {
			to[4*(y*n+x)+channel] = T(bias + window(blurRadius, func(dx, dy int) float32 {
				return weights[(dy+blurRadius)*blurTaps+dx+blurRadius] * float32(from[4*(clamp(y+dy, n)*n+clamp(x+dx, n))+channel])
			}))
		}
	})
}

func imageBlur(c *Case) {
	n := c.side(512, 2)
	in, weights := noise[uint8](c, 4*n*n), binomialWeights(c)
	out, want := output[uint8](c, len(in), tolerance{absolute: 1})
	c.asImage(in, image.RGBA, image.Unorm8, n)
	c.asImage(out, image.RGBA, image.Unorm8, n)
	c.launch(dims{n, n}, dims{16, 16}, in, out, weights, blurRadius)
	blur(want, in, weights, n, 0.5)
}

func imageBlurFloat(c *Case) {
	n := c.side(768, 2)
	in, weights := c.floats(4*n*n), binomialWeights(c)
	out, want := output[float32](c, len(in), nearFloat)
	c.asImage(in, image.RGBA, image.Float, n)
	c.asImage(out, image.RGBA, image.Float, n)
	c.launch(dims{n, n}, nil, in, out, weights)
	blur(want, in, weights, n, 0)
}

func imageResize(c *Case) {
	n := c.side(1536, 2)
	m := n * 5 / 8
	in := noise[uint8](c, 4*m*m)
	out, want := output[uint8](c, 4*n*n, tolerance{absolute: 2})
	c.asImage(in, image.RGBA, image.Unorm8, m)
	c.asImage(out, image.RGBA, image.Unorm8, n)
	c.launch(dims{n, n}, nil, in, out)
	scale := float64(m) / float64(n)
	eachPixel(n, 0, func(x, y int) {
		for channel := range 4 {
			want[4*(y*n+x)+channel] = uint8(0.5 + lerp((float64(y)+0.5)*scale, func(row int) float64 {
				return lerp((float64(x)+0.5)*scale, func(column int) float64 {
					return float64(in[4*(clamp(row, m)*m+clamp(column, m))+channel])
				})
			}))
		}
	})
}

func imageGradient(c *Case) {
	n := c.side(1280, 2)
	in := c.floats(n * n)
	out, want := output[float32](c, n*n, nearFloat)
	c.asImage(in, image.R, image.Float, n)
	c.asImage(out, image.R, image.Float, n)
	c.launch(dims{n, n}, dims{32, 8}, in, out)
	at := func(x, y int) float64 { return float64(in[clamp(y, n)*n+clamp(x, n)]) }
	eachPixel(n, 0, func(x, y int) {
		want[y*n+x] = float32(math.Hypot(at(x+1, y)-at(x-1, y), at(x, y+1)-at(x, y-1)))
	})
}

func imageNV12(c *Case) {
	n := c.side(1280, 2)
	luma, chroma := noise[uint8](c, n*n), noise[uint8](c, n*n/2)
	out, want := output[uint8](c, 4*n*n, exact)
	c.asImage(luma, image.R, image.Uint8, n)
	c.asImage(chroma, image.RG, image.Uint8, n/2)
	c.asImage(out, image.RGBA, image.Uint8, n)
	c.launch(dims{n, n}, nil, luma, chroma, out)
	eachPixel(n, 0, func(x, y int) {
		light, colour := 298*(int(luma[y*n+x])-16)+128, chroma[y/2*n+x&^1:]
		u, v := int(colour[0])-128, int(colour[1])-128
		for channel, value := range [...]int{light + 409*v, light - 100*u - 208*v, light + 516*u, 255 << 8} {
			want[4*(y*n+x)+channel] = uint8(clamp(value>>8, 256))
		}
	})
}

func imageRotate(c *Case) {
	const cosine, sine = 0.96, 0.28
	n := c.side(1024, 2)
	in := noise[uint8](c, 4*n*n)
	// A GPU's filter has weights of 8 bits.
	out, want := output[uint8](c, len(in), tolerance{absolute: 2})
	c.asImage(in, image.RGBA, image.Unorm8, n)
	c.asImage(out, image.RGBA, image.Unorm8, n)
	c.launch(dims{n, n}, nil, in, out, float32(cosine), float32(sine))
	centre := float64(n) / 2
	eachPixel(n, 0, func(x, y int) {
		px, py := float64(x)+0.5-centre, float64(y)+0.5-centre
		for channel := range 4 {
			want[4*(y*n+x)+channel] = uint8(0.5 + lerp(px*sine+py*cosine+centre, func(row int) float64 {
				return lerp(px*cosine-py*sine+centre, func(column int) float64 {
					if column != clamp(column, n) || row != clamp(row, n) {
						return 0
					}
					return float64(in[4*(row*n+column)+channel])
				})
			}))
		}
	})
}

func imageVolume(c *Case) {
	const side, steps = 64, 32
	n := c.side(192, 2)
	volume := noise[uint8](c, side*side*side)
	// One rounding can decide whether a ray takes another step.
	out, want := output[float32](c, n*n, tolerance{absolute: 2e-3, outliers: 0.05})
	shape := c.asImage(volume, image.R, image.Unorm8, side)
	shape.Kind, shape.Depth = image.Kind3D, side
	c.launch(dims{n, n}, dims{16, 16}, volume, out, steps)
	density := func(x, y, z float64) float64 {
		return lerp(z*side, func(k int) float64 {
			return lerp(y*side, func(j int) float64 {
				return lerp(x*side, func(i int) float64 {
					return float64(volume[(clamp(k, side)*side+clamp(j, side))*side+clamp(i, side)]) / 255
				})
			})
		})
	}
	eachPixel(n, 0, func(x, y int) {
		u, v := (float64(x)+0.5)/float64(n), (float64(y)+0.5)/float64(n)
		var opacity float64
		for i := 0; i < steps && opacity < 0.95; i++ {
			z := float64(i) / steps
			opacity += (1 - opacity) * 0.2 * density(u+0.3*(u-0.5)*z, v+0.3*(v-0.5)*z, z)
		}
		want[y*n+x] = float32(opacity)
	})
}
