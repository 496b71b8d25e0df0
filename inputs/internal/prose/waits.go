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
	silent   stance = iota
	waits           // the change waits
	implies         // something stands in its way
	busy            // it waits for CI, a review or a date
	denies          // a wait is negated, past, or somebody else's
	proceeds        // the change can go on all the same
	ends            // an earlier wait is over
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
			if !s.unreal {
				stances[j] = c.stance()
			}
		}
		r.stances = append(r.stances, stances)
	}
	// Only a text that says nothing to the contrary can imply a wait.
	all := slices.Concat(r.stances...)
	implied := len(all) > 0 && slices.Max(all) == implies && temporary().MatchString(whole.String()) && !approving().MatchString(whole.String())
	for i, s := range r.sentences {
		for j, c := range s.clauses {
			switch stance := r.stances[i][j]; {
			case stance == waits && !slices.Contains(r.stances[i], busy), stance == waits && len(c.refs) > 0:
				// Prow's /hold by itself gives no reason.
				if refs := r.objects(i, j); len(refs) > 0 || c.words != " /hold " {
					found = append(found, Statement{Text: s.text, Refs: refs})
				}
			case stance == implies && implied:
				if refs := r.objects(i, j); len(refs) > 0 {
					found = append(found, Statement{Text: s.text, Refs: refs})
				}
			case stance == proceeds:
				found = takeBack(found, c.refs)
			case stance == ends:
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
		if qualified().MatchString(c.words) || doubted().MatchString(c.before(at[0])) || negated().MatchString(c.before(at[0])) {
			return denies
		}
		return ends
	}
	stated := c.stated()
	switch {
	case ahead().MatchString(c.words) && (stated != waits || !onLink().MatchString(c.words) || aheadAfterLink(c.words)):
		return proceeds
	case stated == silent && obstacle().MatchString(c.words) && !doubted().MatchString(c.words) && !ownWork().MatchString(c.words) && !elsewhere().MatchString(c.words):
		return implies
	case stated != waits:
		return stated
	case elsewhere().MatchString(c.words):
		return denies
	case local().MatchString(c.words) && !onLink().MatchString(c.words):
		return busy
	}
	return waits
}

// aheadAfterLink tells "blocked by X, which is now out" from "blocked by X anyway".
func aheadAfterLink(words string) bool {
	return ahead().MatchString(strings.Replace(words, link+" anyway ", link+" ", 1))
}

// stated returns waits if the clause asserts one, and denies if it only has the words.
func (c clause) stated() stance {
	found := silent
	for _, at := range explicit().FindAllStringIndex(c.words, -1) {
		if c.asserts(at[0]) && !doubtful().MatchString(c.words[at[0]:at[1]]) {
			return waits
		}
		found = denies
	}
	for _, at := range stative().FindAllStringIndex(c.words, -1) {
		switch {
		case !c.asserts(at[0]):
			found = denies
		case subject().MatchString(c.words[:at[0]+1]):
			return waits
		}
	}
	return found
}

func (c clause) asserts(at int) bool {
	before := c.before(at)
	return !doubted().MatchString(before) && !negated().MatchString(before)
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

// objects returns what clause j of sentence i waits for: its own links, else
// those elsewhere in its sentence, else those that a neighbour points at. A
// list that it introduces counts in any case.
func (r reader) objects(i, j int) []string {
	s := r.sentences[i]
	wait := s.clauses[j]
	refs := wait.subjectRefs()
	own := len(refs) > 0
	for k, c := range s.clauses {
		if k != j && (!own || k > j && bare().MatchString(c.words)) && r.open(i, k, wait) {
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

// longestList bounds the work that a lead-in can cause.
const longestList = 30

// listed returns the first link of each entry of the list after sentence i.
func (r reader) listed(i int, wait clause) (refs []string) {
	if r.sentences[i].item && !strings.HasSuffix(r.sentences[i].text, ":") {
		return nil
	}
	for k := i + 1; k < min(len(r.sentences), i+longestList); k++ {
		s := r.sentences[k]
		if !s.item && !bare().MatchString(s.clauses[0].words) {
			break
		}
		for j, c := range s.clauses {
			if own := c.subjectRefs(); len(own) > 0 && r.open(k, j, wait) && r.open(k, len(s.clauses)-1, wait) {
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
		points := earlier && anaphor().MatchString(wait.words) || pointer().MatchString(c.words) || merged().MatchString(c.words) || len(s.clauses) == 1 && bare().MatchString(c.words) ||
			j > 0 && bare().MatchString(c.words) && pointer().MatchString(s.clauses[j-1].words)
		if points && r.open(i, j, wait) && !slices.Contains(r.stances[i], busy) {
			refs = append(refs, c.subjectRefs()...)
		}
	}
	return refs
}

// open reports whether the links of clause j of sentence i can be what another
// clause waits for. A merged fix can, if the wait is for its release.
func (r reader) open(i, j int, wait clause) bool {
	c := r.sentences[i].clauses[j]
	switch {
	case r.sentences[i].unreal || r.stances[i][j] > implies:
		return false
	case negated().MatchString(c.words):
		return true
	}
	return !over().MatchString(c.words) && (!merged().MatchString(c.words) || release().MatchString(wait.words))
}

// subjectRefs leaves out the links that the clause mentions in passing.
func (c clause) subjectRefs() (refs []string) {
	passing := false
	for i, before := range strings.Split(c.words, link)[:len(c.refs)] {
		// "fixes A, B and C" is about all three.
		passing = aside().MatchString(before) || passing && bare().MatchString(before)
		if !passing {
			refs = append(refs, c.refs[i])
		}
	}
	return refs
}
