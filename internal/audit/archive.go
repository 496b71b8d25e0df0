package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/ordered"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/subset"
)

// Archive is a whole store as it was at one moment. Close it after use.
type Archive struct {
	// Progress, if set, is told how far each pass over the records has come.
	Progress func(done, total int)

	*contents
	links  []link   // in the order recorded
	others []string // the files that are no record, formatFile or headFile
	chains []chain
	// severalChains is set for a database and its excerpts, however many chains they have.
	severalChains bool
	// excerpt is set if the archive is only the end of a store.
	excerpt *Excerpt
}

// The names of a database's chains that have ended start with one of these.
const (
	importedPrefix = "imported:"
	renamedPrefix  = "renamed:"
)

// chain is a run of records that each name the one before. A directory or a
// branch is one chain, with no name.
type chain struct {
	Name string `json:"name"`
	// Repository is today's name of the one that all its records are about, if there is one.
	Repository string `json:"repository,omitzero"`
	// First is the sequence number from which an archive is meant to have it.
	First int `json:"first"`
	// Head is nil if it is missing.
	Head  []byte `json:"head"`
	links []link // by sequence
}

func (c chain) hasEnded() bool {
	return strings.HasPrefix(c.Name, importedPrefix) || strings.HasPrefix(c.Name, renamedPrefix)
}

func (c chain) repositoryOf(r Record) string {
	return cmp.Or(c.Repository, repositoryKey(r.Pull.Repository))
}

// Archive lists a directory or a database, or downloads a branch as one file.
func (s *Store) Archive(ctx context.Context) (*Archive, error) {
	var all *contents
	var err error
	if db, ok := s.backend.(*databaseBackend); ok {
		all, err = db.contentsOf(ctx, s.only)
	} else {
		all, err = s.backend.contents(ctx)
	}
	if errors.Is(err, ErrNoStore) {
		return nil, s.noStore()
	} else if err != nil {
		return nil, err
	}
	a := newArchive(all)
	if len(a.ends) == 0 && len(a.links) == 0 {
		a.Close()
		return nil, s.noStore()
	}
	a.links = s.narrowed(a.links)
	return a, nil
}

// narrowed leaves out other repositories' records, which an imported chain may have.
func (s *Store) narrowed(links []link) []link {
	if s.only == nil {
		return links
	}
	return slices.DeleteFunc(links, func(l link) bool { return !slices.Contains(s.only, l.repository) })
}

func newArchive(all *contents) *Archive {
	a := &Archive{contents: all, links: all.links, chains: all.chains, severalChains: all.chains != nil}
	for _, name := range all.names {
		if l, isRecord := parseLink(name); isRecord && !a.severalChains {
			a.links = append(a.links, l)
		} else if name != formatFile && name != headFile && name != own.VercelFile {
			a.others = append(a.others, name)
		}
	}
	if !a.severalChains {
		sortLinks(a.links)
		a.chains = []chain{{First: 1, Head: all.ends[headFile], links: a.links}}
		return a
	}
	index := map[string]int{}
	for i, c := range a.chains {
		index[c.Name] = i
	}
	for _, l := range a.links {
		if _, ok := index[l.chain]; !ok { // its row was removed
			index[l.chain], a.chains = len(a.chains), append(a.chains, chain{Name: l.chain, First: 1})
		}
		a.chains[index[l.chain]].links = append(a.chains[index[l.chain]].links, l)
	}
	for _, c := range a.chains {
		sortLinks(c.links)
	}
	return a
}

// Close removes what was downloaded.
func (a *Archive) Close() { a.release() }

// each calls work for the links on every core, and then the functions that it
// returns, one by one in the links' order.
func (a *Archive) each(ctx context.Context, links []link, work func(link) func()) error {
	done := 0
	return ordered.Each(ctx, links, func(_ context.Context, l link) func() { return work(l) }, func(_ link, finish func()) error {
		finish()
		if done++; a.Progress != nil {
			a.Progress(done, len(links))
		}
		return nil
	})
}

// Steps returns all decisions, in the order recorded. Beside [ErrDamaged] it returns the sound ones.
func (a *Archive) Steps(ctx context.Context) ([]Step, error) {
	if err := checkVersion(a.ends[formatFile]); err != nil {
		return nil, err
	}
	var builder stepBuilder
	err := a.each(ctx, a.links, func(l link) func() {
		record, _, err := a.record(l)
		return func() { builder.add(l, record, err) }
	})
	return settle(builder.steps), cmp.Or(err, builder.damage, a.checkComplete())
}

// checkComplete returns [ErrDamaged] if the files' names show that records are missing.
func (a *Archive) checkComplete() error {
	gap := 0
	for _, c := range a.chains {
		last, _, _ := decodeHead(c.Head) // without a head, only a gap before the last link shows
		if len(c.links) > 0 {
			last.sequence = max(last.sequence, c.links[len(c.links)-1].sequence)
		}
		gap += max(0, last.sequence-(c.First-1)-len(c.links))
	}
	if gap > 0 {
		return fmt.Errorf("%w: %s missing; `regate audit verify` says which", ErrDamaged, recordsAre(gap))
	}
	return nil
}

func (a *Archive) record(l link) (Record, envelope, error) {
	data, err := a.read(l.file)
	if err != nil {
		return Record{}, envelope{}, err
	}
	return decodeRecord(l, data)
}

func (a *Archive) blob(name string) ([]byte, error) { return readBlob(a.read, name) }

var (
	errMissing = errors.New("it is missing")
	errForeign = errors.New("it is not a file that regate wrote")
)

// decisionsWithFacts returns the decisions that can be decided again.
func (a *Archive) decisionsWithFacts() ([]link, error) {
	if err := checkVersion(a.ends[formatFile]); err != nil {
		return nil, err
	}
	return subset.Where(a.links, func(l link) bool { return l.kind == KindDecision && a.hasFacts(l) }), nil
}
