package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/usageview"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const limitHelp = `A limit is tokens (500000, 500k, 2M) or money ('$20' in quotes, or 20usd).
Tokens leave out cache reads.`

// showsAlerts annotates the commands whose standard error a person reads. Any other would use up the terminal's one alert unseen.
const showsAlerts = "shows-alerts"

func withTerminalAlerts(cmd *cobra.Command) engine.Option {
	if _, ok := cmd.Annotations[showsAlerts]; !ok {
		return func(*engine.Engine) {}
	}
	return engine.WithAlerts(meter.Terminal(cmd.ErrOrStderr()))
}

func budgetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "budget", Short: "Show, set or raise the limits on spending", Annotations: map[string]string{showsAlerts: ""}}
	var request engine.BudgetRequest
	cmd.Flags().StringVar(&request.Session, "session", "", "also show the session with this `ID`")
	cmd.AddCommand(budgetSetCommand(), budgetRaiseCommand(), budgetCheckCommand())
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.BudgetResult, error) {
		return in.BudgetStatus(ctx, request)
	}, renderBudget)
}

func budgetSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set daily|session|feature:NAME LIMIT|off",
		Short: "Write a limit into your settings",
		Long:  "Writes a limit into your settings. A feature's limit is by the day.\nEarlier raises of the limit end.\n\n" + limitHelp,
		Example: `  ctx-lsp budget set daily 20usd
  ctx-lsp budget set feature:code_review 200k
  ctx-lsp budget set session off`,
		Args: cobra.ExactArgs(2),
	}
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.BudgetChange, error) {
		if err := checkAmount(in.args[1]); err != nil {
			return nil, err
		}
		return in.BudgetSet(ctx, engine.BudgetSetRequest{Scope: in.args[0], Limit: in.args[1]})
	}, renderBudgetChange)
}

// checkAmount catches what is left of $20 or $2.50 once a shell has expanded the start.
func checkAmount(amount string) error {
	tokens, err := strconv.Atoi(amount)
	if amount == "0" {
		return engine.Invalidf("0 would refuse everything; write off for none, or, if the shell took the $ of $20, write it in quotes or as 20usd")
	}
	hasLeadingZero := err == nil && amount[0] == '0'
	if amount == "" || amount[0] == '.' || hasLeadingZero || (err == nil && 0 < tokens && tokens < 100) {
		return engine.Invalidf("%q looks like money whose $ the shell took; write it as '$20' in quotes, or as 20usd", amount)
	}
	return nil
}

func budgetRaiseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "raise [daily|session|session:ID|feature:NAME] [AMOUNT|off]",
		Short: "Lift a limit for a while, or for one request",
		Long: `Adds an amount to a limit for the rest of the day, or lifts it for an hour if no
amount is given. The settings stay as they are. "off" takes the raises back.

` + limitHelp,
		Example: `  ctx-lsp budget raise daily 10usd
  ctx-lsp budget raise feature:code_review --for 30m
  ctx-lsp budget raise daily --once
  ctx-lsp budget raise daily off`,
		Args: cobra.MaximumNArgs(2),
	}
	var request engine.BudgetRaiseRequest
	cmd.Flags().StringVar(&request.For, "for", "", "for this `LONG`: 30m, 2h, 3d")
	cmd.Flags().BoolVar(&request.Once, "once", false, "let one request pass")
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.BudgetChange, error) {
		args := in.args
		if len(args) > 0 {
			if _, err := meter.ParseLimit(args[0]); err != nil && args[0] != "off" && args[0] != "0" || len(args) == 2 {
				request.Scope, args = args[0], args[1:]
			}
		}
		if len(args) > 0 {
			if err := checkAmount(args[0]); err != nil {
				return nil, err
			}
			request.By = args[0]
		}
		return in.BudgetRaise(ctx, request)
	}, renderBudgetChange)
}

func budgetCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "check",
		Short:       "Exit with status 3 if a budget is used up",
		Example:     "  ctx-lsp budget check --feature code_review && ./nightly-review",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{showsAlerts: ""},
	}
	var request engine.BudgetCheckRequest
	cmd.Flags().StringVar(&request.Feature, "feature", "", "also check this `TAG`'s budget")
	cmd.Flags().StringVar(&request.Session, "session", "", "also check the session with this `ID`")
	cmd.Flags().StringVar(&request.Model, "model", "", "the `MODEL` to be used, in case it is free")
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.BudgetResult, error) {
		return in.BudgetCheck(ctx, request)
	}, func(*printer, *engine.BudgetResult) {})
}

func renderBudgetChange(p *printer, r *engine.BudgetChange) {
	p.Printf("%s\n", r.Change)
	renderStandings(p, r.Budgets)
}

func renderBudget(p *printer, r *engine.BudgetResult) {
	spent := func(label string, s meter.Spend) {
		p.Styled(bold, "%s", label)
		p.Printf("  %s tokens", meter.FormatTokens(s.Tokens))
		if s.UnpricedTokens < s.Tokens || s.Money > 0 {
			p.Printf(", %v API-equivalent", s)
		}
		p.Printf("\n")
	}
	spent("Today", r.Today)
	if r.Session != (meter.Spend{}) {
		spent("Session", r.Session)
	}
	renderStandings(p, r.Budgets)
	if r.PerSession != (meter.Limit{}) {
		p.Printf("  Each session may use %v.\n", r.PerSession)
	} else if len(r.Budgets) == 0 {
		printWrapped(p, dim, 0, "No limit is set. Set one with, say, `ctx-lsp budget set daily 20usd`.")
	}
	if r.DowngradeTo != "" {
		p.Printf("  Over a limit, requests go to %s.\n", r.DowngradeTo)
	}
	for _, problem := range r.Problems {
		printWrapped(p, yellow, 0, "Not read: "+problem)
	}
}

func renderStandings(p *printer, standings []meter.Standing) {
	if len(standings) == 0 {
		return
	}
	styles := map[meter.Level]style{meter.LevelOK: green, meter.LevelWarning: yellow, meter.LevelOver: red}
	table := barTable{indent: 2, names: 1}
	for _, s := range standings {
		cells := []string{string(s.Scope), s.String(), fmt.Sprintf("%d%%", s.Percent())}
		table.rows = append(table.rows, barRow{cells: cells, share: s.Used, style: styles[s.Level], isGauge: true})
	}
	table.print(p)
	for _, s := range standings {
		if note := usageview.StandingNote(s); note != "" {
			p.Printf("  ")
			printWrapped(p, dim, 2, termtext.Line(string(s.Scope))+": "+note)
		}
	}
}
