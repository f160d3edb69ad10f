package workload

import (
	"math"
	"math/cmplx"
	"slices"
)

var barrier = setups{
	"reduce_sum":      reduceSum,
	"dot_strided":     dotStrided,
	"scan_blelloch":   scanBlelloch,
	"scan_hillis":     scanHillis,
	"bitonic_sort":    bitonicSort,
	"transpose_tiled": transpose,
	"fft_local":       fftLocal,
	"softmax":         softmax,
	"pathfinder":      pathfinder,
	"blur_tiled":      blurTiled,
}

func reduceSum(c *Case) {
	const group = 256
	n := c.count(2 << 20)
	in := c.floats(n)
	sums, want := output[float32](c, n/group, nearFloat)
	c.launch(dims{n}, dims{group}, in, sums, localBytes(4*group), n)
	for i, value := range in {
		want[i/group] += value
	}
}

func dotStrided(c *Case) {
	const group = 256
	n, items := c.count(4<<20), c.count(64*group)
	a, b := c.floats(n), c.floats(n)
	sums, want := output[float32](c, items/group, nearFloat)
	c.launch(dims{items}, dims{group}, a, b, sums, localBytes(4*group), n)
	for i := 0; i < n; i += group {
		want[i%items/group] += dot(a[i:i+group], b[i:])
	}
}

func scanBlelloch(c *Case) {
	const block = 256
	n := c.count(1 << 20)
	in := noise[uint32](c, n)
	out, want := output[uint32](c, n, exact)
	c.launch(dims{n / 2}, dims{block / 2}, in, out, localBytes(4*block))
	for i := range n {
		if i%block != 0 {
			want[i] = want[i-1] + in[i-1]
		}
	}
}

func scanHillis(c *Case) {
	const block = 128
	n := c.count(1 << 20)
	in := uniform[int32](c, n, -1000, 1000)
	out, want := output[int32](c, n, exact)
	c.launch(dims{n}, dims{block}, in, out, localBytes(4*block))
	copy(want, in)
	for i := range n {
		if i%block != 0 {
			want[i] += want[i-1]
		}
	}
}

func bitonicSort(c *Case) {
	const block = 256
	n := c.count(1 << 18)
	in := noise[uint32](c, n)
	out, want := output[uint32](c, n, exact)
	c.launch(dims{n}, dims{block}, in, out)
	copy(want, in)
	each(n/block, func(i int) { slices.Sort(want[i*block:][:block]) })
}

func fftLocal(c *Case) {
	const points = 256
	n := c.count(1 << 19)
	in, twiddles := c.floats(2*n), alloc[float32](c, points)
	var roots [points / 2]complex128
	for k := range roots {
		roots[k] = cmplx.Rect(1, -2*math.Pi*float64(k)/points)
		twiddles[2*k], twiddles[2*k+1] = float32(real(roots[k])), float32(imag(roots[k]))
	}
	out, want := output[float32](c, 2*n, nearFloat)
	c.launch(dims{n / 2}, dims{points / 2}, in, out, twiddles)
	var transform func(to []complex128, from []float32)
	transform = func(to []complex128, from []float32) {
		if len(to) == 1 {
			to[0] = complex(float64(from[0]), float64(from[1]))
			return
		}
		half, stride := len(to)/2, points/len(to)
		transform(to[:half], from)
		transform(to[half:], from[2*stride:])
		for k := range half {
			even, odd := to[k], roots[k*stride]*to[half+k]
			to[k], to[half+k] = even+odd, even-odd
		}
	}
	each(n/points, func(batch int) {
		spectrum := make([]complex128, points)
		transform(spectrum, in[2*batch*points:])
		for k, value := range spectrum {
			want[2*(batch*points+k)], want[2*(batch*points+k)+1] = float32(real(value)), float32(imag(value))
		}
	})
}

func softmax(c *Case) {
	const group, columns = 128, 1000
	rows := c.count(2048)
	in := uniform[float32](c, rows*columns, -5, 5)
	out, want := output[float32](c, rows*columns, nearFloat)
	c.launch(dims{rows * group}, dims{group}, in, out, columns)
	each(rows, func(row int) {
		line := want[row*columns:][:columns]
		var sum float64
		for i := range line {
			line[i] = float32(math.Exp(float64(in[row*columns+i])))
			sum += float64(line[i])
		}
		for i := range line {
			line[i] /= float32(sum)
		}
	})
}

func pathfinder(c *Case) {
	const group, rows = 256, 100
	columns := c.count(40_000)
	wall := uniform[int32](c, rows*columns, 0, 10)
	result, want := output[int32](c, columns, exact)
	c.launch(dims{columns}, dims{group}, wall, result, localBytes(4*group), rows, columns)
	each(columns/group, func(strip int) {
		costs := want[strip*group:][:group]
		for row := range rows {
			previous := [group]int32(costs)
			for x := range costs {
				costs[x] = wall[row*columns+strip*group+x] + min(previous[clamp(x-1, group)], previous[x], previous[clamp(x+1, group)])
			}
		}
	})
}

func blurTiled(c *Case) {
	n := c.side(1280, 2)
	in := c.floats(n * n)
	out, want := output[float32](c, n*n, nearFloat)
	c.launch(dims{n, n}, dims{16, 16}, in, out, n, n)
	eachPixel(n, 0, func(x, y int) {
		for j := max(y-2, 0); j < min(y+3, n); j++ {
			for _, value := range in[j*n+max(x-2, 0) : j*n+min(x+3, n)] {
				want[y*n+x] += value / 25
			}
		}
	})
}
