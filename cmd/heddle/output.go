package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

// A report is a verb's result: JSON for scripts, or text whose tabs become columns.
type report interface{ print(w io.Writer) }

// reporting gives a command the flag --json, and has it print what run returns.
func reporting(cmd *cobra.Command, run func(cmd *cobra.Command, args []string) (report, error)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := run(cmd, args)
		if r == nil {
			return err
		}
		if failure := show(cmd.OutOrStdout(), r, *asJSON); failure != nil {
			return failure
		}
		return err
	}
	return cmd
}

func show(w io.Writer, r report, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	r.print(columns)
	return columns.Flush()
}

// byteSize is a number in JSON, and has a unit in text.
type byteSize int64

func (s byteSize) String() string {
	value, unit := float64(s), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value >= 1024 {
			value, unit = value/1024, larger
		}
	}
	return fmt.Sprintf("%.4g %s", value, unit)
}
