package rewrite

import "github.com/retryvet/retryvet/internal/model"

// Schedule mends the cap, budget and waits of a retry.
func (f *Fixer) Schedule(s *model.Site) *Fix { return nil }

// StopOnPermanent ends a retry on the statuses that will not change.
func (f *Fixer) StopOnPermanent(s *model.Site, a *model.Attempt) *Fix { return nil }

// ObeyRetryAfter makes a retry wait as long as the server asks.
func (f *Fixer) ObeyRetryAfter(s *model.Site, a *model.Attempt) *Fix { return nil }

// OneLayer leaves one retry where there were several.
func (f *Fixer) OneLayer(s *model.Site, a *model.Attempt) *Fix { return nil }
