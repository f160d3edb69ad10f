package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/cmd/heddle/doctor"
)

type doctorReport []doctor.Finding

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Explain why a platform or device is missing",
		Long: `Check each link between an OpenCL program and a device: the settings, the compiler, the cache,
the devices, and the system's loader. The exit status is 1 if there is a problem.`,
		Args: cobra.NoArgs,
	}
	return reporting(cmd, func(cmd *cobra.Command, _ []string) (report, error) {
		findings := doctorReport(doctor.Examine(cmd.Context()))
		for _, f := range findings {
			if f.Verdict == doctor.Problem {
				return findings, exitStatus(1)
			}
		}
		return findings, nil
	})
}

func (r doctorReport) print(w io.Writer) {
	for _, f := range r {
		fmt.Fprintf(w, "%s\t%s\t%s\n", f.Verdict, f.Subject, f.Detail)
		if f.Remedy != "" {
			fmt.Fprintf(w, "\t\t-> %s\n", f.Remedy)
		}
	}
}
