package workload

import (
	"math"
	"slices"
)

var divergent = setups{
	"mandelbrot":    mandelbrot,
	"collatz":       collatz,
	"ray_spheres":   raySpheres,
	"spmv_csr":      spmvCSR,
	"spmv_ell":      spmvELL,
	"binary_search": binarySearch,
	"bfs_step":      bfsStep,
	"lennard_jones": lennardJones,
}

func mandelbrot(c *Case) {
	const (
		left, top float32 = -2, -1.25
		limit             = 256
	)
	n := c.side(640, 2)
	step := 2.5 / float32(n)
	out, want := output[int32](c, n*n, tolerance{outliers: 0.01})
	c.launch(dims{n, n}, dims{16, 16}, out, left, top, step, limit)
	eachPixel(n, 0, func(px, py int) {
		cx, cy := left+float32(px)*step, top+float32(py)*step
		var x, y float32
		var i int32
		for ; i < limit && x*x+y*y <= 4; i++ {
			x, y = x*x-y*y+cx, 2*x*y+cy
		}
		want[py*n+px] = i
	})
}

func collatz(c *Case) {
	n := c.count(1 << 17)
	steps, want := output[uint32](c, n, exact)
	c.launch(dims{n}, nil, steps)
	each(n, func(i int) {
		for value := i + 1; value != 1; want[i]++ {
			if value%2 == 0 {
				value /= 2
			} else {
				value = 3*value + 1
			}
		}
	})
}

func raySpheres(c *Case) {
	const count = 32
	n := c.side(640, 2)
	spheres := uniform[float32](c, 4*count, -3, 3)
	for i := range count {
		spheres[4*i+2] += 9
		spheres[4*i+3] = 0.6 + spheres[4*i+3]/10
	}
	image, want := output[float32](c, n*n, tolerance{absolute: 2e-3, outliers: 1e-3})
	c.launch(dims{n, n}, dims{8, 8}, spheres, count, image, n)
	// nearest returns the first sphere that a ray meets, other than skip, or -1.
	nearest := func(origin, direction vector, skip int) (which int, distance float64) {
		which, distance = -1, math.Inf(1)
		for i := range count {
			toCentre, radius := vectorOf(spheres[4*i:]).minus(origin), float64(spheres[4*i+3])
			along := toCentre.dot(direction)
			if t := along - math.Sqrt(along*along-toCentre.dot(toCentre)+radius*radius); i != skip && t > 0 && t < distance {
				which, distance = i, t
			}
		}
		return which, distance
	}
	light := vector{0.48, 0.6, -0.64}
	eachPixel(n, 0, func(x, y int) {
		direction := vector{float64(x)/float64(n) - 0.5, float64(y)/float64(n) - 0.5, 1}.unit()
		which, distance := nearest(vector{}, direction, -1)
		if which < 0 {
			return
		}
		want[y*n+x] = 0.1
		point := direction.times(distance)
		if blocker, _ := nearest(point, light, which); blocker < 0 {
			want[y*n+x] += float32(0.9 * max(point.minus(vectorOf(spheres[4*which:])).unit().dot(light), 0))
		}
	})
}

// near returns a random index within reach of i, as the neighbours in a mesh are.
func (c *Case) near(i, reach, n int) int32 { return int32(clamp(i+c.below(2*reach)-reach, n)) }

// sparseRows adds a matrix pattern in compressed rows of unequal length.
func (c *Case) sparseRows(rows, longest int) (starts, columns []int32) {
	starts = alloc[int32](c, rows+1)
	for row := range rows {
		starts[row+1] = starts[row] + int32(1+c.below(longest))
	}
	columns = alloc[int32](c, int(starts[rows]))
	for row := range rows {
		for j := starts[row]; j < starts[row+1]; j++ {
			columns[j] = c.near(row, 2000, rows)
		}
	}
	return starts, columns
}

func spmvCSR(c *Case) {
	rows := c.count(1 << 17)
	starts, columns := c.sparseRows(rows, 32)
	values, x := c.floats(len(columns)), c.floats(rows)
	y, want := output[float32](c, rows, nearFloat)
	c.launch(dims{rows}, dims{128}, starts, columns, values, x, y, rows)
	each(rows, func(row int) {
		for j := starts[row]; j < starts[row+1]; j++ {
			want[row] += values[j] * x[columns[j]]
		}
	})
}

func spmvELL(c *Case) {
	const width = 20
	rows := c.count(120_000)
	columns, values, x := alloc[int32](c, rows*width), c.floats(rows*width), c.floats(rows)
	y, want := output[float32](c, rows, nearFloat)
	c.launch(dims{rows}, nil, columns, values, x, y, rows, width)
	for row := range rows {
		length := width - c.below(width/2)
		for k := range width {
			i := k*rows + row
			columns[i] = -1
			if k < length {
				columns[i] = c.near(row, 2000, rows)
				want[row] += values[i] * x[columns[i]]
			}
		}
	}
}

func binarySearch(c *Case) {
	const size = 200_000
	n := c.count(1 << 18)
	sorted, keys := noise[uint32](c, size), noise[uint32](c, n)
	slices.Sort(sorted)
	positions, want := output[uint32](c, n, exact)
	c.launch(dims{n}, dims{256}, sorted, size, keys, positions)
	each(n, func(i int) {
		position, _ := slices.BinarySearch(sorted, keys[i])
		want[i] = uint32(position)
	})
}

func bfsStep(c *Case) {
	const level = 3
	nodes := c.count(1 << 19)
	starts, edges := c.sparseRows(nodes, 12)
	frontier, visited := alloc[uint8](c, nodes), alloc[uint8](c, nodes)
	for node := range nodes {
		if quarter := c.below(4); quarter < 2 {
			frontier[node], visited[node] = uint8(quarter), 1
		}
	}
	next, wantNext := output[uint8](c, nodes, exact)
	cost, wantCost := output[int32](c, nodes, exact)
	c.launch(dims{nodes}, dims{256}, starts, edges, frontier, visited, next, cost, level, nodes)
	for node := range nodes {
		for _, neighbour := range edges[starts[node]:starts[node+1]] {
			if frontier[node] != 0 && visited[neighbour] == 0 {
				wantCost[neighbour], wantNext[neighbour] = level+1, 1
			}
		}
	}
}

func lennardJones(c *Case) {
	const count, cutoff = 64, 4
	atoms := c.count(24_000)
	// Positions lie on a fine grid, so that no rounding decides the cut-off.
	position, neighbours := alloc[float32](c, 4*atoms), alloc[int32](c, count*atoms)
	for i := range position {
		position[i] = float32(c.below(768)) / 256
	}
	for i := range neighbours {
		neighbours[i] = c.near(i%atoms, 500, atoms)
	}
	force, want := output[float32](c, 4*atoms, nearFloat)
	c.launch(dims{atoms}, dims{128}, position, neighbours, force, count, float32(cutoff), atoms)
	each(atoms, func(i int) {
		var sum vector
		for j := range count {
			r := vectorOf(position[4*i:]).minus(vectorOf(position[4*neighbours[j*atoms+i]:]))
			if r.dot(r) < cutoff {
				inverse := 1 / (r.dot(r) + 0.5)
				cubed := inverse * inverse * inverse
				sum = sum.plus(r.times(inverse * cubed * (1.5*cubed - 2)))
			}
		}
		sum.store(want[4*i:])
	})
}
