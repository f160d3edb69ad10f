package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/cmd/heddle/doctor"
	"github.com/heddle-cl/heddle/cmd/heddle/hipcc"
)

func envCommand() *cobra.Command {
	var compilers bool
	cmd := &cobra.Command{
		Use:   "env",
		Short: "Print the shell commands that make OpenCL programs use this installation",
		Long: `Print the shell commands that make OpenCL and SYCL programs see this installation of Heddle, and no
other driver. They need no root, and last until the shell ends.`,
		Example: `  eval "$(heddle env)"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			variables, err := loaderVariables()
			if compilers {
				variables = append(variables, hipcc.Environment()...)
			}
			for _, variable := range variables {
				name, value, _ := strings.Cut(variable, "=")
				fmt.Fprintf(cmd.OutOrStdout(), "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&compilers, "compilers", false, "also put the compilers for HIP and CUDA on PATH, and point CMake to them")
	return cmd
}

// driverPath returns where this installation has its driver.
func driverPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(self, "../../lib/libheddle.so")
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("this heddle has no driver beside it: %w", err)
	}
	return path, nil
}

// loaderVariables selects the driver: the first variable in ocl-icd, the second in Khronos' loader.
// The third lifts the list by which DPC++ hides every OpenCL driver but Intel's, unless the user has a list.
func loaderVariables() ([]string, error) {
	path, err := driverPath()
	if err != nil {
		return nil, err
	}
	return []string{"OCL_ICD_VENDORS=" + path, "OCL_ICD_FILENAMES=" + path, doctor.AllowList + "=" + os.Getenv(doctor.AllowList)}, nil
}
