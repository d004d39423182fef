package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// ObserveChangesRequest is empty: the event is that files were saved.
type ObserveChangesRequest struct{}

// ObserveChanges keeps one summary of what the uncommitted work does to public
// interfaces and module dependencies. Call it after a save or an agent's turn.
// It compares with HEAD, so what a checkout, pull or rebase brings is no change.
func (e *Engine) ObserveChanges(ctx context.Context, _ ObserveChangesRequest) (*ObserveResult, error) {
	if e.project.GitDir == "" || e.gitIsAtWork() {
		return observed(), nil
	}
	commit, err := e.baseCommit(ctx, "")
	if err != nil {
		return nil, err
	}
	if commit == "" {
		return observed(), nil // Before the first commit everything is new.
	}
	return withSnapshot(ctx, e, func(snap *analysis.Snapshot) (*ObserveResult, error) {
		diff, err := e.diff(ctx, snap, commit)
		if err != nil {
			return nil, err
		}
		midEdit := slices.ContainsFunc(diff.Changes, func(change analysis.Change) bool {
			file, _ := snap.File(change.Symbol.Path)
			return file.Unsaved || file.Broken
		})
		// HEAD moves only after a checkout has written its files.
		if now, err := e.baseCommit(ctx, ""); err != nil || now != commit || midEdit || e.gitIsAtWork() {
			return observed(), err
		}
		summary, about := summarizeStructure(diff)
		// With the branch in its name, going back to where the work began does not look like undoing it.
		branch, _ := textfile.Read(filepath.Join(e.project.GitDir, "HEAD"), 1<<20)
		work := strings.Join([]string{commit, branch, e.Root()}, " ")
		record := withMemory[*memory.Written]
		if summary == "" {
			record = readMemory[*memory.Written]
		}
		written, err := record(ctx, e, func(bank *memory.Bank) (*memory.Written, error) {
			return bank.RecordChange(seeingCode(ctx, snap), work, summary, about)
		})
		if err != nil || written == nil {
			return observed(), err
		}
		return observed(*written), nil
	})
}

// gitIsAtWork reports whether the work tree holds other people's changes, on their way to a commit.
func (e *Engine) gitIsAtWork() bool {
	markers := []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply", "index.lock"}
	return slices.ContainsFunc(markers, func(name string) bool {
		_, err := os.Lstat(filepath.Join(e.project.GitDir, name))
		return err == nil
	})
}

// summarizeStructure returns no summary if nothing structural has changed.
func summarizeStructure(diff *analysis.Diff) (summary string, about []memory.Symbol) {
	const most = 8
	var phrases, modules []string
	for _, change := range diff.Changes {
		phrase := describeChange(change, diff.Changes)
		if phrase == "" {
			continue
		}
		phrases = append(phrases, phrase)
		if !slices.Contains(modules, change.Symbol.Module()) {
			modules = append(modules, change.Symbol.Module())
		}
		if change.Status != analysis.Deleted {
			about = append(about, memorySymbol(change.Symbol))
		}
	}
	var sentences, links []string
	if len(phrases) > 0 {
		sentences = append(sentences, fmt.Sprintf("The public interface of %s changed: %s.",
			listed(firstOf(modules, 3), len(modules)), listed(firstOf(phrases, most), len(phrases))))
	}
	added, removed := diff.Dependencies()
	for _, link := range added {
		links = append(links, link.From+" now depends on "+link.To)
	}
	for _, link := range removed {
		links = append(links, link.From+" no longer depends on "+link.To)
	}
	if len(links) > 0 {
		sentences = append(sentences, "Modules: "+listed(firstOf(links, most), len(links))+".")
	}
	if len(sentences) == 0 {
		return "", nil
	}
	return strings.Join(append(sentences, describeReach(diff.Impact(0))), " "), about
}

// describeChange returns nothing for a change that other modules cannot see.
func describeChange(change analysis.Change, all []analysis.Change) string {
	now, former := change.Symbol, change.Former
	if !now.Public && !former.Public || now.Test || now.Generated || now.Kind == lang.File || now.Kind == lang.Section {
		return ""
	}
	// The members of a type that comes, goes or is renamed need no mention of their own.
	if change.Status != analysis.Modified && slices.ContainsFunc(all, func(other analysis.Change) bool {
		return other.Status == change.Status && other.Symbol.Path == now.Path && strings.HasPrefix(now.Qualified, other.Symbol.Qualified+".")
	}) {
		return ""
	}
	switch {
	case change.Status == analysis.Added:
		return "added " + now.Qualified
	case change.Status == analysis.Deleted:
		return "removed " + now.Qualified
	case change.Status == analysis.Renamed:
		return "renamed " + former.Qualified + " to " + now.Qualified
	case change.Status == analysis.Moved && now.Module() != former.Module():
		return "moved " + now.Qualified + " from " + former.Module()
	case change.Status == analysis.Modified && now.DeclHash != former.DeclHash && !change.InBody:
		return "changed the declaration of " + now.Qualified
	}
	return ""
}

func describeReach(impact *analysis.Impact) string {
	return fmt.Sprintf("Beyond what was edited, the work reaches %s.", impact.Reach())
}
