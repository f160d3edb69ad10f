package ranks

import (
	"fmt"
	"slices"
	"testing"
)

func TestShares(t *testing.T) {
	for _, c := range []struct {
		name    string
		domains [][]int
		ranks   int
		want    string
	}{
		{"unbound", [][]int{{0, 1, 2, 3, 4, 5, 6, 7}}, 3, "[[0 1] [2 3 4] [5 6 7]]"},
		{"oversubscribed", [][]int{{4, 5}}, 4, "[[4] [4] [5] [5]]"},
		{"bound to sockets", [][]int{{0, 1, 2, 3}, {4, 5, 6, 7}}, 3, "[[0 1] [4 5 6 7] [2 3]]"},
		{"bound to cores", [][]int{{0, 4}, {1, 5}, {2, 6}, {3, 7}}, 2, "[[0 4] [1 5]]"},
	} {
		var shares [][]int
		for rank := range c.ranks {
			shares = append(shares, Place{rank, c.ranks}.within(len(c.domains)).share(c.domains[rank%len(c.domains)]))
		}
		if got := fmt.Sprint(shares); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestLocal(t *testing.T) {
	for _, c := range []struct {
		rank, count string
		want        Place
	}{{"2", "4", Place{2, 4}}, {"", "", Place{0, 1}}, {"4", "4", Place{0, 1}}, {"-1", "4", Place{0, 1}}, {"1", "x", Place{0, 1}}} {
		t.Setenv("MPI_LOCALRANKID", c.rank)
		t.Setenv("MPI_LOCALNRANKS", c.count)
		if got := Local(); got != c.want {
			t.Errorf("rank %q of %q: got %v", c.rank, c.count, got)
		}
	}
}

func TestGPUs(t *testing.T) {
	all := []string{"a", "b"}
	t.Setenv("OMPI_COMM_WORLD_LOCAL_RANK", "3")
	t.Setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "4")
	if got := GPUs(all); !slices.Equal(got, all) {
		t.Errorf("by default: %v", got)
	}
	t.Setenv("HEDDLE_RANK_GPU", "on")
	if got := GPUs(all); !slices.Equal(got, []string{"b"}) {
		t.Errorf("by rank: %v", got)
	}
}
