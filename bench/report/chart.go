package report

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart's geometry, in pixels.
const (
	chartWidth = 760
	plotLeft   = 150
	plotRight  = chartWidth - 50
	plotTop    = 64
	barStep    = 15
)

const chartStyle = `text{font:11px sans-serif;fill:#222}.title{font-size:14px;font-weight:bold}` +
	`line{stroke:#ddd}.par{stroke:#222}.win{fill:#2a6fb0}.loss{fill:#d1722b}`

type bar struct {
	name    string
	speedup float64
}

// Chart returns an SVG with a bar for each kernel: the subject's speed over the
// faster peer's, on a logarithmic scale. It is empty if there is nothing to compare.
func (t Table) Chart() string {
	rivals := t.rivals()
	if len(rivals) == 0 {
		return ""
	}
	against := rivals[len(rivals)-1]
	bars := t.bars(against)
	if len(bars) == 0 {
		return ""
	}
	low := min(math.Floor(math.Log2(bars[len(bars)-1].speedup)), -1)
	high := max(math.Ceil(math.Log2(bars[0].speedup)), 1)
	x := func(speedup float64) float64 {
		return plotLeft + (math.Log2(speedup)-low)/(high-low)*(plotRight-plotLeft)
	}
	bottom := plotTop + barStep*len(bars)

	var svg strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d">`, chartWidth, bottom+12)
	line(`<style>%s</style><rect width="100%%" height="100%%" fill="#fff"/>`, chartStyle)
	line(`<text class="title" x="12" y="20">Speed of %s over %s</text>`,
		html.EscapeString(t.Runtimes[0].Name), html.EscapeString(against.description()))
	line(`<text x="12" y="37">Geometric mean %.2f× over %d kernels, on %s</text>`,
		t.summary(against, t.Statistic).GeometricMean, len(bars), html.EscapeString(t.Runtimes[0].Device))
	for power := low; power <= high; power++ {
		tick := math.Exp2(power)
		line(`<line x1="%.1[1]f" x2="%.1[1]f" y1="%d" y2="%d"/>`, x(tick), plotTop, bottom)
		line(`<text x="%.1f" y="%d" text-anchor="middle">%g×</text>`, x(tick), plotTop-6, tick)
	}
	for i, b := range bars {
		top, class := plotTop+barStep*i, "win"
		if b.speedup < 1 {
			class = "loss"
		}
		left, right := x(min(b.speedup, 1)), x(max(b.speedup, 1))
		line(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-8, top+11, html.EscapeString(b.name))
		line(`<rect class="%s" x="%.1f" y="%d" width="%.1f" height="%d"/>`, class, left, top+2, right-left, barStep-4)
		line(`<text x="%.1f" y="%d">%.2f</text>`, right+4, top+11, b.speedup)
	}
	line(`<line class="par" x1="%.1[1]f" x2="%.1[1]f" y1="%d" y2="%d"/></svg>`, x(1), plotTop, bottom)
	return svg.String()
}

// bars returns the kernels, the best first.
func (t Table) bars(against rival) []bar {
	var bars []bar
	for _, row := range t.Rows {
		if ratio, ok := t.speedup(row, against, t.Statistic); ok && row.Kernel {
			bars = append(bars, bar{row.Name, ratio})
		}
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.speedup, a.speedup) })
	return bars
}

func (r rival) description() string {
	if len(r.members) == 1 {
		return r.name
	}
	return "the faster of " + strings.Join(r.members, " and ")
}
