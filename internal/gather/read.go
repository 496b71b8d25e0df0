package gather

import (
	"context"
	"slices"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

// Reader returns a pull request as GitHub has it.
type Reader func(context.Context, pull.Ref) (*github.Pull, error)

// ReadWhole reads several pull requests at once. Its Reader hands those out, and
// reads by itself any that the bulk read lacks, or the only one.
func (s *Session) ReadWhole(ctx context.Context, repo pull.Repo, numbers []int) Reader {
	return s.readAhead(ctx, repo, numbers, s.Client.GatherAll, s.Client.Gather)
}

// ReadOutlines is ReadWhole for outlines.
func (s *Session) ReadOutlines(ctx context.Context, repo pull.Repo, numbers []int) Reader {
	return s.readAhead(ctx, repo, numbers, s.Client.OutlineAll, s.Client.Outline)
}

type bulkReader func(context.Context, pull.Repo, []int) (map[int]*github.Pull, error)

func (s *Session) readAhead(ctx context.Context, repo pull.Repo, numbers []int, all bulkReader, one Reader) Reader {
	if len(numbers) < 2 {
		return one
	}
	pulls, err := all(ctx, repo, numbers)
	if err != nil {
		s.Log.Warn(err)
	}
	return func(ctx context.Context, ref pull.Ref) (*github.Pull, error) {
		if read := pulls[ref.Number]; read != nil {
			return read, nil
		}
		return one(ctx, ref)
	}
}

// FindPulls returns the pull requests that an event is about. It asks GitHub
// where the payload may not tell: it names no pull request from a fork.
func (s *Session) FindPulls(ctx context.Context, repo pull.Repo, event actions.Event) ([]int, error) {
	numbers := slices.Clone(event.Numbers)
	if !event.ByCommit {
		return numbers, nil
	}
	heads, err := s.Client.FindBySHA(ctx, repo, event.SHA)
	if err == nil && len(heads)+len(numbers) == 0 && event.Branch != "" {
		heads, err = s.Client.FindByBranch(ctx, repo, event.Owner, event.Branch)
	}
	for _, head := range heads {
		numbers = append(numbers, head.Number)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), err
}
