package archive

import (
	"strings"
	"testing"
)

func sample(t testing.TB) []byte {
	file, err := Build([]Module{
		{Bitcode: []byte("common"), Symbols: []string{
			"_Z3sinf", "_Z3dotDv4_fS_", "_Z5frexpfPU3AS4i", "_Z5isnanf", "_Z12__lane_isnanf", "_Z5clampfff", "plain",
			"_Z15convert_int_rtzf", "_Z15convert_int_satl", "_Z17convert_float_rtei", "_Z10atomic_incPU3AS3i", "_Z10atomic_incPU3AS4i",
			"_Z4swapPU3AS4i5orderS1_",
		}},
		{Overlay: "gpu", Bitcode: []byte("overlay"), Symbols: []string{"_Z3sinf"}},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestResolve(t *testing.T) {
	a, err := Parse(sample(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		symbol, want string
		lanes        int
	}{
		{"plain", "plain", 0},
		{"_Z3sinf", "_Z3sinf", 0},
		{"_Z3sinDv16_f", "_Z3sinf", 16},
		{"_Z3dotDv4_fS_", "_Z3dotDv4_fS_", 0},
		{"_Z5clampDv3_fff", "_Z5clampfff", 3},
		{"_Z5frexpDv2_fPU3AS1Dv2_i", "_Z5frexpfPU3AS4i", 2},
		{"_Z5isnanDv4_f", "_Z12__lane_isnanf", 4},
		{"_Z12convert_int4Dv4_f", "_Z15convert_int_rtzf", 4},
		{"_Z19convert_int_sat_rtpl", "_Z15convert_int_satl", 0},
		{"_Z13convert_floati", "_Z17convert_float_rtei", 0},
		{"_Z10atomic_incPU3AS3Vi", "_Z10atomic_incPU3AS3i", 0},
		{"_Z10atomic_incPU3AS1VU7_Atomici", "_Z10atomic_incPU3AS4i", 0},
		{"_Z4swapPi5orderS1_", "_Z4swapPU3AS4i5orderS1_", 0},
		{"_Z3sind", "", 0},
		{"_Z5clampDv3_fDv2_ff", "", 0},
		{"_Z3dotDv4_fS0_", "", 0},
		{"_Z99sinf", "", 0},
		{"_Z3sin" + strings.Repeat("P", 1<<20) + "f", "", 0},
		{"", "", 0},
	} {
		d, found := a.Resolve(c.symbol, "")
		if found != (c.want != "") || found && (d.Symbol != c.want || d.Lanes != c.lanes || string(d.Bitcode) != "common") {
			t.Errorf("%.40s resolves to %q on %d lanes, want %q on %d", c.symbol, d.Symbol, d.Lanes, c.want, c.lanes)
		}
	}
	for symbol, want := range map[string]string{"_Z3sinDv2_f": "overlay", "plain": "common"} {
		if d, _ := a.Resolve(symbol, "gpu"); string(d.Bitcode) != want {
			t.Errorf("under the overlay, %s comes from %q, want %q", symbol, d.Bitcode, want)
		}
	}
}

func TestBuildRefusesTwoDefinitionsOfAnOverload(t *testing.T) {
	if _, err := Build([]Module{{Symbols: []string{"_Z1fPi"}}, {Symbols: []string{"_Z1fPKi"}}}, nil); err == nil {
		t.Error("no error")
	}
}

func TestParseRefusesAShortFile(t *testing.T) {
	file := sample(t)
	for size := range file {
		if _, err := Parse(file[:size]); err == nil {
			t.Fatalf("%d of %d bytes pass", size, len(file))
		}
	}
}
