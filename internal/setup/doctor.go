package setup

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/health"
	"github.com/ctx-lsp/ctx-lsp/internal/hook"
)

// recentFailure is how long a hook's failure is worth reporting.
const recentFailure = 24 * time.Hour

// Diagnose says how the agent is connected, or nothing if it is not installed.
// It runs nothing that the settings name, since a repository's can name anything.
func (a Agent) Diagnose(o Options, cacheDir string) (checks []health.Check) {
	report := func(verdict health.Verdict, finding, remedy string) {
		checks = append(checks, health.Check{Part: a.Name, Health: verdict, Finding: finding, Remedy: remedy})
	}
	found, setup := a.Inspect(o), "run `ctx-lsp setup "+a.Name+"`"
	for _, problem := range found.Problems {
		report(health.Broken, problem, "mend the file")
	}
	if len(found.Programs) == 0 {
		if a.IsInstalled() && len(checks) == 0 {
			report(health.Doubtful, a.Title+" is installed, but not connected", setup)
		}
		return checks
	}
	for _, program := range found.Programs {
		if path, err := exec.LookPath(program); err != nil {
			report(health.Broken, fmt.Sprintf("its settings start %q, which cannot be found or run", program), setup+", or put ctx-lsp on PATH")
		} else if !isSameFile(path, o.Program) {
			report(health.Doubtful, fmt.Sprintf("its settings start %q, which is not this program", path), setup+" with the one you want")
		}
	}
	if found.Server {
		report(health.OK, "the MCP server is set up", "")
	} else {
		report(health.Doubtful, "the MCP server is not set up", setup)
	}
	if dialect, ok := hook.Find(a.Name); ok {
		report(a.diagnoseHooks(dialect, found, cacheDir, setup))
	}
	return checks
}

func (a Agent) diagnoseHooks(dialect hook.Agent, found Found, cacheDir, setup string) (verdict health.Verdict, finding, remedy string) {
	var missing []string
	for _, trigger := range dialect.Triggers {
		if !slices.Contains(found.Events, trigger.Event) {
			missing = append(missing, trigger.Event)
		}
	}
	const layout = "Mon 2 Jan 15:04"
	switch trace := dialect.Trace(cacheDir); {
	case found.HooksOff:
		return health.Broken, "its settings turn all hooks off", "remove disableAllHooks or hooksConfig.enabled"
	case len(missing) > 0:
		return health.Doubtful, "it has no hook at " + strings.Join(missing, ", "), setup
	case len(found.Events) > len(dialect.Triggers):
		return health.Doubtful, "its hooks are set up more than once", "keep the user's or the project's: " + setup + " with --remove"
	case trace.Ran.IsZero():
		return health.Doubtful, "its hooks are set up, but have never run", strings.TrimSpace("start a new session. " + a.Next)
	case time.Since(trace.Failed) < recentFailure:
		failure, _, _ := strings.Cut(trace.Failure, "\n")
		return health.Doubtful, fmt.Sprintf("a hook failed on %s: %s", trace.Failed.Format(layout), failure), "the agent went on without it"
	default:
		return health.OK, "its hooks last ran on " + trace.Ran.Format(layout), ""
	}
}
