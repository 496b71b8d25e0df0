package audit

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"slices"
	"sync"
)

// Trust is what the one who verifies knows from outside the store.
type Trust struct {
	// Keys, if any, are those of which one must have signed each record.
	Keys []ed25519.PublicKey
	// UnsignedUntil has, for each chain that began unsigned, the ID of its last record from before signing.
	UnsignedUntil []string
	// Contains are IDs that the store must still have.
	Contains []string
}

// NotSigned is the problem of a record that needs a signature and has none.
const NotSigned = "it is not signed"

// Problem is a file that is not as it was written.
type Problem struct {
	File string `json:"file"`
	// Record is the ID of the record concerned, if there is one.
	Record  string `json:"record,omitzero"`
	Problem string `json:"problem"`
}

// Verification is what [Archive.Verify] found.
type Verification struct {
	Records int `json:"records"`
	// Signed counts the records with a signature, and Checked those that were held against a key.
	Signed  int `json:"signed"`
	Checked int `json:"checked"`
	// Latest is the last record's ID, which vouches for all before it. A database has Chains instead.
	Latest   string    `json:"latest"`
	Chains   []Chain   `json:"chains,omitzero"`
	Problems []Problem `json:"problems"`
	// Unused are sound files that no record needs, as a killed write leaves them.
	Unused []string `json:"unused"`
}

// Chain is one of a database's chains.
type Chain struct {
	Name string `json:"name"`
	// Repository is empty for an imported chain that spans several.
	Repository string `json:"repository,omitzero"`
	Records    int    `json:"records"`
	Latest     string `json:"latest"`
}

type verifier struct {
	Verification
	archive   *Archive
	trust     Trust
	chains    map[string]*chainState
	decisions map[string]bool
	blobs     sync.Map // the check of each blob, by name
}

// chainState is how far the check of a chain has come.
type chainState struct {
	chain
	signedAt int // the first sequence that needs a signature
	previous link
}

// Verify checks every byte of every file, and each chain from the first record
// to the last. Damage is in the result; the error is only the context's.
func (a *Archive) Verify(ctx context.Context, trust Trust) (Verification, error) {
	v := &verifier{archive: a, trust: trust, chains: map[string]*chainState{}, decisions: map[string]bool{}}
	var links []link
	for _, c := range a.chains {
		v.chains[c.Name] = &chainState{chain: c, previous: link{sequence: c.First - 1}}
		links = append(links, c.links...)
	}
	byID := map[string]link{}
	for _, l := range links {
		byID[l.id], v.decisions[l.id] = l, l.kind == KindDecision
	}
	v.Records, v.Problems, v.Unused = len(links), []Problem{}, []string{}
	// A first write that died may have left the file empty.
	if err := checkFormat(a.ends[formatFile]); err != nil && len(links)+len(a.ends[formatFile]) > 0 {
		v.report(link{file: formatFile}, "%v", err)
	}
	for _, id := range slices.Concat(trust.Contains, trust.UnsignedUntil) {
		if _, ok := byID[id]; !ok {
			v.report(link{file: headFile, id: id}, "the store has no record %s: it was cut back or rewritten, or is another store", id)
		}
	}
	for _, id := range trust.UnsignedUntil {
		if l, ok := byID[id]; ok {
			v.chains[l.chain].signedAt = l.sequence + 1
		}
	}
	if err := a.each(ctx, links, v.checkRecord); err != nil {
		return Verification{}, err
	}
	if v.Records == 0 && len(trust.Keys) > 0 {
		v.report(link{file: pullsFolder}, "it holds no record, so the key vouches for nothing")
	}
	for _, c := range a.chains {
		state := v.chains[c.Name]
		v.checkHead(state)
		if !a.severalChains {
			v.Latest = state.previous.id
		} else if len(c.links) > 0 {
			v.Chains = append(v.Chains, Chain{c.Name, c.Repository, len(c.links), state.previous.id})
		}
	}
	v.checkOtherFiles()
	return v.Verification, ctx.Err()
}

func (v *verifier) report(l link, format string, args ...any) {
	v.Problems = append(v.Problems, Problem{File: l.file, Record: l.id, Problem: fmt.Sprintf(format, args...)})
}

// checkRecord reads and checks a record, on any goroutine. The function that it
// returns adds the result, and must be called in the order of the chain.
func (v *verifier) checkRecord(l link) func() {
	c := v.chains[l.chain]
	l.repository = "" // the record is checked as it was written
	r, sealed, err := v.archive.record(l)
	faults := []error{err}
	if err == nil {
		faults = []error{v.checkFiling(c.chain, r), v.checkSignature(l, sealed)}
		if r.Kind == KindDecision && v.archive.hasFacts(l) {
			faults = append(faults, v.checkNeeded(r.Facts), v.checkNeeded(r.Policy))
		}
	}
	return func() {
		v.checkPrevious(c, l, r)
		for _, fault := range faults {
			if fault != nil {
				v.report(l, "%v", fault)
			}
		}
		v.Signed += min(len(sealed.Signatures), 1)
		if v.needsSignature(l) {
			v.Checked++
		}
		if r.Kind == KindActions && !v.decisions[r.For] && !v.archive.lacksStart() {
			v.report(l, "its decision, record %s, is missing", ShortID(r.For))
		}
	}
}

// checkFiling checks that a database has a record in its repository's chain, and with the right columns.
func (v *verifier) checkFiling(c chain, r Record) error {
	if c.Repository != "" && !c.hasEnded() && (c.Name != c.Repository || c.Name != repositoryKey(r.Pull.Repository)) {
		return fmt.Errorf("it is about %s, and is filed under %s", r.Pull.Repository, c.Repository)
	}
	if v.archive.checkColumns == nil {
		return nil
	}
	return v.archive.checkColumns(c, r)
}

func (v *verifier) checkNeeded(blob string) error {
	if err := v.checkBlob(blob); err != nil {
		return fmt.Errorf("it needs %s, and %w", blob, err)
	}
	return nil
}

func (v *verifier) needsSignature(l link) bool {
	return len(v.trust.Keys) > 0 && l.sequence >= v.chains[l.chain].signedAt
}

func (v *verifier) checkSignature(l link, e envelope) error {
	if !v.needsSignature(l) {
		return nil
	}
	return e.check(v.trust.Keys)
}

// checkBlob reads each blob once, however many records need it.
func (v *verifier) checkBlob(name string) error {
	check, _ := v.blobs.LoadOrStore(name, sync.OnceValue(func() error {
		_, err := v.archive.blob(name)
		return err
	}))
	return check.(func() error)()
}

// checkPrevious checks a record against the one before. r is zero if it is unreadable.
func (v *verifier) checkPrevious(c *chainState, l link, r Record) {
	before := c.previous
	c.previous = l
	named, _ := parseLink(r.Previous)
	switch gap := l.sequence - before.sequence - 1; {
	case gap < 0:
		v.report(l, "it is record %d, and so is %s: the chain forks", l.sequence, before.file)
	case gap > 0 && named.sequence == l.sequence-1:
		v.reportMissing(named, gap)
	case gap > 0:
		v.report(l, "%s missing before it", recordsAre(gap))
	case before.file == "" && before.sequence > 0: // an excerpt starts here
	case r.ID != "" && r.Previous != before.file:
		v.report(l, "it was written after %q, and now follows %q", r.Previous, before.file)
	}
}

// reportMissing reports a gap that ends at last.
func (v *verifier) reportMissing(last link, gap int) {
	if gap > 1 {
		v.report(last, "it is missing: in all, %s, from %d to %d", recordsAre(gap)+" missing", last.sequence-gap+1, last.sequence)
	} else {
		v.report(last, "%v", errMissing)
	}
}

func recordsAre(n int) string {
	if n == 1 {
		return "1 record is"
	}
	return fmt.Sprintf("%d records are", n)
}

func (v *verifier) checkHead(c *chainState) {
	self := link{file: headFile, id: c.previous.id}
	if v.archive.severalChains {
		self.file = "the head of " + c.Name
	}
	if c.Head == nil {
		// A first write to a directory that died leaves blobs too, but only after its next head.
		_, err := v.archive.read(nextHeadFile)
		if len(c.links) > 0 || !v.archive.severalChains && len(v.archive.others) > 0 && err != nil {
			v.report(self, "%v", errMissing)
		}
		return
	}
	last, sealed, err := decodeHead(c.Head)
	last.chain = c.Name
	if err == nil {
		err = v.checkSignature(last, sealed)
	}
	switch {
	case err != nil:
		v.report(self, "%v", err)
	case last.sequence > c.previous.sequence:
		v.reportMissing(last, last.sequence-c.previous.sequence)
	case last.file != c.previous.file:
		v.report(self, "it names %s, but the last record is %s", last.file, c.previous.file)
	}
}

// checkOtherFiles checks the files that no record led to.
func (v *verifier) checkOtherFiles() {
	sound := len(v.Problems) == 0 // else a damaged or missing record may need them
	for _, name := range v.archive.others {
		if _, checked := v.blobs.Load(name); checked {
			continue
		}
		if err := v.checkBlob(name); err != nil {
			v.report(link{file: name}, "%v", err)
		} else if sound && v.archive.checkColumns != nil {
			// A database's writes are whole, so none leaves a file behind.
			v.report(link{file: name}, "no record needs it, so records were removed")
		} else if sound {
			v.Unused = append(v.Unused, name)
		}
	}
}
