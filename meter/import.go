package meter

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

const featureEntries = "feature" // session -> its tag

// Batch is what a reader of logs has found. It is saved whole or not at all.
type Batch struct {
	// Records that name no feature take their session's tag, or else their task.
	Records []Record
	// Bookmarks say how far each log has been read, by list and then by key.
	// The reader names its own lists. A nil bookmark is deleted.
	Bookmarks map[string]map[string][]byte
}

// Import saves requests found in logs. Importing a request again changes
// nothing, and one that was also recorded directly counts once.
// It sends no alerts; see [Meter.Alert]. It may alter batch.Records.
func (m *Meter) Import(ctx context.Context, batch Batch) error {
	records := batch.Records
	sessions := map[string]bool{}
	for i := range records {
		r := &records[i]
		fill(&r.Feature, r.Task)
		if err := m.complete(r); err != nil {
			return err
		}
		sessions[r.Session] = true
	}
	return m.ledger.Update(ctx, func(tx Tx) error {
		if len(records) > 0 {
			tags, err := tx.Entries(featureEntries, slices.Collect(maps.Keys(sessions))...)
			if err != nil {
				return err
			}
			for i := range records {
				retag(&records[i], string(tags[records[i].Session]))
			}
			records = mergeRepeats(records)
			if err := adoptDirectIDs(tx, records); err != nil {
				return err
			}
		}
		for list, bookmarks := range batch.Bookmarks {
			if err := tx.SetEntries(bookmarkEntries(list), bookmarks); err != nil {
				return err
			}
		}
		return tx.Save(records, mergeImported)
	})
}

// Bookmarks returns those of a list that have the given keys, or all of them.
func (m *Meter) Bookmarks(ctx context.Context, list string, keys ...string) (bookmarks map[string][]byte, err error) {
	err = m.ledger.View(ctx, func(tx Tx) error {
		bookmarks, err = tx.Entries(bookmarkEntries(list), keys...)
		return err
	})
	return bookmarks, err
}

func bookmarkEntries(list string) string { return "bookmark " + list }

// TagSession charges a session's imported requests to a feature: all that
// follow, and the earlier ones that have no tag. Repeating it costs one read.
func (m *Meter) TagSession(ctx context.Context, session, feature string) error {
	if err := CheckFeature(feature); err != nil || session == "" {
		return err
	}
	var tags map[string][]byte
	err := m.ledger.View(ctx, func(tx Tx) (err error) {
		tags, err = tx.Entries(featureEntries, session)
		return err
	})
	if err != nil || string(tags[session]) == feature {
		return err
	}
	return m.ledger.Update(ctx, func(tx Tx) error {
		if err := tx.SetEntries(featureEntries, map[string][]byte{session: []byte(feature)}); err != nil {
			return err
		}
		begun := false
		if err := tx.SessionSums(session, func(*Record) { begun = true }); err != nil || !begun {
			return err
		}
		var earlier []Record
		err := tx.Scan(beginning(), end(), func(r *Record) {
			if r.Session == session && retag(r, feature) {
				earlier = append(earlier, *r)
			}
		})
		if err != nil {
			return err
		}
		return tx.Save(earlier, func(_, retagged Record) Record { return retagged })
	})
}

func isUntagged(r *Record) bool { return r.Source != Direct && r.Feature == r.Task }

func retag(r *Record, feature string) bool {
	if feature == "" || !isUntagged(r) {
		return false
	}
	r.Feature = feature
	return true
}

// mergeImported keeps the tag, project and person that a request was first charged to.
// A later reading of the same log would take them from the disk and settings of its own day.
func mergeImported(stored, incoming Record) Record {
	merged := merge(stored, incoming)
	if !isUntagged(&stored) && merged.Session == stored.Session {
		merged.Feature = stored.Feature
	}
	if stored.Source == incoming.Source && merged.Session == stored.Session {
		merged.Project, merged.Person = cmp.Or(stored.Project, merged.Project), cmp.Or(stored.Person, merged.Person)
	}
	return merged
}

// twinWindow is how long after it was sent a request may be stamped in a log.
const twinWindow = 20 * time.Minute

// adoptDirectIDs finds the logged requests that a proxy has recorded under
// another ID, as happens where a log leaves out the provider's. They are known
// by having exactly the same counts at about the same time.
func adoptDirectIDs(tx Tx, logged []Record) error {
	from, to := logged[0].Time, logged[0].Time
	for i := range logged {
		if t := logged[i].Time; t.Before(from) {
			from = t
		} else if t.After(to) {
			to = t
		}
	}
	type twin struct {
		id    RequestID
		time  time.Time
		agent string
	}
	direct := map[Usage][]twin{}
	err := tx.Scan(from.Add(-twinWindow), to.Add(time.Minute), func(r *Record) {
		if r.Source == Direct && r.Basis == Measured {
			direct[r.Usage] = append(direct[r.Usage], twin{r.ID, r.Time, r.Agent})
		}
	})
	if err != nil || len(direct) == 0 {
		return err
	}
	taken := make(map[RequestID]bool, len(logged))
	for i := range logged {
		taken[logged[i].ID] = true
	}
	for i := range logged {
		r := &logged[i]
		twins := direct[r.Usage]
		if slices.ContainsFunc(twins, func(t twin) bool { return t.id == r.ID }) {
			continue
		}
		for _, t := range twins {
			lag := r.Time.Sub(t.time)
			if !taken[t.id] && lag > -time.Minute && lag < twinWindow && (t.agent == "" || t.agent == r.Agent) {
				r.ID, taken[t.id] = t.id, true
				break
			}
		}
	}
	return nil
}
