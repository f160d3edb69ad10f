package workload

import "slices"

var stencil = setups{
	"jacobi2d":   jacobi2d,
	"heat3d":     heat3d,
	"convolve2d": convolve2d,
	"sobel":      sobel,
	"median3x3":  median3x3,
}

func jacobi2d(c *Case) {
	n := c.side(2048, 2)
	a := c.floats(n * n)
	b, want := output[float32](c, n*n, nearFloat)
	c.launch(dims{n, n}, dims{32, 8}, a, b, n)
	eachPixel(n, 1, func(x, y int) {
		i := y*n + x
		want[i] = 0.2 * (a[i] + a[i-1] + a[i+1] + a[i+n] + a[i-n])
	})
}

func heat3d(c *Case) {
	const c0, c1 float32 = 0.4, 0.1
	n := c.side(192, 3)
	depth := n / 2
	in := c.floats(n * n * depth)
	out, want := output[float32](c, len(in), nearFloat)
	c.launch(dims{n, n, depth}, nil, in, out, c0, c1, n, n, depth)
	copy(want, in)
	for z := 1; z < depth-1; z++ {
		eachPixel(n, 1, func(x, y int) {
			i := (z*n+y)*n + x
			want[i] = c0*in[i] + c1*(in[i-1]+in[i+1]+in[i-n]+in[i+n]+in[i-n*n]+in[i+n*n])
		})
	}
}

func clamp(i, n int) int { return min(max(i, 0), n-1) }

// window sums term over the offsets up to radius in both directions.
func window[T int | float32](radius int, term func(dx, dy int) T) (sum T) {
	for dy := -radius; dy <= radius; dy++ {
		for dx := -radius; dx <= radius; dx++ {
			sum += term(dx, dy)
		}
	}
	return sum
}

func convolve2d(c *Case) {
	const radius, taps = 3, 7
	n := c.side(768, 2)
	in, filter := c.floats(n*n), c.floats(taps*taps)
	out, want := output[float32](c, n*n, nearFloat)
	c.launch(dims{n, n}, dims{16, 16}, in, filter, out, n, n, radius)
	eachPixel(n, 0, func(x, y int) {
		want[y*n+x] = window(radius, func(dx, dy int) float32 {
			return in[clamp(y+dy, n)*n+clamp(x+dx, n)] * filter[(dy+radius)*taps+dx+radius]
		})
	})
}

func abs(x int) int { return max(x, -x) }

func sobel(c *Case) {
	n := c.side(2048, 2)
	in := noise[uint8](c, n*n)
	out, want := output[uint8](c, n*n, exact)
	c.launch(dims{n, n}, nil, in, out)
	eachPixel(n, 1, func(x, y int) {
		i := y*n + x
		edge := func(centre, along int) int {
			return int(in[centre-along]) + 2*int(in[centre]) + int(in[centre+along])
		}
		gx, gy := edge(i+1, n)-edge(i-1, n), edge(i+n, 1)-edge(i-n, 1)
		want[i] = uint8(min((abs(gx)+abs(gy))/2, 255))
	})
}

func median3x3(c *Case) {
	n := c.side(1280, 2)
	in := c.floats(n * n)
	out, want := output[float32](c, n*n, exact)
	c.launch(dims{n, n}, dims{64, 4}, in, out, n, n)
	eachPixel(n, 1, func(x, y int) {
		var values [9]float32
		for j := range 3 {
			copy(values[3*j:], in[(y+j-1)*n+x-1:][:3])
		}
		slices.Sort(values[:])
		want[y*n+x] = values[4]
	})
}
