package workload

import "math"

var dense = setups{
	"sgemm_naive":   sgemm(384, 1),
	"sgemm_tiled":   sgemm(448, 1),
	"sgemm_blocked": sgemm(512, 4),
	"syrk_double":   syrkDouble,
	"gemv_rows":     gemvRows,
	"gemv_columns":  gemvColumns,
	"kmeans":        kmeans,
	"conv_layer":    convLayer,
	"nbody":         nbody,
}

func dot[T float32 | float64](a, b []T) (sum T) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// addRows adds to sum the rows of a matrix, each times its weight.
func addRows(sum, matrix, weights []float32) {
	for k, weight := range weights {
		for i, value := range matrix[k*len(sum):][:len(sum)] {
			sum[i] += weight * value
		}
	}
}

// sgemm sets up a product in which a work-item computes a square of results.
func sgemm(side, square int) func(*Case) {
	return func(c *Case) {
		n := c.side(side, 3)
		a, b := c.floats(n*n), c.floats(n*n)
		out, want := output[float32](c, n*n, nearFloat)
		c.launch(dims{n / square, n / square}, dims{16, 16}, n, a, b, out)
		each(n, func(row int) { addRows(want[row*n:][:n], b, a[row*n:][:n]) })
	}
}

func syrkDouble(c *Case) {
	const alpha, beta = 1.5, 0.5
	n := c.side(256, 3)
	a, out := uniform[float64](c, n*n, -1, 1), uniform[float64](c, n*n, -1, 1)
	c.launch(dims{n, n}, dims{32, 8}, a, out, alpha, beta, n)
	want := expect(c, out, nearDouble)
	eachPixel(n, 0, func(j, i int) { want[i*n+j] = beta*want[i*n+j] + alpha*dot(a[i*n:][:n], a[j*n:][:n]) })
}

func gemvRows(c *Case) {
	const width = 1100
	height := c.count(4096)
	a, x := c.floats(width*height), c.floats(width)
	y, want := output[float32](c, height, nearFloat)
	c.launch(dims{height}, dims{128}, a, x, y, width, height)
	each(height, func(row int) { want[row] = dot(x, a[row*width:]) })
}

func gemvColumns(c *Case) {
	const height = 1100
	width := c.count(4096)
	a, x := c.floats(width*height), c.floats(height)
	y, want := output[float32](c, width, nearFloat)
	c.launch(dims{width}, nil, a, x, y, width, height)
	addRows(want, a, x)
}

func kmeans(c *Case) {
	const clusters, dimensions = 16, 34
	points := c.count(100_000)
	features, centres := c.floats(points*dimensions), c.floats(clusters*dimensions)
	membership, want := output[int32](c, points, tolerance{outliers: 1e-4})
	c.launch(dims{points}, dims{256}, features, centres, membership, points, clusters, dimensions)
	each(points, func(point int) {
		best := float32(math.MaxFloat32)
		for cluster := range clusters {
			var distance float32
			for d, centre := range centres[cluster*dimensions:][:dimensions] {
				delta := features[d*points+point] - centre
				distance += delta * delta
			}
			if distance < best {
				best, want[point] = distance, int32(cluster)
			}
		}
	})
}

func convLayer(c *Case) {
	const channels, filters = 32, 64
	size := multiple(64*math.Sqrt(c.scale), 8)
	padded := size + 2
	in, weights, bias := c.floats(channels*padded*padded), c.floats(filters*channels*9), c.floats(filters)
	out, want := output[float32](c, filters*size*size, nearFloat)
	c.launch(dims{size, size, filters}, dims{8, 8, 4}, in, weights, bias, out, size, channels)
	each(filters*size, func(line int) {
		filter, y := line/size, line%size
		sums := want[line*size:][:size]
		for tap, weight := range weights[filter*channels*9:][:channels*9] {
			for x, value := range in[(tap/9*padded+y+tap%9/3)*padded+tap%3:][:size] {
				sums[x] += weight * value
			}
		}
		for x, sum := range sums {
			sums[x] = max(sum+bias[filter], 0)
		}
	})
}

func nbody(c *Case) {
	const (
		group             = 64
		softening float32 = 0.01
	)
	n := c.side(4096, 2)
	bodies := uniform[float32](c, 4*n, 0, 1)
	out, want := output[float32](c, 4*n, nearFloat)
	c.launch(dims{n}, dims{group}, bodies, out, localBytes(16*group), softening)
	each(n, func(i int) {
		var sum vector
		me := vectorOf(bodies[4*i:])
		for j := range n {
			r := vectorOf(bodies[4*j:]).minus(me)
			squared := r.dot(r) + float64(softening)
			sum = sum.plus(r.times(float64(bodies[4*j+3]) / (squared * math.Sqrt(squared))))
		}
		sum.store(want[4*i:])
	})
}
