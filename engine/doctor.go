package engine

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/health"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Diagnose is for `ctx-lsp doctor`. It uses each part of the engine once, and says how that went.
func (e *Engine) Diagnose(ctx context.Context) (checks []health.Check) {
	for _, part := range []struct {
		name  string
		check func(context.Context) (health.Check, error)
	}{
		{"project", e.checkProject}, {"storage", e.checkStorage}, {"map", e.checkMap},
		{"memory", e.checkMemory}, {"meter", e.checkMeter}, {"editor", e.checkBuffers},
	} {
		check, err := part.check(ctx)
		switch check.Part, check.Health = part.name, health.OK; {
		case err != nil:
			check.Health, check.Finding = health.Broken, err.Error()
		case check.Remedy != "":
			check.Health = health.Doubtful
		}
		checks = append(checks, check)
	}
	return checks
}

func (e *Engine) checkProject(context.Context) (health.Check, error) {
	check := health.Check{Finding: e.Root() + ", with default settings"}
	if len(e.config.Files) > 0 {
		check.Finding = e.Root() + ", with settings from " + strings.Join(e.config.Files, " and ")
	}
	if e.project.GitDir == "" {
		check.Remedy = "it is no git repository, so hooks use its map only after `ctx-lsp index`"
	}
	return check, nil
}

func (e *Engine) checkStorage(context.Context) (health.Check, error) {
	for _, dir := range []string{e.dirs.Data, e.dirs.Cache} {
		err := os.MkdirAll(dir, 0o700)
		var probe *os.File
		if err == nil {
			probe, err = os.CreateTemp(dir, ".probe-*")
		}
		if err != nil {
			return health.Check{Remedy: "make it writable; XDG_DATA_HOME and XDG_CACHE_HOME move these folders"}, fmt.Errorf("cannot write in %s: %w", dir, err)
		}
		_ = probe.Close()
		_ = os.Remove(probe.Name())
	}
	return health.Check{Finding: fmt.Sprintf("data in %s, caches in %s", e.dirs.Data, e.dirs.Cache)}, nil
}

func (e *Engine) checkMap(ctx context.Context) (health.Check, error) {
	if _, err := e.Map(); err != nil {
		return health.Check{Finding: "there is none here", Remedy: err.Error()}, nil
	}
	index, err := e.Index(ctx, IndexRequest{})
	if err != nil {
		return health.Check{}, err
	}
	check := health.Check{Finding: plural.Of(index.Symbols, "symbol") + " in " + plural.Of(index.Files, "file")}
	if index.Symbols == 0 {
		check.Remedy = "no Go, Python, TypeScript, JavaScript or Java was found; `ctx-lsp index` says what was skipped"
	}
	return check, nil
}

func (e *Engine) checkMemory(ctx context.Context) (health.Check, error) {
	list, err := e.MemoryList(ctx, MemoryListRequest{})
	if err != nil {
		return health.Check{}, err
	}
	check := health.Check{Finding: fmt.Sprintf("%d active, %d proposed", len(list.Memories), list.Proposed)}
	if list.Proposed > 0 {
		check.Remedy = "`ctx-lsp memory list --review` shows what waits for you"
	}
	return check, nil
}

func (e *Engine) checkMeter(ctx context.Context) (health.Check, error) {
	status, err := e.BudgetStatus(ctx, BudgetRequest{})
	switch {
	case err != nil:
		return health.Check{}, err
	case len(status.Problems) > 0:
		return health.Check{Finding: status.Text, Remedy: "usage is missing: " + status.Problems[0]}, nil
	case status.Level == meter.LevelOver:
		return health.Check{Finding: status.Text, Remedy: "agents are stopped until `ctx-lsp budget raise`"}, nil
	}
	return health.Check{Finding: status.Text}, nil
}

func (e *Engine) checkBuffers(context.Context) (health.Check, error) {
	if !e.config.Agents.ShareUnsaved {
		return health.Check{Finding: "agents.share_unsaved is off"}, nil
	}
	return health.Check{Finding: plural.Of(len(e.unsavedBuffers()), "unsaved buffer") + " shared with agents"}, nil
}
