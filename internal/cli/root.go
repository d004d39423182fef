// Package cli is the command line. It translates arguments into engine requests
// and results into text, and holds no logic of its own.
package cli

import (
	"github.com/spf13/cobra"
)

// family is a group of commands in the help.
type family struct {
	title    string
	commands []*cobra.Command
}

func families() []family {
	return []family{
		// The code map.
		{"Code", []*cobra.Command{
			contextCommand(),
			askCommand(),
			mapCommand(),
			findCommand(),
			showCommand(),
			impactCommand(),
			graphCommand(),
			indexCommand(),
		}},

		// Memory.
		{"Memory", []*cobra.Command{rememberCommand(), recallCommand(), memoryCommand(), compressCommand()}},

		// The meter.
		{"Meter", []*cobra.Command{usageCommand(), budgetCommand(), statuslineCommand(), tokensCommand()}},

		// Servers and set-up.
		{"Servers", []*cobra.Command{lspCommand(), mcpCommand(), hookCommand(), serveCommand()}},
		{"Set-up", []*cobra.Command{setupCommand(), doctorCommand(), migrateCommand(), pathsCommand(), versionCommand()}},
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ctx-lsp",
		Short: "Memory, a code map and a token meter for coding assistants",
		Long: `ctx-lsp gives coding assistants the code and the decisions that a task needs,
and shows what they cost. It works offline, from any folder of a project.

Exit status: 0 done, 1 failed, 2 wrong usage, 3 over budget.`,
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringP(dirFlag, "C", ".", "work on the project around `DIR`")
	_ = root.MarkPersistentFlagDirname(dirFlag)
	root.SetFlagErrorFunc(explainFlag)
	root.SetUsageFunc(plainUsage(root.UsageFunc()))

	cobra.EnableCommandSorting = false
	for _, f := range families() {
		root.AddGroup(&cobra.Group{ID: f.title, Title: f.title + ":"})
		for _, cmd := range f.commands {
			cmd.GroupID = f.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID("Set-up")
	root.SetCompletionCommandGroupID("Set-up")
	root.InitDefaultCompletionCmd()
	return root
}
