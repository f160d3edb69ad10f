package nvptx

import "testing"

func TestOnlyPlainGlobalLoadsPrefetch(t *testing.T) {
	const others = "\tld.volatile.global.b32 \t%r1, [%rd1];\n\tld.relaxed.gpu.global.b32 \t%r1, [%rd1];\n\tld.shared.b32 \t%r1, [%r2];\n"
	got := addPrefetchSizes([]byte("\tld.global.nc.v4.b32 \t{%r1};\n\tld.global.b8 \t%rs1;\n" + others))
	if want := "\tld.global.nc.L2::256B.v4.b32 \t{%r1};\n\tld.global.L2::256B.b8 \t%rs1;\n" + others; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
