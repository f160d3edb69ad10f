package settings

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md")

func TestPageIsCurrent(t *testing.T) {
	const page = "../../docs/settings.md"
	if *update {
		if err := os.WriteFile(page, []byte(Markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != Markdown() {
		t.Error("docs/settings.md is stale: run `go test ./internal/settings -update`")
	}
}

func expect[T comparable](t *testing.T, s *Setting[T], raw string, want T, valid bool) {
	t.Helper()
	t.Setenv(s.Name, raw)
	got, err := s.Lookup()
	if got != want || (err == nil) != valid {
		t.Errorf("%s=%q: got %v, %v; want %v, valid %v", s.Name, raw, got, err, want, valid)
	}
}

func TestValues(t *testing.T) {
	expect(t, Cache, "", true, true)
	expect(t, Cache, "OFF", false, true)
	expect(t, Cache, "maybe", true, false)
	expect(t, CacheDir, "/a b", "/a b", true)
	expect(t, CPUWidth, "AVX2", "avx2", true)
	expect(t, CPUWidth, "mmx", "auto", false)
	expect(t, CPUThreads, "3", 3, true)
	expect(t, CPUThreads, "-1", 0, false)
	for raw, want := range map[string]int64{"0": 0, "12B": 12, "64k": 64 << 10, "5MB": 5 << 20, "2GiB": 2 << 30} {
		expect(t, CacheSize, raw, want, true)
	}
	for _, raw := range []string{"G", "-1", "1.5G", "1GG", "1iB", "9999999999T"} {
		expect(t, CacheSize, raw, 1<<30, false)
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	t.Setenv(CPUThreads.Name, "many")
	const want = `HEDDLE_CPU_THREADS="many" is not valid: expected 0 to 4096`
	if err := Check(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
