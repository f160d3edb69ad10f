package workload

import "math"

var transcendental = setups{
	"black_scholes":    blackScholes,
	"haversine_double": haversineDouble,
	"fourier_sum":      fourierSum,
	"gelu":             gelu,
	"tone_map":         toneMap,
	"monte_carlo":      monteCarlo,
}

func blackScholes(c *Case) {
	const rate, volatility = 0.02, 0.3
	n := c.count(1 << 20)
	price, strike, years := uniform[float32](c, n, 5, 30), uniform[float32](c, n, 1, 100), uniform[float32](c, n, 0.25, 10)
	call, wantCall := output[float32](c, n, nearFloat)
	put, wantPut := output[float32](c, n, nearFloat)
	c.launch(dims{n}, nil, price, strike, years, call, put, float32(rate), float32(volatility))
	cdf := func(d float64) float64 { return 0.5 * math.Erfc(-d/math.Sqrt2) }
	each(n, func(i int) {
		s, x, t := float64(price[i]), float64(strike[i]), float64(years[i])
		d1 := (math.Log(s/x) + (rate+0.5*volatility*volatility)*t) / (volatility * math.Sqrt(t))
		discounted := x * math.Exp(-rate*t)
		value := s*cdf(d1) - discounted*cdf(d1-volatility*math.Sqrt(t))
		wantCall[i], wantPut[i] = float32(value), float32(value+discounted-s)
	})
}

func haversineDouble(c *Case) {
	const latitude, longitude = 0.9, 0.1
	n := c.count(1 << 19)
	places := uniform[float64](c, 2*n, -1.5, 1.5)
	out, want := output[float64](c, n, nearDouble)
	c.launch(dims{n}, dims{128}, places, out, latitude, longitude, n)
	each(n, func(i int) {
		north, east := math.Sin(0.5*(places[2*i]-latitude)), math.Sin(0.5*(places[2*i+1]-longitude))
		want[i] = 2 * 6371 * math.Asin(math.Sqrt(north*north+math.Cos(latitude)*math.Cos(places[2*i])*east*east))
	})
}

func fourierSum(c *Case) {
	const count = 256
	n := c.count(16384)
	x, y, z, samples := c.floats(n), c.floats(n), c.floats(n), c.floats(4*count)
	out, want := output[float32](c, 2*n, nearFloat)
	c.launch(dims{n}, dims{256}, x, y, z, samples, count, out)
	each(n, func(i int) {
		point := vector{float64(x[i]), float64(y[i]), float64(z[i])}
		for k := range count {
			sin, cos := math.Sincos(2 * math.Pi * point.dot(vectorOf(samples[4*k:])))
			want[2*i] += samples[4*k+3] * float32(cos)
			want[2*i+1] += samples[4*k+3] * float32(sin)
		}
	})
}

func gelu(c *Case) {
	n := c.count(3 << 20)
	in := uniform[float32](c, n, -4, 4)
	out, want := output[float32](c, n, nearFloat)
	c.launch(dims{n}, dims{256}, in, out, uint64(n))
	each(n, func(i int) {
		x := float64(in[i])
		want[i] = float32(0.5 * x * (1 + math.Tanh(0.7978845608*(x+0.044715*x*x*x))))
	})
}

func toneMap(c *Case) {
	const exposure, gamma = 1.5, 2.2
	n := c.side(768, 2)
	radiance := uniform[float32](c, 4*n*n, 0.01, 4)
	pixels, want := output[uint8](c, 4*n*n, tolerance{absolute: 1})
	c.launch(dims{n, n}, nil, radiance, pixels, float32(exposure), float32(gamma), n)
	each(len(want), func(i int) {
		want[i] = 255
		if i%4 != 3 {
			want[i] = uint8(math.RoundToEven(255 * math.Pow(1-math.Exp(-exposure*float64(radiance[i])), 1/gamma)))
		}
	})
}

func monteCarlo(c *Case) {
	const drift, volatility, steps = 0.001, 0.02, 64
	n := c.count(32768)
	seeds := noise[uint32](c, n)
	payoff, want := output[float32](c, n, tolerance{absolute: 2e-3})
	c.launch(dims{n}, dims{64}, seeds, payoff, float32(drift), float32(volatility), steps)
	each(n, func(path int) {
		state := seeds[path]
		next := func() float64 {
			state = state*1664525 + 1013904223
			return float64(state>>8+1) / (1 << 24)
		}
		price, total := 100.0, 0.0
		for range steps {
			radius := math.Sqrt(-2 * math.Log(next()))
			price *= math.Exp(drift + volatility*radius*math.Cos(2*math.Pi*next()))
			total += price
		}
		want[path] = float32(max(total/steps-95, 0))
	})
}
