package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/build/cache"
	"github.com/heddle-cl/heddle/internal/settings"
)

type cacheReport struct {
	Folder  string        `json:"folder"`
	Bound   byteSize      `json:"bound"`
	Bytes   byteSize      `json:"bytes"`
	Count   int           `json:"count"`
	Entries []cache.Entry `json:"entries,omitzero"`
}

func cacheCommand() *cobra.Command {
	cmd := cacheVerb("cache", "Show, bound or clear the cache of compiled programs", cobra.NoArgs, nil)
	cmd.Long = `Show where the cache of compiled programs is, and how full. HEDDLE_CACHE_SIZE sets the bound
that programs keep it under.`
	cmd.AddCommand(
		cacheVerb("list", "List the entries, the latest used first", cobra.NoArgs, nil),
		cacheVerb("trim SIZE", "Remove the entries used longest ago, down to a size such as 200M", cobra.ExactArgs(1), trim),
		cacheVerb("clear", "Remove every entry", cobra.NoArgs, func(c *cache.Cache, _ []string) error {
			c.Clear()
			return nil
		}),
	)
	return cmd
}

func trim(c *cache.Cache, args []string) error {
	size, ok := settings.ParseSize(args[0])
	if !ok {
		return fmt.Errorf("%q is not a size such as 200M or 1G", args[0])
	}
	c.Trim(size)
	return nil
}

// cacheVerb makes a command that applies change, which may be nil, and reports what is left.
func cacheVerb(use, short string, accepts cobra.PositionalArgs, change func(*cache.Cache, []string) error) *cobra.Command {
	return reporting(&cobra.Command{Use: use, Short: short, Args: accepts}, func(cmd *cobra.Command, args []string) (report, error) {
		c, err := cache.Open()
		if err != nil {
			return nil, err
		}
		defer c.Close()
		if change != nil {
			if err := change(c, args); err != nil {
				return nil, err
			}
		}
		entries := c.Entries()
		r := cacheReport{Bound: byteSize(settings.CacheSize.Get()), Count: len(entries)}
		for _, e := range entries {
			r.Bytes += byteSize(e.Bytes)
		}
		if cmd.Name() == "list" {
			r.Entries = append([]cache.Entry{}, entries...)
		}
		r.Folder, err = cache.Folder()
		return r, err
	})
}

func (r cacheReport) print(w io.Writer) {
	for _, e := range r.Entries {
		fmt.Fprintf(w, "%s\t%v\t%s\n", e.Used.Format(time.DateTime), byteSize(e.Bytes), e.Name)
	}
	fmt.Fprintf(w, "%s: %d entries, %v of %v\n", r.Folder, r.Count, r.Bytes, r.Bound)
}
