package mergify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// unsupported has the actions that regate lacks, with why and what to do instead.
var unsupported = map[string]struct{ why, instead string }{
	"backport":       {"regate does not make backports", "Use a workflow with a backport action, or keep Mergify for this rule alone."},
	"copy":           {"regate does not copy pull requests", "Use a workflow with a backport action, or keep Mergify for this rule alone."},
	"squash":         {"regate does not rewrite a branch", "Merge with the method squash."},
	"edit":           {"regate does not turn a pull request into a draft, or back", "Run `gh pr ready` in a workflow, or write a rule that holds."},
	"github_actions": {"regate does not start workflows", "Have a rule set a label, with an App's token, and start the workflow on that."},
}

// merges reports whether the rule has an action that merges.
func (r *rule) merges() bool {
	return r.node.Get("actions").Has("merge") || r.node.Get("actions").Has("queue")
}

func (r *rule) addActionKey(key, value string) {
	r.actionKeys = append(r.actionKeys, draft.Quote(key)+": "+value)
}

// action adds one action to a rule. onlyEnded is set if the rule matches only a merged or closed pull request.
func (t *translator) action(r *rule, action *document.Node, onlyEnded bool) {
	o, what := t.actionOptions(action), action.Key+" in "+r.name
	leave := func(why, instead string) {
		for _, node := range o {
			node.Skip()
		}
		t.Leave(action, what, why, instead)
	}
	if reason, ok := unsupported[action.Key]; ok {
		leave(reason.why, reason.instead)
		return
	}
	if action.IsList() || !action.IsMap() && action.IsSet() && action.Text() != "true" {
		leave("an action's options must be a mapping", "Correct it, and import again.")
		return
	}
	if onlyEnded && action.Key != "delete_head_branch" {
		leave("regate acts only on open pull requests", "Do it in a workflow that runs on pull_request_target with the type closed.")
		return
	}
	t.noteEach(o, "regate acts as the owner of its token", "bot_account")
	switch action.Key {
	case "merge":
		t.merge(r, o)
	case "queue":
		t.enqueue(r, action, o)
	case "delete_head_branch":
		if !r.merges() && (r.when.Mentions("head_ref") || onlyEnded && r.when.Mentions("labels")) {
			leave("regate deletes every branch that it merges, or none, and this rule spares some", "Set merge.delete_branch if that will do.")
			return
		}
		o.get("force")
		t.Set("merge.delete_branch", true, "")
		t.Note(action, action.Key, "regate deletes the branch of every pull request that it merges itself; for the others, turn on GitHub's \"Automatically delete head branches\"")
	case "label":
		t.label(r, o)
	case "comment":
		if t.commentIsReason(r) {
			t.Note(action, what, "its text is the reason that regate gives when it closes, in which a mention notifies nobody")
		} else {
			t.comment(r, o.get("message"))
		}
	case "review":
		t.review(r, action, o)
	case "dismiss_reviews":
		t.dismiss(r, o)
	case "request_reviews":
		t.requestReviews(r, o)
	case "assign":
		t.assign(r, o)
	case "update", "rebase":
		if action.Key == "rebase" {
			o.get("autosquash")
			t.Note(action, what, "regate merges the base into the branch, and does not rebase it")
		}
		if !slices.Contains(r.actionKeys, `"update_branch": true`) {
			r.addActionKey("update_branch", "true")
		}
	case "close":
		reason := o.get("message")
		if t.commentIsReason(r) {
			reason = t.actionOptions(r.node.Get("actions").Get("comment")).get("message")
		}
		message, ok := template(cmp.Or(strings.TrimSpace(reason.Text()), r.name))
		if !ok {
			t.Note(action, what, "its message has Jinja logic, so the rule's name is given as the reason")
			message = draft.Quote(r.name)
		}
		r.closes, r.restricts = message, true
	case "post_check":
		t.postCheck(r, action, o)
	default:
		leave("the importer does not know this action", "Check its spelling. If it matters, write a rule for it.")
	}
}

// commentIsReason reports whether a rule closes without a message, and explains
// that in a comment. regate may post no other comment when it closes.
func (t *translator) commentIsReason(r *rule) bool {
	closing, comment := r.node.Get("actions").Get("close"), r.node.Get("actions").Get("comment")
	if closing == nil || comment == nil || closing.IsSet() && !closing.IsMap() || t.actionOptions(closing).get("message").IsSet() {
		return false
	}
	message := t.actionOptions(comment).get("message").Text()
	_, ok := template(message)
	return ok && strings.TrimSpace(message) != ""
}

func (t *translator) label(r *rule, o options) {
	for _, key := range []struct{ mergify, regate string }{{"add", "labels"}, {"toggle", "temporary_labels"}, {"remove", "remove_labels"}} {
		if key.mergify == "remove" && o.get("remove_all").Bool() {
			o.get("remove").Skip()
			r.addActionKey(key.regate, "input.pr.labels")
		} else if terms := t.templates(o.get(key.mergify)); len(terms) > 0 {
			r.labels = append(r.labels, o.get(key.mergify).Texts()...)
			r.addActionKey(key.regate, draft.Enclose("[", terms, "]"))
		}
	}
}

// templates returns the Rego for each item of a list that can be translated.
func (t *translator) templates(list *document.Node) (terms []string) {
	for _, item := range list.Items() {
		if term, ok := template(item.Text()); ok {
			terms = append(terms, term)
		} else {
			t.Leave(item, item.Text(), "the importer translates a template's plain variables, but no filters or logic", "Compute the text in the rule.")
		}
	}
	return terms
}

func (t *translator) comment(r *rule, message *document.Node) {
	if strings.TrimSpace(message.Text()) == "" {
		return
	}
	if slices.ContainsFunc(r.actionKeys, func(ask string) bool { return strings.HasPrefix(ask, `"comment"`) }) {
		t.Leave(message, message.Text(), "a rule has one comment", "Join the two texts.")
	} else if terms := t.templates(message); len(terms) > 0 {
		r.addActionKey("comment", terms[0])
		t.Note(message, "comment", "regate posts it once, as plain text: a mention notifies nobody, and another bot may not take it for a command")
	}
}

func (t *translator) review(r *rule, action *document.Node, o options) {
	message := o.get("message")
	switch kind := o.get("type"); strings.ToUpper(kind.Text()) {
	case "APPROVE", "":
		r.approves = true
		t.Note(action, "review in "+r.name, "it is an allow, and no review: it does not count among the approvers, nor for the branch rules on GitHub unless you set merge.approve")
	case "REQUEST_CHANGES":
		text := r.name
		if !jinja.MatchString(message.Text()) && message.IsSet() {
			text = strings.TrimSpace(message.Text())
		}
		r.holds = append(r.holds, hold{message: cmp.Or(text, r.name), until: draft.All()})
		t.Note(action, "review in "+r.name, "it is a hold, which ends by itself when the rule no longer matches")
	case "COMMENT":
		t.comment(r, message)
	default:
		kind.Fail("%q is no type of review; use APPROVE, REQUEST_CHANGES or COMMENT", kind.Text())
	}
}

// isOn reads approved or changes_requested of dismiss_reviews, which are on by default.
func isOn(node *document.Node) bool { return !node.IsSet() || isSelective(node) || node.Bool() }

func isSelective(node *document.Node) bool {
	return node.IsList() || node.Text() == "from_requested_reviewers"
}

func (t *translator) dismiss(r *rule, o options) {
	approved, changes := o.get("approved"), o.get("changes_requested")
	var states []string
	if isOn(approved) {
		states, r.restricts = append(states, "approved"), true
		t.Note(o[0], "dismiss_reviews", "every imported rule counts only approvals of the current change, by people who have not been asked to review again")
	}
	if isSelective(changes) {
		t.Note(changes, changes.Key, "regate cannot dismiss the requests for changes of only some people, so it dismisses none")
	} else if isOn(changes) {
		states = append(states, "changes_requested")
	}
	if when := o.get("when"); when.Text() == "always" && isOn(approved) && !isSelective(approved) {
		t.Note(when, "when: always", "regate dismisses only reviews of an earlier change, so the rule holds while it matches")
		r.holds = append(r.holds, hold{message: r.name, until: draft.All()})
	}
	t.noteEach(o, "regate gives its own reason for a dismissal", "message")
	if len(states) > 0 {
		r.addActionKey("dismiss_reviews", draft.Array(states))
	}
}

// weighted reads a list of names, or a mapping of names to their weights.
func weighted(node *document.Node) (names []string) {
	if !node.IsMap() {
		return node.Texts()
	}
	for _, entry := range node.Entries() {
		names = append(names, entry.Key)
	}
	return names
}

func (t *translator) requestReviews(r *rule, o options) {
	names := weighted(o.get("users"))
	for _, key := range []*document.Node{o.get("teams"), o.get("users_from_teams")} {
		for _, name := range weighted(key) {
			names = append(names, t.team(key, name))
		}
	}
	t.noteEach(o, "regate requests the team, and not each of its members", "users_from_teams")
	t.noteEach(o, "regate requests all of them, and picks nobody at random; a team's review assignment on GitHub can", "random_count")
	if len(names) > 0 {
		r.addActionKey("reviewers", draft.Array(names))
	}
}

func (t *translator) assign(r *rule, o options) {
	if terms := slices.Concat(t.templates(o.get("add_users")), t.templates(o.get("users"))); len(terms) > 0 {
		r.addActionKey("assignees", draft.Enclose("[", terms, "]"))
	}
	if key := o.get("remove_users"); len(key.Items()) > 0 {
		t.Leave(key, key.Key, "regate takes no assignee off", "Run `gh pr edit --remove-assignee` in a workflow.")
	}
}

func (t *translator) postCheck(r *rule, action *document.Node, o options) {
	t.Note(action, "post_check in "+r.name, "it is a hold, which blocks even if the branch rules did not require the check; the hold's message replaces title and summary")
	o.get("title")
	o.get("summary")
	o.get("always_show")
	success, neutral := o.get("success_conditions"), o.get("neutral_conditions")
	if !success.IsSet() && !neutral.IsSet() {
		// The rule's own conditions then decide whether the check passes.
		if until := t.conditions(r.node.Get("conditions"), true); !until.Always() {
			r.holds = append(r.holds, hold{message: r.name, until: until, everywhere: true})
		}
		return
	}
	var ways []draft.Condition
	for _, list := range []*document.Node{success, neutral} {
		if list.IsSet() {
			ways = append(ways, t.conditions(list, true))
		}
	}
	if !slices.ContainsFunc(ways, draft.Condition.Always) {
		r.holds = append(r.holds, hold{message: r.name, until: draft.Any(ways...)})
	}
}
