package generate

import "github.com/heddle-cl/heddle/test/random/oracle"

func (g *generator) image(name string, width, height int, signed, readOnly bool) oracle.Arg {
	m := &oracle.Image{Width: width, Height: height, Channels: pick(g, 1, 2, 4), ChannelBytes: pick(g, 1, 2, 4), Signed: signed}
	return g.memory(oracle.Memory{Name: name, Data: g.noise(width * height * m.Channels * m.ChannelBytes), Image: m, ReadOnly: readOnly})
}

func (g *generator) sampler() oracle.Arg {
	arg := value(oracle.FilterNearest | pick[uint32](g, oracle.AddressClamp, oracle.AddressClampToEdge))
	arg.Sampler = true
	return arg
}

// images reads and writes images of integers, inside and across their edges. A later launch may bring other
// formats and another sampler, for which the first variant was not made.
func (g *generator) images() {
	g.begin(g.oneIn(6), 4)
	signed, width := g.oneIn(3), int(g.launch.Global[0])
	source := func() oracle.Arg { return g.image("picture", pick(g, width, 37, 64), pick(g, 1, 9, 16), signed, true) }
	target := func() oracle.Arg { return g.image("canvas", width, g.items()/width, signed, false) }
	picture := g.parameter("read_only image2d_t picture", source())
	canvas := g.parameter("write_only image2d_t canvas", target())
	sampler := g.parameter("sampler_t given", g.sampler())
	if g.oneIn(2) {
		g.variations = append(g.variations, pick(g,
			func(l *oracle.Launch) { l.Args[picture] = source() },
			func(l *oracle.Launch) { l.Args[canvas] = target() },
			func(l *oracle.Launch) { l.Args[sampler] = g.sampler() },
		))
	}
	g.definitions = append(g.definitions, g.text(
		"constant sampler_t fixed = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST | CLK_ADDRESS_$(CLAMP @ CLAMP_TO_EDGE);"))

	suffix, pixel := "ui", "as_uint4"
	if signed {
		suffix, pixel = "i", "as_int4"
	}
	read := with("as_uint4(read_image#(picture, $("+
		"$(fixed @ given), (int2)($(x @ x - $K @ x + $N @ 2 * x @ y @ (int)($E & 63) - 9), $(y @ y + $K @ y - 1 @ $N @ x @ (int)($E & 15) - 3)) @"+
		"(int2)($(x @ $E) % get_image_width(picture), $(y @ $E) % get_image_height(picture)))))", "#", suffix)
	write := with("write_image#(canvas, (int2)(x, $(id / width @ z * get_global_size(1) + y)), PIXEL($(v @ v >> 23 @ v & 127 @ READ)));", "#", suffix, "PIXEL", pixel, "READ", read)
	g.values = append(g.values, read+".$(x @ y @ w)")
	g.themes = append(g.themes, func(at place) {
		g.line(at, "v += "+read+";", "v = v * 3 + "+read+";"+write, write, "for (int j = -1; j <= 1; j++) v = 3 * v + "+with(read, "$N", "j")+";")
	})
	g.statementsAndEnd()
}
