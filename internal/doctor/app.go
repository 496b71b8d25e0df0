package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/appsetup"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
)

// This file checks the server's GitHub App.

// deliverySample is how many of the latest webhooks show whether they arrive.
const deliverySample = 100

// App is the App that a server runs as.
type App struct {
	*github.App
	ID int64
	// URL is the server's public address, if it was given one.
	URL string
}

// appFacts are all that the App's checks look at.
type appFacts struct {
	App
	setup      *github.AppSetup
	deliveries optional[[]github.Delivery]
}

var appChecks = []namedCheck{
	{name: "app", run: (*exam).appLogin},
	{name: "grants", run: (*exam).appGrants},
	{name: "webhook", run: (*exam).appWebhook},
	{name: "deliveries", run: (*exam).appDeliveries},
	{name: "installations", run: (*exam).appInstallations},
}

// ExamineApp checks the App's registration, webhook and installations.
func ExamineApp(ctx context.Context, app App) (findings []Finding, err error) {
	f := &appFacts{App: app}
	if f.setup, err = app.ReadSetup(ctx); err != nil {
		return nil, err
	}
	deliveries, _, err := app.Deliveries(ctx, time.Time{}, deliverySample)
	if err != nil && !errors.Is(err, pull.ErrRefused) && !errors.Is(err, pull.ErrNotFound) {
		return nil, err
	}
	f.deliveries = newOptional(deliveries, err)
	return (&facts{app: f}).runAll(appChecks), nil
}

func (e *exam) appLogin() string {
	return fmt.Sprintf("the key is that of %s, the App %d of %s", e.app.setup.Slug, e.app.ID, e.app.setup.Owner)
}

// lacks reports whether the grants fall short of a permission, and else which of its events they lack.
func lacks(g github.Grants, p appsetup.Permission) (permission bool, events []string) {
	if level := g.Permissions[p.Name]; level == "" || level == "read" && p.Level == "write" {
		return true, nil
	}
	return false, subset.Without(p.Events, func(event string) bool { return slices.Contains(g.Events, event) })
}

func (e *exam) appGrants() string {
	const page = "under Permissions & events in the App's settings"
	granted := e.app.setup.Grants
	// With administration: read, the server also hears of changes to branch rules.
	needed := map[string]string{"administration": "read"}
	for _, p := range appsetup.Permissions {
		needed[p.Name] = p.Level
		switch permission, events := lacks(granted, p); {
		case permission:
			e.note(failOrWarn(!p.Optional), "Grant it "+page+".", "the App lacks %s: %s, so %s", p.Name, p.Level, p.Without)
		case len(events) > 0:
			e.note(failOrWarn(!p.Optional), "Subscribe "+page+".", "the App is not sent %s, so such a change waits for the next sweep", strings.Join(events, ", "))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(granted.Permissions)) {
		if level := granted.Permissions[name]; needed[name] != level && needed[name] != "write" {
			e.note(Warn, "Take it away "+page+".", "the App has %s: %s, which is more than regate uses", name, level)
		}
	}
	return "the App has the permissions and events that regate needs, and no other permission"
}

func (e *exam) appWebhook() string {
	const page = "under General in the App's settings"
	s := e.app.setup
	address, err := url.Parse(s.HookURL)
	if err != nil || s.HookURL == "" {
		e.note(Fail, "Turn it on "+page+", with the server's address and "+appsetup.WebhookPath+".", "the App has no webhook")
		return ""
	}
	shown := address.Scheme + "://" + address.Host + address.Path // a proxy's password may be in the rest
	if want := strings.TrimRight(e.app.URL, "/") + appsetup.WebhookPath; !strings.HasSuffix(shown, want) {
		e.note(Warn, "Unless a proxy passes them on, change the webhook's address "+page+".", "events go to %s, and the server takes them at %s", shown, want)
	}
	if !s.HookHasSecret {
		e.note(Fail, "Set one "+page+", and the same in REGATE_WEBHOOK_SECRET.", "the App's webhook has no secret, so the server refuses every event")
	}
	if s.HookContentType == "form" {
		e.note(Fail, "Set its content_type to json with PATCH /app/hook/config.", "events are sent as forms, and the server reads JSON")
	}
	if address.Scheme != "https" || s.HookSkipsTLSCheck {
		e.note(Warn, "Use https, with SSL verification on, "+page+".", "events hold private text, and others on the way to %s could read them", shown)
	}
	return "signed events go to " + shown
}

func (e *exam) appDeliveries() string {
	all := e.app.deliveries.value
	failed := subset.Where(all, func(d github.Delivery) bool { return d.Failed })
	switch {
	case e.app.deliveries.err != nil:
		e.note(Unknown, "", "whether events arrive: %v", e.app.deliveries.err)
	case len(all) == 0:
		e.note(Unknown, "Start the server, comment on a pull request, and run doctor again.", "whether events arrive: GitHub has sent none lately")
	case all[0].Failed && all[0].Status == 401:
		e.note(Fail, "Set REGATE_WEBHOOK_SECRET to the App's webhook secret, and let no proxy ask GitHub to sign in.", "the latest event was refused with 401")
	case all[0].Failed:
		e.note(Fail, "See that the server runs and that GitHub can reach it. Advanced, in the App's settings, shows each answer.",
			"the latest event did not arrive, on %s; %d of the last %d did not", all[0].At.UTC().Format("2006-01-02 15:04 UTC"), len(failed), len(all))
	case len(failed) > 0:
		e.note(Warn, "The server catches up on those by itself.", "events arrive now, but %d of the last %d did not", len(failed), len(all))
	}
	return fmt.Sprintf("the latest events arrived: %d of %d", len(all), len(all))
}

func (e *exam) appInstallations() string {
	s := e.app.setup
	if len(s.Installations) == 0 {
		e.note(Fail, "Choose Install App in its settings.", "the App is installed nowhere")
	}
	var accounts []string
	for _, i := range s.Installations {
		accounts = append(accounts, i.Account)
		if i.Suspended {
			e.note(Fail, "Unsuspend it under GitHub Apps in that account's settings.", "the installation on %s is suspended", i.Account)
		}
		for _, p := range appsetup.Permissions {
			lacking, _ := lacks(i.Grants, p)
			if appLacks, _ := lacks(s.Grants, p); lacking && !appLacks {
				e.note(failOrWarn(!p.Optional), "An owner must accept the App's request, under GitHub Apps in that account's settings.",
					"%s has not accepted %s: %s, so %s", i.Account, p.Name, p.Level, p.Without)
			}
		}
	}
	return "the App is installed on " + strings.Join(accounts, ", ")
}
