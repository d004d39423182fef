package cli

import (
	"context"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/usageview"
)

func usageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show what agents have used and what it cost, over all projects",
		Long: `Reads what is new in the logs of Claude Code, Codex, Gemini CLI and OpenCode,
and reports. With no options it shows today against the usual day.`,
		Example: `  ctx-lsp usage
  ctx-lsp usage --by project,model --since 7d
  ctx-lsp usage --by person,feature --since 2026-06 --until 2026-06 --csv
  ctx-lsp usage --html > usage.html`,
		Args:        cobra.NoArgs,
		Annotations: map[string]string{showsAlerts: ""},
	}
	var request engine.UsageRequest
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&request.By, "by", nil, "group by `a,b`: day, week, month, project, person, session, feature, task, agent, model, downgraded_from, outcome")
	flags.StringVar(&request.Since, "since", "", "from this `DAY`: 2026-06-01, 2026-06, today, yesterday, 24h, 7d, 2w")
	flags.StringVar(&request.Until, "until", "", "up to and including this `DAY`")
	flags.StringVar(&request.TZ, "tz", "", "cut days in this `ZONE`, not the local one")
	flags.StringVar(&request.Project, "project", "", "only this `PROJECT`; . is the current one")
	flags.StringVar(&request.Person, "person", "", "only this `PERSON`")
	flags.StringVar(&request.Session, "session", "", "only the session with this `ID`")
	flags.StringVar(&request.Feature, "feature", "", "only this `TAG`")
	flags.StringVar(&request.Task, "task", "", "only this `KIND` of task")
	flags.StringVar(&request.Agent, "agent", "", "only this `AGENT`")
	flags.StringVar(&request.Model, "model", "", "only this `MODEL`")
	flags.BoolVar(&request.Overview, "overview", false, "show the overview, as with no options, for this choice of requests")
	asCSV := flags.Bool("csv", false, "print CSV")
	asHTML := flags.Bool("html", false, "print one self-contained web page")

	call := func(ctx context.Context, in *invocation) (*engine.UsageResult, error) {
		isBare := reflect.DeepEqual(request, engine.UsageRequest{TZ: request.TZ})
		request.Overview = request.Overview || *asHTML || (isBare && !*asCSV)
		if isBare && flags.Changed("json") {
			request.By = []string{"day"} // Rows with no period given cover everything.
		}
		if *asHTML && request.Since == "" && request.Until == "" {
			request.Since = "30d"
		}
		result, err := in.Usage(ctx, request)
		if err != nil {
			return nil, err
		}
		if *asCSV || flags.Changed("json") {
			for _, note := range usageview.Caveats(result) {
				in.warn(note)
			}
		}
		return result, nil
	}
	withResult(cmd, call, func(p *printer, r *engine.UsageResult) {
		switch {
		case *asCSV:
			_ = r.WriteCSV(p) // The printer reports a failure to write.
		case *asHTML:
			p.Verbatim(usageview.Page(r))
		case r.Overview != nil:
			renderGlance(p, r)
		default:
			renderReport(p, r)
		}
	})
	cmd.MarkFlagsMutuallyExclusive("json", "csv", "html")
	return cmd
}
