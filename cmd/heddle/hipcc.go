package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/cmd/heddle/hipcc"
)

// compilerNames gives the verb that the tool acts as when the SDK's links start it. CMake refuses a
// HIP compiler that is called hipcc.
var compilerNames = map[string]string{"hipcc": "hipcc", "heddle-clang++": "hipcc", "nvcc": "nvcc"}

// verbAndArguments takes a whole command line.
func verbAndArguments(command []string) []string {
	if verb, isCompiler := compilerNames[filepath.Base(command[0])]; isCompiler {
		return append([]string{verb}, command[1:]...)
	}
	return command[1:]
}

func compilerCommand(verb, language, extension string) *cobra.Command {
	return &cobra.Command{
		Use:                verb + " [flags] FILE...",
		Short:              "Compile and link " + language + " programs",
		Long:               hipcc.Usage,
		Example:            "  heddle " + verb + " -O2 saxpy" + extension + " -o saxpy\n  make CC=\"heddle " + verb + "\"",
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			err := hipcc.Run(verb == "nvcc", args)
			if errors.Is(err, hipcc.ErrReported) {
				return exitStatus(1)
			}
			return err
		},
	}
}
