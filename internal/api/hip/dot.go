package hip

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

// hipGraphDebugDotPrint shows every node's parameters if there is any flag.
func hipGraphDebugDotPrint(_ *call, graph *graph, path cString, flags uint32) error {
	if path == 0 {
		return isNull("path")
	}
	var text bytes.Buffer
	text.WriteString("digraph dot {\n")
	graph.writeDot(&text, flags != 0)
	text.WriteString("}\n")
	if err := os.WriteFile(path.text(), text.Bytes(), 0o666); err != nil {
		return fail(hipErrorOperatingSystem, "%v", err)
	}
	return nil
}

func (g *graph) writeDot(text *bytes.Buffer, verbose bool) {
	name := func(n *node) string { return handleName(uintptr(n.name())) }
	fmt.Fprintf(text, "subgraph cluster_%s {\nlabel=%[1]q;\n", handleName(uintptr(g.name())))
	for _, n := range g.nodes {
		fmt.Fprintf(text, "%s [shape=box, label=%q];\n", name(n), n.label(verbose))
		for _, d := range n.dependencies {
			fmt.Fprintf(text, "%s -> %s;\n", name(d), name(n))
		}
	}
	text.WriteString("}\n")
	for _, n := range g.nodes {
		if child, ok := n.op.(childGraph); ok {
			child.writeDot(text, verbose)
		}
	}
}

func (n *node) label(verbose bool) string {
	kind, _ := nameOf(typeOf(n.op), dialectHIP)
	title, details := strings.ToUpper(wordStart.ReplaceAllString(strings.TrimPrefix(kind, "hipGraphNodeType"), "${1}_$2")), ""
	switch op := n.op.(type) {
	case *kernelLaunch:
		title, details = title+"\n"+op.description.Title(), fmt.Sprintf("<<<%v, %v, %d>>>", op.grid, op.block, op.sharedBytes)
	case *transfer:
		details = fmt.Sprintf("%v bytes from %#x to %#x", op.extent, op.from.address, op.to.address)
	case *fill:
		details = fmt.Sprintf("%v bytes at %#x to %#x", op.extent, op.to.address, uint32(op.value))
	case hostCall:
		details = fmt.Sprintf("%#x(%#x)", op.fn, op.userData)
	case childGraph:
		title += "\n" + handleName(uintptr(op.name()))
	case eventRecord:
		details = handleName(uintptr(op.handle))
	case eventWait:
		details = handleName(uintptr(op.handle))
	case graphAlloc:
		details = fmt.Sprintf("%d bytes at %#x", op.size, op.address)
	case graphFree:
		details = fmt.Sprintf("%#x", op.address)
	}
	if verbose && details != "" {
		return title + "\n" + details
	}
	return title
}
