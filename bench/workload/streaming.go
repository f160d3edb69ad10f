package workload

import (
	"slices"

	"github.com/heddle-cl/heddle/bench/native"
)

var streaming = setups{
	"saxpy":           saxpy,
	"triad_double":    triadDouble,
	"blend_float4":    blendFloat4,
	"rgb_to_gray":     rgbToGray,
	"particles":       particles,
	"transpose_naive": transpose,
}

func saxpy(c *Case) {
	const a float32 = 0.5
	n := c.count(8<<20) - 100
	x, y := c.floats(n), c.floats(n)
	c.launch(dims{n + 100}, nil, a, x, y, n)
	want := expect(c, y, nearFloat)
	each(n, func(i int) { want[i] += a * x[i] })
	c.Bytes = 12 * n
	c.Native = func() func() {
		x, y := slices.Clone(x), slices.Clone(y)
		return func() { native.Saxpy(a, x, y) }
	}
}

func triadDouble(c *Case) {
	const scalar = 0.4
	n := c.count(4 << 20)
	a, want := output[float64](c, n, nearDouble)
	x, y := uniform[float64](c, n, -1, 1), uniform[float64](c, n, -1, 1)
	c.launch(dims{n}, dims{256}, a, x, y, scalar)
	each(n, func(i int) { want[i] = x[i] + scalar*y[i] })
	c.Bytes = 24 * n
	c.Native = func() func() {
		a, x, y := slices.Clone(a), slices.Clone(x), slices.Clone(y)
		return func() { native.Triad(a, x, y, scalar) }
	}
}

func blendFloat4(c *Case) {
	n := c.count(1 << 20)
	over, under := uniform[float32](c, 4*n, 0, 1), uniform[float32](c, 4*n, 0, 1)
	out, want := output[float32](c, 4*n, nearFloat)
	c.launch(dims{c.count(1 << 16)}, dims{128}, over, under, out, n)
	each(4*n, func(i int) { want[i] = under[i] + (over[i]-under[i])*over[i|3] })
	c.Bytes = 48 * n
}

func rgbToGray(c *Case) {
	n := c.side(2560, 2)
	rgb := noise[uint8](c, 3*n*n)
	gray, want := output[uint8](c, n*n, exact)
	c.launch(dims{n, n}, dims{16, 16}, rgb, gray, n, n)
	each(n*n, func(i int) {
		want[i] = uint8((77*int(rgb[3*i]) + 150*int(rgb[3*i+1]) + 29*int(rgb[3*i+2]) + 128) >> 8)
	})
	c.Bytes = 4 * n * n
}

func particles(c *Case) {
	const (
		fields         = 7
		dt     float32 = 0.01
	)
	n := c.count(1 << 19)
	in := uniform[float32](c, fields*n, 0, 1)
	out, want := output[float32](c, fields*n, nearFloat)
	c.launch(dims{n}, dims{64}, in, out, dt, n)
	copy(want, in)
	each(n, func(i int) {
		position, velocity, mass := want[fields*i:][:3], want[fields*i+3:][:3], want[fields*i+6]
		if position[1] < 0.1 && velocity[1] < 0.5 {
			velocity[1] *= -0.8
		}
		for axis, gravity := range [3]float32{0, 9.81, 0} {
			velocity[axis] = velocity[axis]*(1-dt/(1+mass)) - gravity*dt
			position[axis] += velocity[axis] * dt
		}
	})
	c.Bytes = 8 * fields * n
}

func transpose(c *Case) {
	n := c.side(1600, 2)
	in := c.floats(n * n)
	out, want := output[float32](c, n*n, exact)
	c.launch(dims{n, n}, dims{16, 16}, in, out, n, n)
	eachPixel(n, 0, func(x, y int) { want[x*n+y] = in[y*n+x] })
	c.Bytes = 8 * n * n
}
