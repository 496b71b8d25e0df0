package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

// badReports are report files, given to one run, that held a commit. Other runs
// lack the files, and must not take that for good news.
type badReports struct {
	HeadSHA string   `json:"head_sha"`
	Names   []string `json:"names"`
}

// decide decides the pull request, with what is remembered of report files.
func (p *pass) decide(ctx context.Context) (err error) {
	head := p.Input.PR.HeadSHA
	var given []string
	for i, report := range p.Reports {
		// Should the head move, the files still describe the commit that was read first.
		if report.SHA == "" {
			p.Reports[i].SHA = head
		}
		if p.Reports[i].SHA == head {
			given = append(given, report.Name)
		}
	}
	if earlier := p.comments.memory().Reports; earlier.HeadSHA == head && len(given) == 0 {
		p.memory.Reports = earlier
		p.Snapshot.Unknown = append(slices.Clone(p.Snapshot.Unknown), inputs.Unknown{What: "reports", Why: fmt.Sprintf(
			"%s held this commit, and only the job that has the file can tell whether that still stands", strings.Join(earlier.Names, ", "))})
		p.Input = inputs.Build(p.Snapshot, p.Engine.InputOptions())
	}
	if p.Decision, err = p.Engine.Decide(ctx, p.Input); err != nil || len(given) == 0 {
		return err
	}
	bare := *p.Snapshot // with what was looked up, which the Pull's lacks
	bare.Reports = p.Pull.Snapshot.Reports
	without, err := p.Engine.Decide(ctx, inputs.Build(&bare, p.Engine.InputOptions()))
	if slices.ContainsFunc(p.Decision.Findings, func(f engine.Finding) bool {
		return f.Blocks() && !slices.ContainsFunc(without.Findings, func(other engine.Finding) bool { return other.Rule == f.Rule && other.Message == f.Message })
	}) {
		p.memory.Reports = badReports{HeadSHA: head, Names: given[:min(len(given), 5)]}
	}
	return err
}
