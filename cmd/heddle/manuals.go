package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/heddle-cl/heddle/internal/release"
)

// manualsCommand writes the manual pages that packages install.
func manualsCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manuals FOLDER",
		Short:  "Write the manual pages",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			header := &doc.GenManHeader{Section: "1", Source: "Heddle " + release.Version, Manual: "Heddle"}
			for _, topic := range cmd.Root().Commands() {
				if topic.IsAdditionalHelpTopicCommand() {
					topic.Run = topic.HelpFunc() // Cobra writes pages only for commands that can run.
				}
			}
			return doc.GenManTree(cmd.Root(), header, args[0])
		},
	}
}
