package inputs

import "time"

// RawDiffDigest identifies a pull request's own diff at one commit: the change
// from that commit's merge base. Digests compare only within one snapshot.
type RawDiffDigest struct {
	// Patch covers the whole diff but for its line numbers.
	Patch string `json:"patch,omitzero"`
	// Lines leaves out the unchanged lines around each change too, which a merge
	// without a conflict can alter.
	Lines string `json:"lines,omitzero"`
}

// RawPush is an entry of the head repository's activity.
type RawPush struct {
	// After is the commit that the branch was moved to.
	After     string    `json:"after"`
	Timestamp time.Time `json:"timestamp"`
}

// HeadAt returns the commit that was the head at a time, or "" if Pushes do not
// show that. Times have whole seconds, so two events in one second have no order.
func (s *Snapshot) HeadAt(at time.Time) string {
	var last RawPush
	for _, push := range s.Pushes {
		switch {
		case push.Timestamp.Equal(at):
			return ""
		case push.Timestamp.After(at):
		case push.Timestamp.After(last.Timestamp):
			last = push
		case push.Timestamp.Equal(last.Timestamp) && push.After != last.After:
			last.After = ""
		}
	}
	return last.After
}

// sameDiff reports whether two different commits are known to have the same diff.
func (b *builder) sameDiff(earlier, later string) bool {
	digest := b.snap.DiffDigests[earlier].Patch
	return earlier != later && digest != "" && digest == b.snap.DiffDigests[later].Patch
}

// editedInMerge reports whether a person's merge of the base changed the lines that
// the pull request adds and removes, as resolving a conflict does. It is also true
// if regate tried to check that and could not.
func (b *builder) editedInMerge(merge RawCommit) bool {
	after, checked := b.snap.DiffDigests[merge.SHA]
	before, parentChecked := b.snap.DiffDigests[merge.Parents[0].SHA]
	return checked && parentChecked && !merge.Author.bot() && (after.Lines == "" || after.Lines != before.Lines)
}
