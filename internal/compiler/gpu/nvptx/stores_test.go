package nvptx

import "testing"

func TestTruncateBeforeStores(t *testing.T) {
	for before, want := range map[string]string{
		"\tst.global.b8 \t[%rd2+1], %r10;": "\t{ .reg .u8 %low0; cvt.u8.u32 %low0, %r10; st.global.b8 \t[%rd2+1], %low0; }",
		"\tst.volatile.shared.v2.b32 \t[%r2], {%rd1, 7};": "\t{ .reg .u32 %low0; cvt.u32.u64 %low0, %rd1; " +
			"st.volatile.shared.v2.b32 \t[%r2], {%low0, 7}; }",
		"\tst.v2.b8 \t[%rd2], {%rs1, %rs2};": "\t{ .reg .u8 %low0; cvt.u8.u16 %low0, %rs1; .reg .u8 %low1; cvt.u8.u16 %low1, %rs2; " +
			"st.v2.b8 \t[%rd2], {%low0, %low1}; }",
		"\tst.global.b32 \t[%rd2], %r1;": "\tst.global.b32 \t[%rd2], %r1;",
		"\tst.global.b8 \t[%rd2], 0;":    "\tst.global.b8 \t[%rd2], 0;",
	} {
		if got := string(truncateBeforeStores([]byte(before + "\n"))); got != want+"\n" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
