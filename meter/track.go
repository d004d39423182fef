package meter

import (
	"context"
	"errors"
)

// Track meters one request for a feature: it reserves, runs call, and records
// the outcome, also when call fails, is cancelled or panics. A refused request
// is not run. Without a budget, request needs only its Model.
//
// call sends the request to record.Model and sets record.Usage from the reply,
// with anything else that it knows. If it sets no usage, a request that
// succeeded or was cancelled is charged its estimated input.
func (m *Meter) Track(ctx context.Context, feature, session string, request Request,
	call func(ctx context.Context, record *Record) error,
) (err error) {
	request.Feature, request.Session = feature, session
	hold, err := m.Reserve(ctx, request)
	if err != nil {
		return err
	}
	record, returned := &hold.Record, false
	defer func() {
		record.Failed = record.Failed || !returned || err != nil
		cancelled := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
		if record.Usage == (Usage{}) && request.Input > 0 && (cancelled || !record.Failed) {
			record.Usage, record.Basis = Usage{Input: request.Input}, Estimated
		}
		if settleErr := hold.Settle(ctx, record.Usage); settleErr != nil {
			err = errors.Join(err, settleErr)
		}
	}()
	err = call(ctx, record)
	returned = true
	return err
}
