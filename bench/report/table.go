package report

import (
	"fmt"
	"math"
	"strings"
)

// Table presents a report's rows with one statistic.
type Table struct {
	*Report
	Statistic Statistic
}

func (t Table) header() []string {
	cells := []string{"workload"}
	for _, runtime := range t.Runtimes {
		cells = append(cells, runtime.Name)
	}
	for _, against := range t.rivals() {
		cells = append(cells, "× "+against.name)
	}
	return append(cells, "")
}

func (t Table) cells(row Row) []string {
	cells := []string{row.Name}
	for _, runtime := range t.Runtimes {
		switch result := row.Results[runtime.Name]; {
		case result.Error != "":
			cells = append(cells, "FAILED")
		case result.Samples == 0:
			cells = append(cells, "ok")
		default:
			cells = append(cells, row.Unit.format(t.Statistic.of(result)))
		}
	}
	for _, against := range t.rivals() {
		cell := ""
		if ratio, ok := t.speedup(row, against, t.Statistic); ok && row.Unit != Cores {
			cell = fmt.Sprintf("%.2f", ratio)
		}
		cells = append(cells, cell)
	}
	return append(cells, t.remark(row))
}

// remark gives the subject's bandwidth, and its share of the speed of the C loop or the ceiling.
func (t Table) remark(row Row) string {
	var remarks []string
	if own := t.Statistic.of(row.Results[t.Runtimes[0].Name]); own > 0 && row.Traffic > 0 {
		remarks = append(remarks, threeDigits(float64(row.Traffic)/own/1e9)+" GB/s")
	}
	if ratio, ok := t.speedup(row, rival{members: []string{Native}}, t.Statistic); ok {
		remarks = append(remarks, fmt.Sprintf("%.0f%% of a C loop", 100*ratio))
	}
	if ratio, ok := t.speedup(row, rival{members: []string{Ceiling}}, t.Statistic); ok {
		remarks = append(remarks, fmt.Sprintf("%.0f%% of the ceiling", 100*ratio))
	}
	return strings.Join(remarks, ", ")
}

func (u Unit) format(value float64) string {
	switch {
	case u == Bytes:
		return threeDigits(value/1e6) + " MB"
	case u == FlopTime:
		return threeDigits(1e-9/value) + " GF"
	case u == Cores:
		return fmt.Sprintf("%.2f%%", 100*value)
	case value < 1e-3:
		return threeDigits(value*1e6) + " µs"
	}
	return threeDigits(value*1e3) + " ms"
}

func threeDigits(value float64) string {
	return fmt.Sprintf("%.*f", min(max(2-int(math.Floor(math.Log10(value))), 0), 2), value)
}

func (t Table) preamble() []string {
	var lines []string
	for _, runtime := range t.Runtimes {
		lines = append(lines, fmt.Sprintf("%s: %s, driver %s", runtime.Name, runtime.Device, runtime.Version))
	}
	method := fmt.Sprintf("%d host cores", t.Cores)
	if t.CPUTime {
		method = "CPU time on one core"
	}
	return append(lines, fmt.Sprintf("%s. Each figure is a %s; a ratio above 1 means that %s is better.",
		method, t.Statistic, t.Runtimes[0].Name))
}

func (t Table) summaries() []string {
	var lines []string
	for _, s := range t.Summaries {
		lines = append(lines, fmt.Sprintf("against %s, by %s: geometric mean %.2f× over %d kernels; worst %s, %.2f×",
			s.Against, s.Statistic, s.GeometricMean, s.Kernels, s.Worst, s.WorstSpeedup))
	}
	return lines
}

// TextHeader, TextRow and TextFooter let a table appear while it is measured.
func (t Table) TextHeader() string {
	return strings.Join(t.preamble(), "\n") + "\n\n" + t.align(t.header())
}

// TextRow returns one line of the text table.
func (t Table) TextRow(row Row) string { return t.align(t.cells(row)) }

// TextFooter returns the summaries.
func (t Table) TextFooter() string { return "\n" + strings.Join(append(t.summaries(), ""), "\n") }

func (t Table) align(cells []string) string {
	header, last := t.header(), len(cells)-1
	var line strings.Builder
	fmt.Fprintf(&line, "%-26s", cells[0])
	for i := 1; i < last; i++ {
		fmt.Fprintf(&line, " %*s", max(len(header[i]), 9), cells[i])
	}
	return strings.TrimRight(line.String()+"  "+cells[last], " ") + "\n"
}

// Markdown returns the whole table.
func (t Table) Markdown() string {
	var text strings.Builder
	list := func(lines []string) {
		for _, line := range lines {
			text.WriteString("- " + line + "\n")
		}
	}
	row := func(cells []string) { text.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	list(t.preamble())
	text.WriteString("\n")
	row(t.header())
	text.WriteString("| --- |" + strings.Repeat(" ---: |", len(t.header())-2) + " --- |\n")
	for _, r := range t.Rows {
		row(t.cells(r))
	}
	text.WriteString("\n")
	list(t.summaries())
	return text.String()
}
