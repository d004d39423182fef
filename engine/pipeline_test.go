package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const pipelineProject = `
-- orders.go --
package shop

func PlaceOrder(cart []string) error { return nil }
-- .ctx-lsp.yaml --
memory: {short_term: {max_tokens: 300}}
metering: {budget: {daily: 100k}}
`

func recordsOf(t *testing.T, e *Engine) (records []meter.Record) {
	t.Helper()
	m, err := e.Meter(t.Context())
	if err == nil {
		err = m.Records(t.Context(), meter.Filter{}, func(r *meter.Record) { records = append(records, *r) })
	}
	if err != nil {
		t.Fatal(err)
	}
	if status, err := m.Status(t.Context(), ""); err != nil || status.Budgets[0].Held != (meter.Spend{}) {
		t.Errorf("still held: %+v, %v", status.Budgets, err)
	}
	return records
}

func TestRunTakesATaskTheWholeWay(t *testing.T) {
	e, ctx := openProject(t, pipelineProject), t.Context()
	if _, err := e.Remember(ctx, RememberRequest{Text: "PlaceOrder must stay idempotent."}); err != nil {
		t.Fatal(err)
	}
	request := RunRequest{Feature: "bugfix", Session: "s1", Model: "gpt-4o", Task: "Why does PlaceOrder accept an empty cart? Always wrap errors with %w."}
	for i := range 40 {
		request.History = append(request.History,
			window.Message{Role: "user", Content: fmt.Sprintf("Look at step %d of the checkout next.", i)},
			window.Message{Role: "assistant", Content: fmt.Sprintf("Step %d of the checkout looks sound to me.", i)})
	}
	const framing = 9
	var sent Prompt
	var size int64
	result, err := e.Run(WithPerson(ctx, "Ada"), request, func(_ context.Context, prompt Prompt) (Reply, error) {
		sent, size = prompt, int64(tokenest.Exact(prompt.System))
		for _, message := range prompt.Messages {
			size += int64(tokenest.Exact(message.Content))
		}
		return Reply{Text: "We decided to use PostgreSQL for orders because it has transactions.", Usage: meter.Usage{Input: size + framing, Output: 12}}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	clitest.Contains(t, sent.Messages[len(sent.Messages)-1].Content, "func PlaceOrder(", "must stay idempotent", request.Task)
	if !sent.Messages[0].IsSummary() || result.Split["history"] > 300 || len(result.Messages) != len(sent.Messages)+1 {
		t.Errorf("the history was not compressed: %+v", result.Split)
	}

	records := recordsOf(t, e)
	record := records[0]
	if len(records) != 1 || record.Labels != (meter.Labels{Feature: "bugfix", Session: "s1", Model: "gpt-4o", Person: "Ada", Project: e.Root()}) {
		t.Errorf("records: %+v", records)
	}
	if sumOf(record.Split) != size+framing || result.Usage.Cost == nil || *result.Usage.Cost != record.Cost {
		t.Errorf("recorded %+v for %d tokens; reported %+v", record, size, result.Usage)
	}
	for _, part := range []meter.Part{meter.Memory, meter.Code, meter.UserInput, meter.History} {
		if want := result.Split[part.String()]; want == 0 || record.Split[part] != (meter.Figure{Tokens: want, Basis: meter.Measured}) {
			t.Errorf("%v: recorded %+v, want %d", part, record.Split[part], want)
		}
	}
	statuses := map[memory.Status]string{}
	for _, m := range result.Remembered {
		statuses[m.Status] += m.Text
	}
	clitest.Contains(t, statuses[memory.Active], "wrap errors")
	clitest.Contains(t, statuses[memory.Proposed], "PostgreSQL")
}

func TestRunRecordsEveryWayThatACallEnds(t *testing.T) {
	broken := errors.New("broken")
	for name, c := range map[string]struct {
		call            func(cancel func()) (Reply, error)
		failed, charged bool
	}{
		"no usage":    {func(func()) (Reply, error) { return Reply{Text: "Yes."}, nil }, false, true},
		"turned down": {func(func()) (Reply, error) { return Reply{}, broken }, true, false},
		"cut":         {func(func()) (Reply, error) { return Reply{Text: "Ye"}, broken }, true, true},
		"cancelled":   {func(cancel func()) (Reply, error) { cancel(); return Reply{}, context.Canceled }, true, true},
		"panic":       {func(func()) (Reply, error) { panic(broken) }, true, true},
		"nonsense":    {func(func()) (Reply, error) { return Reply{Text: "Yes.", Usage: meter.Usage{Input: -1}}, nil }, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			e := openProject(t, pipelineProject)
			ctx, cancel := context.WithCancel(t.Context())
			defer func() {
				cancel()
				_ = recover()
				records := recordsOf(t, e)
				if len(records) != 1 || records[0].Failed != c.failed || (records[0].Usage.Input > 0) != c.charged || (records[0].Basis == meter.Estimated) != c.charged {
					t.Errorf("records: %+v", records)
				}
			}()
			_, err := e.Run(ctx, RunRequest{Feature: "f", Task: "PlaceOrder"}, func(context.Context, Prompt) (Reply, error) { return c.call(cancel) })
			if (err != nil) != c.failed {
				t.Errorf("error: %v", err)
			}
		})
	}
}

func TestRunObeysBudgets(t *testing.T) {
	e, ctx := openProject(t, pipelineProject), t.Context()
	calls := 0
	run := func(feature string) error {
		_, err := e.Run(ctx, RunRequest{Feature: feature, Task: "PlaceOrder"}, func(context.Context, Prompt) (Reply, error) {
			calls++
			return Reply{Usage: meter.Usage{Input: 100_000}}, nil
		})
		return err
	}
	if _, invalid := errors.AsType[*InvalidRequest](run(" ")); !invalid {
		t.Error("a call with no tag was accepted")
	}
	first, second := run("f"), run("f")
	if _, over := errors.AsType[*meter.OverBudget](second); first != nil || !over || !strings.Contains(second.Error(), "budget raise") {
		t.Errorf("first %v, second %v", first, second)
	}
	if _, err := e.BudgetRaise(ctx, BudgetRaiseRequest{Once: true}); err != nil {
		t.Fatal(err)
	}
	if raised, after := run("f"), run("f"); raised != nil || after == nil || calls != 2 {
		t.Errorf("with a raise for one call: %v, then %v, after %d calls", raised, after, calls)
	}
}

func TestTheLastOfABudgetGoesToOneOpenEndedCall(t *testing.T) {
	e := openProject(t, "-- .ctx-lsp.yaml --\nmetering: {budget: {daily: 1000}}")
	call := ModelCall{Labels: meter.Labels{Feature: "f"}}
	hold, err := e.Reserve(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := e.Reserve(t.Context(), call); err == nil {
		t.Error("a second call was admitted beside the first")
	}
	if err := hold.Settle(t.Context(), meter.Record{}); err != nil {
		t.Error(err)
	}
}
