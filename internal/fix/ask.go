package fix

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/settings"
)

// Ask analyses some packages for their answers to the questions in env.
type Ask func(ctx context.Context, req driver.Request, env settings.Env) ([]rewrite.Answer, *driver.Result, error)

// Complete gives each fix in the result of req the edits that it needs in other packages, which are told of env.
// A fix that cannot have them all is dropped.
func (m *Modules) Complete(ctx context.Context, ask Ask, req driver.Request, env settings.Env, result *driver.Result) error {
	asked := driver.Request{Overlay: req.Overlay}
	for _, report := range result.Reports {
		for _, request := range report.Elsewhere {
			if dir := m.dirs[request.Package]; dir != "" && !slices.Contains(env.Requests, request) {
				env.Requests, asked.Patterns = append(env.Requests, request), append(asked.Patterns, dir)
			}
		}
	}
	replies := make(map[settings.Request]rewrite.Reply)
	if len(env.Requests) > 0 {
		answers, _, err := ask(ctx, asked, env)
		if err != nil {
			return err
		}
		for _, answer := range answers {
			for _, reply := range answer.Replies {
				replies[reply.Request] = reply
			}
		}
	}
	for i := range result.Reports {
		m.complete(&result.Reports[i], replies)
	}
	return nil
}

func (m *Modules) complete(report *driver.Report, replies map[settings.Request]rewrite.Reply) {
	for _, request := range report.Elsewhere {
		reply := replies[request]
		if len(reply.Edits) == 0 {
			fault := strings.TrimSuffix(report.Message, report.Detail.Message(""))
			report.Fixes, report.NeedsReview = nil, false
			report.Advice = detail.ByHand("", cmp.Or(reply.Refusal, request.Func+" is not in a file that may be edited"))
			report.Message = report.Detail.Message(fault)
			return
		}
		for _, e := range reply.Edits {
			edit := driver.Edit{File: filepath.Join(m.dirs[request.Package], e.File), Start: e.Start, End: e.End, New: e.New}
			if !slices.Contains(report.Fixes[0].Edits, edit) {
				report.Fixes[0].Edits = append(report.Fixes[0].Edits, edit)
			}
		}
	}
}
