package prose

import (
	"slices"
	"strings"
)

// Statement is a sentence in which the writer says that the change waits, or
// that it no longer does.
type Statement struct {
	// Text is the sentence without its markup.
	Text string
	// Refs are the issues and pull requests that it is about, as owner/repo#N.
	Refs []string
	// Over is true if it says that the wait has ended.
	Over bool
}

// stance is what a clause says about waiting.
type stance int

const (
	noWait      stance = iota
	waits              // the change waits
	impliesWait        // something stands in its way
	localWait          // it waits for CI, a review or a date
	deniedWait         // a wait is negated, past, or somebody else's
	goesAhead          // the change can go on all the same
	waitEnded          // an earlier wait is over
)

// Waits reads English prose for statements that the change waits. It prefers
// missing one to inventing one: a clause counts only if it asserts a wait, now,
// of this change, and nothing later in the text takes that back. A bare #N
// belongs to home.
func Waits(markdown, home string) (found []Statement) {
	// Most texts have neither a link nor a plain word for waiting, and need not pay for the grammar.
	lower := strings.ToLower(markdown)
	if !slices.ContainsFunc([]string{"#", "github.com/", "block", "wait", "hold", "until", "pending"}, func(s string) bool { return strings.Contains(lower, s) }) {
		return nil
	}
	r := reader{sentences: sentences(markdown, home)}
	var whole strings.Builder
	for _, s := range r.sentences {
		stances := make([]stance, len(s.clauses))
		for j, c := range s.clauses {
			whole.WriteString(c.words)
			if !s.hypothetical {
				stances[j] = c.stance()
			}
		}
		r.stances = append(r.stances, stances)
	}
	// Only a text that says nothing to the contrary can imply a wait.
	all := slices.Concat(r.stances...)
	implied := len(all) > 0 && slices.Max(all) == impliesWait && temporary.Match(whole.String()) && !approving.Match(whole.String())
	for i, s := range r.sentences {
		for j, c := range s.clauses {
			switch stance := r.stances[i][j]; {
			case stance == waits && !slices.Contains(r.stances[i], localWait), stance == waits && len(c.refs) > 0:
				// Prow's /hold by itself gives no reason.
				if refs := r.awaitedRefs(i, j); len(refs) > 0 || c.words != " /hold " {
					found = append(found, Statement{Text: s.text, Refs: refs})
				}
			case stance == impliesWait && implied:
				if refs := r.awaitedRefs(i, j); len(refs) > 0 {
					found = append(found, Statement{Text: s.text, Refs: refs})
				}
			case stance == goesAhead:
				found = takeBack(found, c.refs)
			case stance == waitEnded:
				found = append(takeBack(found, c.refs), Statement{Text: s.text, Refs: c.refs, Over: true})
			}
		}
	}
	return slices.CompactFunc(found, func(x, y Statement) bool {
		return x.Text == y.Text && x.Over == y.Over && slices.Equal(x.Refs, y.Refs)
	})
}

// takeBack drops the waits for any of refs, or all of them if there are none.
func takeBack(found []Statement, refs []string) []Statement {
	return slices.DeleteFunc(found, func(s Statement) bool {
		return !s.Over && (len(refs) == 0 || slices.ContainsFunc(s.Refs, func(ref string) bool { return slices.Contains(refs, ref) }))
	})
}

func (c clause) stance() stance {
	if at := cleared().FindStringIndex(c.words); at != nil {
		if qualified.Match(c.words) || doubtBefore.Match(c.before(at[0])) || negated.Match(c.before(at[0])) {
			return deniedWait
		}
		return waitEnded
	}
	stated := c.stated()
	switch {
	case ahead.Match(c.words) && (stated != waits || !onLink.Match(c.words) || aheadAfterLink(c.words)):
		return goesAhead
	case stated == noWait && obstacle.Match(c.words) && !doubtBefore.Match(c.words) && !ownWork.Match(c.words) && !otherWait.Match(c.words):
		return impliesWait
	case stated != waits:
		return stated
	case otherWait.Match(c.words):
		return deniedWait
	case localCause.Match(c.words) && !onLink.Match(c.words):
		return localWait
	}
	return waits
}

// aheadAfterLink tells "blocked by X, which is now out" from "blocked by X anyway".
func aheadAfterLink(words string) bool {
	return ahead.Match(strings.Replace(words, linkSign+" anyway ", linkSign+" ", 1))
}

// stated returns waits if the clause asserts one, and deniedWait if it only has the words.
func (c clause) stated() stance {
	found := noWait
	for _, at := range waitUntil().FindAllStringIndex(c.words, -1) {
		if c.asserts(at[0]) && !doubtWithin.Match(c.words[at[0]:at[1]]) {
			return waits
		}
		found = deniedWait
	}
	for _, at := range waitState().FindAllStringIndex(c.words, -1) {
		switch {
		case !c.asserts(at[0]):
			found = deniedWait
		case subject.Match(c.words[:at[0]+1]):
			return waits
		}
	}
	return found
}

func (c clause) asserts(at int) bool {
	before := c.before(at)
	return !doubtBefore.Match(before) && !negated.Match(before)
}

// before returns the words that govern the one after the space at that offset.
func (c clause) before(at int) string {
	return scope().ReplaceAllString(c.words[:at+1], " ")
}

// reader finds the links that belong to a wait.
type reader struct {
	sentences []sentence
	stances   [][]stance // by sentence, then clause
}

// awaitedRefs returns what clause j of sentence i waits for: its own links, else
// those elsewhere in its sentence, else those that a neighbour points at. A
// list that it introduces counts in any case.
func (r reader) awaitedRefs(i, j int) []string {
	s := r.sentences[i]
	wait := s.clauses[j]
	refs := wait.subjectRefs()
	own := len(refs) > 0
	for k, c := range s.clauses {
		if k != j && (!own || k > j && bare.Match(c.words)) && r.canBeAwaited(i, k, wait) {
			refs = append(refs, c.subjectRefs()...)
		}
	}
	if len(refs) == 0 || strings.HasSuffix(s.text, ":") {
		refs = append(refs, r.listed(i, wait)...)
	}
	for _, k := range []int{i + 1, i - 1, i + 2, i - 2} {
		if len(refs) == 0 && k >= 0 && k < len(r.sentences) {
			refs = r.pointedAt(k, k < i, wait)
		}
	}
	return refs
}

// maxListItems bounds the work that a lead-in can cause.
const maxListItems = 30

// listed returns the first link of each entry of the list after sentence i.
func (r reader) listed(i int, wait clause) (refs []string) {
	if r.sentences[i].item && !strings.HasSuffix(r.sentences[i].text, ":") {
		return nil
	}
	for k := i + 1; k < min(len(r.sentences), i+maxListItems); k++ {
		s := r.sentences[k]
		if !s.item && !bare.Match(s.clauses[0].words) {
			break
		}
		for j, c := range s.clauses {
			if own := c.subjectRefs(); len(own) > 0 && r.canBeAwaited(k, j, wait) && r.canBeAwaited(k, len(s.clauses)-1, wait) {
				refs = append(refs, own...)
				break
			}
		}
	}
	return refs
}

func (r reader) pointedAt(i int, earlier bool, wait clause) (refs []string) {
	s := r.sentences[i]
	for j, c := range s.clauses {
		points := earlier && backReference.Match(wait.words) || pointer.Match(c.words) || merged.Match(c.words) || len(s.clauses) == 1 && bare.Match(c.words) ||
			j > 0 && bare.Match(c.words) && pointer.Match(s.clauses[j-1].words)
		if points && r.canBeAwaited(i, j, wait) && !slices.Contains(r.stances[i], localWait) {
			refs = append(refs, c.subjectRefs()...)
		}
	}
	return refs
}

// canBeAwaited reports whether the links of clause j of sentence i can be what another
// clause waits for. A merged fix can, if the wait is for its release.
func (r reader) canBeAwaited(i, j int, wait clause) bool {
	c := r.sentences[i].clauses[j]
	switch {
	case r.sentences[i].hypothetical || r.stances[i][j] > impliesWait:
		return false
	case negated.Match(c.words):
		return true
	}
	return !over.Match(c.words) && (!merged.Match(c.words) || release.Match(wait.words))
}

// subjectRefs leaves out the links that the clause mentions in passing.
func (c clause) subjectRefs() (refs []string) {
	passing := false
	for i, before := range strings.Split(c.words, linkSign)[:len(c.refs)] {
		// "fixes A, B and C" is about all three.
		passing = otherRole.Match(before) || passing && bare.Match(before)
		if !passing {
			refs = append(refs, c.refs[i])
		}
	}
	return refs
}
