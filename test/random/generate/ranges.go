package generate

import (
	"fmt"

	"github.com/heddle-cl/heddle/test/random/oracle"
)

// Short kernels over large ranges. Their specialised variants give a GPU's thread several work-items,
// and collect atomic updates in tables on both devices.

// beginRange sets up a launch over width by height work-items, or the wide range on a device that needs it.
func (g *generator) beginRange(usual, wide [2]uint64) {
	size := usual
	if g.device.Wide {
		size = wide
	}
	g.Repeats, g.nesting = g.oneIn(2) || g.device.Wide, 1
	g.launch.Global, g.launch.Local = size[:], []uint64{pick[uint64](g, 32, 64, 128), 1}
	if size[1] == 1 {
		g.launch.Global, g.launch.Local = size[:1], g.launch.Local[:1]
	}
	g.parameter("global const uint *in", g.memory(oracle.Memory{Name: "in", Data: g.noise(4*g.items() + 64), ReadOnly: true}))
	g.parameter("int w", value(int32(size[0])))
	g.parameter("int h", value(int32(size[1])))
	g.line(top, "const int x = get_global_id(0), y = get_global_id(1), id = y * w + x;")
}

func (g *generator) stencil() {
	g.beginRange(pick(g, [2]uint64{64, 32}, [2]uint64{67, 30}, [2]uint64{130, 13}), pick(g, [2]uint64{700, 780}, [2]uint64{641, 430}, [2]uint64{1024, 532}))
	width, height := int(g.launch.Global[0]), int(g.launch.Global[1])
	tap := g.text("in[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)]", "((global const uchar *)in)[min(max(y + j, 0), h - 1) * w + max(x + i, 0)]",
		"in[(y + j + h) % h * w + x]", "(y + j >= 0 && y + j < h ? in[(y + j) * w + x] : $K)",
		"(x + i + j >= 0 && x + i + j < w && y + j >= 0 && y + j < h ? in[(y + j) * w + x + i + j] : $K)", "((uint)(x + j) < w ? in[id + j] : 0)")
	store := g.oneOf("out[id] = sum;", "out[id] += sum;", "((global uchar *)out)[id] = sum;", "out[x * h + y] = sum;")
	if g.oneIn(4) {
		g.parameter("read_only image2d_t picture", g.image("picture", width-3, height-2, false, true))
		g.parameter("write_only image2d_t canvas", g.image("canvas", width, height, false, false))
		g.parameter("sampler_t given", g.sampler())
		tap, store = "read_imageui(picture, given, (int2)(x + i, y + j)).x", "write_imageui(canvas, (int2)(x, y), (uint4)(sum & 255));"
	} else {
		g.parameter("global uint *out", g.memory(oracle.Memory{Name: "out", Data: g.noise(4 * g.items())}))
	}
	g.line(top, "$(@ @ if (x < 1 || y >= h - $K) return; @ if (y % 3 == 1) return;) uint sum = 0;")
	// A work-item that started again after a store would show in what it adds up.
	repeats := g.oneIn(3)
	if repeats {
		g.line(top, "for (int round = 0; round < $(h % 4 @ 1 + h % 3 @ 1 + x % 2); round++) {")
	}
	g.line(top, "for (int j = -2; j <= 2; j++) { const int i = 0;", "for (int j = -1; j <= 1; j++) for (int i = -1; i <= $(0 @ 1); i++) {")
	g.line(top, with("sum = $(3 * sum + TAP @ max(sum, (uint)TAP) @ sum + (j + 3) * TAP); }", "TAP", tap))
	if repeats {
		g.line(top, g.oneOf("", "", store, "if (w & 1) "+store)+" }")
	}
	g.line(top, "$(@ @ if (sum & 16) return; @ if (sum & 1) sum = ~sum;) "+store)
}

// stream has no loop, and does little between its loads and its stores.
func (g *generator) stream() {
	g.beginRange(pick(g, [2]uint64{4096, 1}, [2]uint64{5003, 1}, [2]uint64{301, 11}), pick(g, [2]uint64{2200003, 1}, [2]uint64{1100032, 1}, [2]uint64{4001, 280}))
	g.parameter("global uint *out", g.memory(oracle.Memory{Name: "out", Data: g.noise(4 * g.items())}))
	n := g.parameter("uint n", value(uint32(g.items()-g.IntN(300))))
	g.variations = append(g.variations, func(l *oracle.Launch) { l.Args[n] = value(1 + g.Uint32N(2000)) })
	g.line(top, "$(@ if (id >= n) return; @ if (in[id] % 5 == 0) return;) uint sum = $(in[id] @ in[id + $K] @ in[id / 2] @ out[id] @ in[w * h - 1 - id]);")
	for range g.IntN(3) {
		g.line(top, "sum = sum * $K + in[id];", "sum ^= in[sum % n];", "if (sum & $K) sum += out[id]; else out[id] = x;", "sum += get_global_size(0) + y;", "sum /= n;")
	}
	g.line(top, "$(@ if (sum & 2) @ if (id < n)) $(out[id] = sum; @ out[id] += sum; @ ((global uchar *)out)[4 * id + 1] = sum;)")
}

// histogram updates a buffer with atomics whose results it ignores. A later launch has a larger or a smaller one.
func (g *generator) histogram() {
	g.beginRange(pick(g, [2]uint64{20011, 1}, [2]uint64{256, 60}), pick(g, [2]uint64{600011, 1}, [2]uint64{1999, 301}))
	table := func() (bins, n oracle.Arg) {
		count := pick[uint32](g, 2, 37, 256, 4096, 9000, 70000)
		return g.memory(oracle.Memory{Name: fmt.Sprint("bins", len(g.Memories)), Data: g.noise(4 * int(count))}), value(count)
	}
	bins, n := table()
	first := g.parameter("global uint *bins", bins)
	g.parameter("uint n", n)
	g.variations = append(g.variations, func(l *oracle.Launch) { l.Args[first], l.Args[first+1] = table() })

	// The order matters unless each word gets one kind of update.
	updates := []string{
		"$(atomic_inc(AT) @ atomic_dec(AT) @ atomic_add(AT, key) @ atomic_sub(AT, $K));", "atomic_xor(AT, key);", "atomic_or(AT, 1u << (key >> 27 & key >> 20));",
		"atomic_and(AT, ~(key & 0x101));", "atomic_min(AT, key);", "atomic_max(AT, key);", "atomic_min((global int *)AT, key >> 1);",
		"atomic_max((global int *)AT, key | 1u << 31);", "atomic_fetch_add_explicit((global atomic_uint *)AT, key & 3, memory_order_relaxed);", "atomic_xchg(AT, 5);",
	}
	update := g.oneOf(updates...)
	if g.oneIn(3) {
		g.wideHistogram()
		return
	}
	g.line(top, "uint key = $(in[id] @ id * 2654435761u @ in[id / 64]);")
	g.line(top, "$(@ @ if (key & 64) @ for (uint j = 0; j < key >> 30; j++)) "+with(update, "AT", "(bins + $(key @ key / 7 @ x @ y) % (n - 1))"))
	g.line(top, "", with(update, "AT", "bins"), with(g.oneOf(updates...), "AT", "(bins + n - 1)"), "if (id == 9) bins[n - 1] = key;",
		"if (id == 9) atomic_add(bins + n - 1, bins[n - 1]);")
}

// wideHistogram takes the bins in pairs, as words of 64 bits. The last bin may get updates of 32.
func (g *generator) wideHistogram() {
	g.line(top, "ulong key = in[id] * 0x9e3779b97f4a7c15; global ulong *wide = (global ulong *)bins + in[$(id @ id / 64)] % ((n - 1) / 2 + (n == 2));")
	g.line(top, "$(@ if (key & 64) @ for (uint j = 0; j < key >> 62; j++)) "+g.oneOf(
		"atom_add(wide, key);", "atom_sub(wide, key >> 31);", "atom_xor(wide, key);", "atom_and(wide, ~(key & 0x100000001));",
		"atom_min(wide, key);", "atom_max((global long *)wide, (long)key);", "atom_min((global long *)wide, (long)(key >> 1));",
	))
	g.line(top, "", "", "if (n > 2) atomic_inc(bins + n - 1);")
}
