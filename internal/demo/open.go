//go:build !noserver

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/queue"
)

// openDays is the time between the end of the history and now, in which the open pull requests were opened.
const openDays = 6

const lintReport = `<checkstyle><file name="web/wishlist.py">
<error line="12" severity="error" message="Undefined name 'basket_id'" source="F821"/>
<error line="31" severity="warning" message="Local variable 'total' is assigned to but never used" source="F841"/>
</file></checkstyle>`

const renderedDiff = "<!-- add-pr-comment:helmrelease -->\n\n```diff\n" + `--- HelmRelease: tools/backup ClusterRole: tools/backup

+++ HelmRelease: tools/backup ClusterRole: tools/backup

@@ -0,0 +1,14 @@

+---
+apiVersion: rbac.authorization.k8s.io/v1
+kind: ClusterRole
+metadata:
+  name: backup
+rules:
+- apiGroups:
+  - ''
+  resources:
+  - secrets
+  verbs:
+  - get
+  - list
+
` + "```"

// openPulls opens a pull request for each way of waiting.
func (d *demo) openPulls(ctx context.Context) {
	const gap = 9 * time.Hour
	d.storefront.Commit("main", githubtest.Commit{Author: "admin", Message: "Turn the merge queue on", Files: githubtest.Files{
		settingsFile: extends + "merge:\n  auto: approved\nqueue:\n  enabled: true\n  batch_size: 2\n",
	}})
	blocked, issue := d.update(d.storefront, "chartkit", "major"), d.upstream.Issue()
	d.after(ctx, time.Hour, blocked, func() { setChecks(blocked, "failure") })
	d.after(ctx, gap, blocked, func() {
		blocked.Comment("writer", fmt.Sprintf("/regate blocked-by %s the plugin does not load in 3.0", issue.Ref()))
	})

	major := d.update(d.storefront, "imagery", "major")
	d.after(ctx, gap, major, func() { setChecks(major, "success"); major.RequestReview("writer") })

	ledger := change(d.payments, "teammate", "Split the ledger by currency", "ledger/split.py", 80)
	d.after(ctx, gap, ledger, func() { setChecks(ledger, "success") })

	backup := change(d.platform, "writer", "Update Helm release backup to v1.9.0", "clusters/production/backup.yaml", 4)
	d.after(ctx, gap, backup, func() { setChecks(backup, "success"); backup.Comment(githubtest.Actions, renderedDiff) })

	d.openWishList(ctx)

	typo := d.handbook.Open(githubtest.PR{Author: "outsider", Fork: true, Title: "Explain the <details> element in the style guide", Files: githubtest.Files{"style.md": "Fold long logs.\n"}})
	d.after(ctx, gap, typo, func() { setChecks(typo, "success") })

	ready := change(d.handbook, "writer", "Describe the on-call handover", "on-call.md", 30)
	d.after(ctx, gap, ready, func() { setChecks(ready, "success"); ready.Approve("reviewer") })

	d.reports.Commit("main", githubtest.Commit{Author: "admin", Message: "Require a ticket", Files: githubtest.Files{
		".github/regate/ticket.rego": "package regate.rules.team.ticket\n\nhold contains \"it names no ticket\" if not contains(input.pr.titel, \"REP-\")\n",
	}})
	held := change(d.reports, "teammate", "Add the weekly sales report", "weekly.sql", 40)
	d.after(ctx, gap, held, func() { setChecks(held, "success") })

	change(d.mobile, "teammate", "Support the dark theme", "theme.kt", 20)
	d.openQueued()
}

func (d *demo) openWishList(ctx context.Context) {
	p := change(d.storefront, "teammate", "Let customers share a wish list", "web/wishlist.py", 60)
	d.after(ctx, time.Hour, p, func() { setChecks(p, "in_progress") })
	d.after(ctx, time.Hour, p, func() {
		setChecks(p, "success")
		p.Approve("maintainer")
		p.Review("reviewer", "CHANGES_REQUESTED", "Where is it stored?")
	})
	d.after(ctx, 9*time.Hour, p, func() {
		head := p.Push(githubtest.Commit{Message: "Store the lists", Files: githubtest.Files{"db/0042_wish_lists.up.sql": "CREATE TABLE wish_lists (id int);\n"}})
		setChecks(p, "success")
		d.storefront.Artifact(head, githubtest.Artifact{Name: "lint-python", Files: githubtest.Files{"ruff.xml": lintReport}})
	})
}

// openQueued leaves the queueing to the server. A batch's CI runs until a live event ends it.
func (d *demo) openQueued() {
	d.github.SetNow(time.Now().Add(-40 * time.Minute))
	d.github.OnPush(func(push githubtest.Push) {
		if push.StartsCI && push.Branch == queue.StagingPrefix+"main" {
			setBatchChecks(push.Repo, push.After, "in_progress")
		}
	})
	authors := []string{"writer", "teammate", "writer"}
	for i, title := range []string{"Show delivery dates in the basket", "Retry failed image uploads", "Drop the old coupon page"} {
		p := change(d.storefront, authors[i], title, fmt.Sprintf("src/queued%d.py", i), 25)
		setChecks(p, "success")
		p.Approve("reviewer")
	}
	running := change(d.storefront, "teammate", "Preload the product fonts", "src/fonts.py", 8)
	setChecks(running, "in_progress")
	running.Approve("reviewer")
}

func setBatchChecks(r *githubtest.Repo, commit, state string) {
	for _, name := range []string{"build", "test"} {
		r.Check(commit, githubtest.Check{Name: name, State: state, Event: "push"})
	}
}

// liveEvent takes a new pull request one step towards the queue, and at every sixth step also lets a batch pass.
func (d *demo) liveEvent(step int) string {
	if staged := d.storefront.Tip(queue.StagingPrefix + "main"); step%6 == 5 && staged != "" {
		setBatchChecks(d.storefront, staged, "success")
	}
	switch step % 3 {
	case 0:
		d.live = change(d.storefront, "teammate", pick(d, verbs...)+" "+pick(d, subjects["storefront"]...), fmt.Sprintf("src/live%d.py", step), 20)
		setChecks(d.live, "in_progress")
		return fmt.Sprint("teammate opened ", d.live.Ref())
	case 1:
		setChecks(d.live, "success")
		return fmt.Sprint("CI passed on ", d.live.Ref())
	}
	d.live.Approve("reviewer")
	return fmt.Sprint("reviewer approved ", d.live.Ref())
}
