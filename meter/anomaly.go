package meter

import "fmt"

// Anomaly is something unusual on an overview's last day, with its likely cause.
type Anomaly struct {
	// Cause is loop, swollen_context, cold_cache, memory_bloat, failures or spike.
	Cause string `json:"cause"`
	// Session is empty for the day as a whole.
	Session string `json:"session,omitempty"`
	Text    string `json:"text"`
	Advice  string `json:"advice"`
}

// The thresholds are rules of thumb, set high enough that ordinary agent work stays quiet.
const (
	minRequests      = 10 // fewer say nothing about a session
	loopRetries      = 8
	loopShare        = 0.2
	swollenPrompt    = 150_000
	largePrompt      = 60_000 // swollen if also twice the usual
	cacheablePrompt  = 10_000
	coldCacheShare   = 0.5
	bloatedMemory    = 4000
	bloatedShare     = 0.2
	failedShare      = 0.2
	spikeFactor      = 2
	spikeNeedsDays   = 3
	spikeNeedsTokens = 100_000
)

func findAnomalies(o *Overview, usual *Totals, retries map[string]int64) []Anomaly {
	found := []Anomaly{}
	if o.UsualDays >= spikeNeedsDays && o.DayTotal.Usage.Budgeted() >= spikeNeedsTokens {
		if a, ok := spike(o, usual); ok {
			found = append(found, a)
		}
	}
	for i := range o.Sessions {
		session, totals := o.Sessions[i].Group[0], &o.Sessions[i].Totals
		if totals.Requests < minRequests {
			continue
		}
		for _, a := range diagnose(totals, usual, retries[session]) {
			a.Session = session
			found = append(found, a)
		}
	}
	return found
}

// spike names the factor that grew most: cost is requests times their size times the price of a token.
func spike(o *Overview, usual *Totals) (Anomaly, bool) {
	day := &o.DayTotal
	factor := ratio(day.Cost, o.UsualDay.Money)
	if day.Cost == 0 || o.UsualDay.Money == 0 {
		factor = ratio(day.Usage.Budgeted(), o.UsualDay.Tokens)
	}
	more := ratio(day.Requests*int64(o.UsualDays), usual.Requests)
	larger := ratio(day.MeanPrompt(), usual.MeanPrompt())
	dearer := 0.0
	if usual.Cost > 0 && usual.Usage.Prompt() > 0 {
		dearer = ratio(int64(day.Cost), day.Usage.Prompt()) / ratio(int64(usual.Cost), usual.Usage.Prompt())
	}
	cause := fmt.Sprintf("%.1fx as many requests", more)
	switch max(more, larger, dearer) {
	case more:
	case larger:
		cause = fmt.Sprintf("prompts %.1fx as large", larger)
	default:
		cause = fmt.Sprintf("tokens %.1fx as dear, from a costlier model or a colder cache", dearer)
	}
	text := fmt.Sprintf("%.1fx the usual day, with %s", factor, cause)
	return Anomaly{Cause: "spike", Text: text, Advice: "Start with the top sessions."}, factor >= spikeFactor
}

func diagnose(t, usual *Totals, retries int64) []Anomaly {
	var found []Anomaly
	note := func(cause, advice, format string, args ...any) {
		found = append(found, Anomaly{Cause: cause, Text: fmt.Sprintf(format, args...), Advice: advice})
	}
	prompt := t.MeanPrompt()
	if retries >= loopRetries && ratio(retries, t.Requests) >= loopShare {
		note("loop", "Stop the agent and give it a new lead.",
			"looping: %d of %d requests repeat a tool call that had already failed", retries, t.Requests)
	}
	if prompt >= swollenPrompt || (prompt >= largePrompt && usual.counted > 0 && prompt >= 2*usual.MeanPrompt()) {
		detail := ""
		if part, known := t.largestPart(); known {
			detail = fmt.Sprintf(", %.0f%% of it %v", 100*t.Share(part), part)
		}
		note("swollen_context", "Compact it, or start a new session.",
			"swollen context: %s tokens a request%s", FormatTokens(prompt), detail)
	}
	if cached := ratio(t.Usage.CacheRead, t.Usage.Prompt()); prompt >= cacheablePrompt && cached < coldCacheShare && (t.Cost > 0 || t.Unpriced > 0) {
		note("cold_cache", "Long pauses, a change of model or a changing start of the prompt all empty the cache.",
			"cold cache: only %.0f%% of the input was read from the cache", 100*cached)
	}
	if memory := t.Split[Memory].Tokens / max(t.counted, 1); memory >= bloatedMemory && t.Share(Memory) >= bloatedShare {
		note("memory_bloat", "Trim instruction files and standing notes.",
			"memory bloat: %s tokens of every request, %.0f%% of the input", FormatTokens(memory), 100*t.Share(Memory))
	}
	if ratio(t.Failed, t.Requests) >= failedShare {
		note("failures", "Look for API errors and interrupted turns.",
			"failures: %d errors or interruptions, against %d requests", t.Failed, t.Requests)
	}
	return found
}
