package mergify

import (
	"cmp"
	"slices"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
	"github.com/regate-dev/regate/internal/subset"
)

// queue is one of queue_rules.
type queue struct {
	node         *document.Node
	name, method string
	// accepts and ready are its queue_conditions and merge_conditions.
	accepts, ready       draft.Condition
	p                    *draft.Package
	autoqueue, reachable bool
	batchSize            int
}

func (t *translator) useQueue() {
	t.queued = true
	t.Set("queue.enabled", true, "Everything that regate merges goes through the queue.")
	t.FirstStep("Give regate an App's token: the settings turn on the merge queue, which cannot run with GITHUB_TOKEN. " +
		"`regate init` writes a workflow that uses one, unless you have the workflow already. `regate serve` has its own.")
	t.Step(`Have CI run on pushes to the branches "regate/queue/**", or the merge queue will wait in vain.`)
}

func (t *translator) readQueue(node *document.Node) {
	o := append(options{node}, t.topLevel("defaults", "queue_rule")...)
	q := &queue{node: node, name: nameOf(node), method: t.method(o, "merge_method"), autoqueue: o.get("autoqueue").Bool(), batchSize: 1}
	q.accepts = draft.All(t.conditions(o.get("queue_conditions"), true), t.conditions(o.get("routing_conditions"), true))
	q.ready = draft.All(t.conditions(o.get("merge_conditions"), true), t.conditions(o.get("conditions"), true))
	if key := document.First(o.get("merge_conditions"), o.get("conditions")); !q.ready.Always() {
		t.Note(key, "merge_conditions of "+q.name, "the pull request's own head must meet them before it is queued; the batch must then pass all of its CI")
	}
	t.stepForLateChecks(q)
	if size := o.get("batch_size"); size.IsMap() {
		size.Get("min")
		q.batchSize = max(size.Get("max").Int(), 1)
	} else {
		q.batchSize = max(size.Int(), 1)
	}
	if key := o.get("checks_timeout"); key.IsSet() {
		if timeout, ok := parseDuration(key.Text()); ok && timeout > 0 {
			t.Set("queue.timeout", formatDuration(timeout), "")
		} else {
			t.Note(key, key.Key, "regate's queue.timeout keeps its default")
		}
	}
	if key := o.get("max_checks_retries"); key.Int() > 0 {
		t.Set("queue.retries", key.Int(), "")
	}
	o.get("description")
	t.mergeOptions(o)
	t.noteEach(o, "regate has one queue for each base, which tests one batch at a time, starts at once, and splits a failed batch by itself",
		"speculative_checks", "batch_max_wait_time", "batch_max_failure_resolution_attempts", "allow_checks_interruption",
		"allow_speculative_checks_interruption", "disallow_checks_interruption_from_queues", "queue_branch_merge_method")
	t.noteEach(o, "regate's staging branches are regate/queue/BASE", "queue_branch_prefix", "allow_queue_branch_edit")
	for _, item := range o.get("priority_rules").Items() {
		t.priorityRule(item)
	}
	q.ready = draft.All(q.ready, t.unknownOptions(o))
	t.queues = append(t.queues, q)
}

// stepForLateChecks names the checks that a queue wants for the merge, but not
// for the entry. In Mergify's two-step CI they never run on a pull request.
func (t *translator) stepForLateChecks(q *queue) {
	if q.accepts.Always() {
		return
	}
	late := subset.Without(q.ready.Parts(), func(part draft.Condition) bool {
		return !part.Mentions("passed_checks") || q.accepts.Implies(part.Expr)
	})
	if len(late) > 0 {
		t.Step("The queue " + q.name + " needs " + draft.All(late...).Words() + ", now on the pull request itself. " +
			"If such a check runs only on queue branches, nothing is ever queued: take it out of ready in regate/imported/queues, and have it run on regate's.")
	}
}

// queueHelper writes the queue's conditions on first use, and returns them by their names.
func (t *translator) queueHelper(q *queue) (accepts, ready draft.Condition) {
	if q.p == nil && (!q.accepts.Always() || !q.ready.Always()) {
		q.p = t.Helper("queues", q.name+" queue", q.node.Get("description").Text())
		if !q.accepts.Always() {
			q.p.When("accepts", q.accepts)
		}
		if !q.ready.Always() {
			q.p.When("ready", q.ready)
		}
	}
	accepts, ready = q.accepts, q.ready
	if !accepts.Always() {
		accepts = accepts.As(q.p.Name+".accepts", "the queue "+q.name, "accept it")
	}
	if !ready.Always() {
		ready = ready.As(q.p.Name+".ready", "the queue "+q.name, "be ready")
	}
	return accepts, ready
}

// routesTo returns the routes through some queues. A pull request goes to the first that accepts it.
func (t *translator) routesTo(queues []*queue) (routes []route) {
	written, expanded := draft.All(), draft.All()
	for _, q := range queues {
		accepts, ready := t.queueHelper(q)
		q.reachable = true
		routes = append(routes, route{
			written: draft.All(written, accepts, ready), expanded: draft.All(q.accepts, q.ready), elsewhere: expanded, queue: q.name, method: q.method,
		})
		// Past a queue that may take everything, no other is known to be reached.
		if q.accepts.Always() || !q.accepts.IsTranslated() {
			break
		}
		written, expanded = draft.All(written, draft.Not(accepts)), draft.All(expanded, draft.Not(q.accepts))
	}
	return routes
}

// direct is the route that asks for nothing.
var direct = route{written: draft.All(), expanded: draft.All(), elsewhere: draft.All()}

// implicitQueue returns what defaults.queue_rule asks for in a file with no queue_rules.
func (t *translator) implicitQueue() draft.Condition {
	o := t.topLevel("defaults", "queue_rule")
	return draft.All(t.conditions(o.get("queue_conditions"), true), t.conditions(o.get("merge_conditions"), true))
}

func (t *translator) enqueue(r *rule, action *document.Node, o options) {
	t.useQueue()
	t.mergeOptions(o)
	name, method, rank := o.get("name"), t.method(o, "merge_method", "method"), priority(o.get("priority"))
	unknown := t.unknownOptions(o)
	queues := subset.Where(t.queues, func(q *queue) bool { return !name.IsSet() || q.name == name.Text() })
	routes := t.routesTo(queues)
	if len(queues) == 0 {
		routes, unknown = []route{direct}, draft.All(unknown, t.implicitQueue())
		if name.IsSet() && (name.Text() != "default" || len(t.queues) > 0) {
			unknown = draft.All(unknown, t.Untranslated(action, "the queue "+name.Text(), "queue_rules has no queue of this name"))
		}
	}
	for _, way := range routes {
		way.method, way.priority = cmp.Or(method, way.method), rank
		way.written, way.expanded = draft.All(way.written, unknown), draft.All(way.expanded, unknown)
		r.routes = append(r.routes, way)
	}
}

// readQueueEntries adds the rules for the ways into a queue that are no action.
func (t *translator) readQueueEntries() {
	add := func(name, description string, when draft.Condition, routes []route) {
		if len(routes) > 0 {
			t.rules = append(t.rules, &rule{name: name, p: t.Rule(name, description, "queue"), when: when, routes: routes})
		}
	}
	settings := t.topLevel("merge_protections_settings")
	if key := document.First(settings.get("auto_merge_conditions"), settings.get("auto_merge")); key.IsList() || key.Bool() {
		when, routes := draft.All(), t.routesTo(t.queues)
		if key.IsList() {
			when = t.conditions(key, true)
		}
		if len(t.queues) == 0 {
			routes, when = []route{direct}, draft.All(when, t.implicitQueue())
		}
		add("Merge when the protections pass", "", when, routes)
	}
	add("Queue automatically", "", draft.All(), t.routesTo(subset.Where(t.queues, func(q *queue) bool { return q.autoqueue })))

	label := lists["label"]
	labelled := draft.Condition{Expr: `lib.has_label("automerge")`, Subject: "the label automerge", Claim: "be set", Arrange: func(e *draft.Example, want bool) {
		label.arrange(e, want, func(s string) bool { return s == "automerge" }, "automerge")
	}}
	unreached := subset.Where(t.queues, func(q *queue) bool { return !q.reachable })
	if restriction := t.topLevel("commands_restrictions").get("queue"); restriction != nil && len(unreached) > 0 {
		labelled = draft.All(labelled, t.Untranslated(restriction, "the restriction of the command queue", "any writer can set the label automerge, which takes the command's place"))
	}
	for _, q := range unreached {
		t.Note(q.node, "the queue "+q.name, "no rule leads to it; a writer's label automerge takes the place of the command @mergifyio queue")
	}
	routes := t.routesTo(unreached)
	for i := range routes {
		routes[i].byLabel = true
	}
	add("Queue on request", "A writer's label automerge queues a pull request that meets the queue's conditions.", labelled, routes)

	if len(t.queues) > 0 {
		t.setQueueSettings()
	}
}

// setQueueSettings turns regate's one queue on, and says how the file's queues differ from it.
func (t *translator) setQueueSettings() {
	t.useQueue()
	const largest = 50
	size := min(slices.MinFunc(t.queues, func(x, y *queue) int { return x.batchSize - y.batchSize }).batchSize, largest)
	t.Set("queue.batch_size", size, "")
	for _, q := range t.queues {
		if q.batchSize != size {
			t.Note(q.node, "batch_size of "+q.name, "regate has one batch size, of 50 at most, and the smallest is used")
		}
		if !q.reachable {
			t.Leave(q.node, "the queue "+q.name, "only a command that named it could reach it, since an earlier queue takes every pull request", "Write a rule that allows what this queue took.")
		}
	}
}
