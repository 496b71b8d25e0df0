package coverage

import (
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/audit"
)

// Row accounts for one commit.
type Row struct {
	Repository string `json:"repository"`
	Commit     string `json:"commit"`
	Class      Class  `json:"class"`
	Branch     string `json:"branch"`
	// Change is the last commit of the merge or the push that brought this one in.
	Change string `json:"change"`
	// Title and Author are the pull request's, or else the commit's.
	Title  string `json:"title"`
	Author string `json:"author"`
	// MergedAt and MergedBy are those of the push, for a direct commit.
	MergedAt time.Time `json:"merged_at"`
	MergedBy string    `json:"merged_by,omitzero"`

	// Number to Approvers are the pull request's.
	Number    int      `json:"number,omitzero"`
	URL       string   `json:"url,omitzero"`
	Base      string   `json:"base,omitzero"`
	HeadSHA   string   `json:"head_sha,omitzero"`
	Approvers []string `json:"approvers,omitempty"`

	Grounds
}

// Grounds are what the decision that stood at the merge says.
type Grounds struct {
	Record string `json:"record,omitzero"`
	Policy string `json:"policy,omitzero"`
	// Rules are those that held or closed the pull request.
	Rules   []string `json:"rules,omitempty"`
	Waivers []Waiver `json:"waivers,omitempty"`
}

// Waiver is a rule that was waived.
type Waiver struct {
	Rule   string `json:"rule"`
	By     string `json:"by"`
	Reason string `json:"reason"`
}

func groundsOf(s audit.Step) Grounds {
	g := Grounds{Record: s.ID, Policy: s.Decision.Policy}
	for _, f := range s.Decision.Findings {
		if f.Blocks() && !slices.Contains(g.Rules, f.Rule) {
			g.Rules = append(g.Rules, f.Rule)
		}
		if f.Waiver == nil {
			continue
		}
		if waiver := (Waiver{f.Rule, f.Waiver.By, f.Waiver.Reason}); !slices.Contains(g.Waivers, waiver) {
			g.Waivers = append(g.Waivers, waiver)
		}
	}
	return g
}

// Change is the commits that one merge or one push brought in, under the row of the last.
type Change struct {
	Row
	Commits int `json:"commits"`
}

// Changes groups rows, and keeps their order.
func Changes(rows []Row) []Change {
	type key struct {
		repository, change string
		number             int
	}
	changes, index := []Change{}, map[key]int{}
	for _, row := range rows {
		k := key{row.Repository, row.Change, row.Number}
		if _, seen := index[k]; !seen {
			index[k], changes = len(changes), append(changes, Change{})
		}
		change := &changes[index[k]]
		change.Row, change.Commits = row, change.Commits+1
	}
	return changes
}

// Rewrite is a sign that a branch's history is not as it once was.
type Rewrite struct {
	Repository string    `json:"repository"`
	Time       time.Time `json:"time"`
	What       string    `json:"what"`
}
