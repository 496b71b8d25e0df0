package page

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// browser drives one tab of headless Chromium over the DevTools pipe.
type browser struct {
	t       *testing.T
	to      *os.File
	from    *bufio.Reader
	session string
	lastID  int
	events  []message
}

type message struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

type params = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newBrowser skips the test unless $CHROMIUM, or one on the PATH, is there.
func newBrowser(t *testing.T) *browser {
	program := ""
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil && program == "" {
			program = found
		}
	}
	if program == "" || runtime.GOOS == "windows" {
		t.Skip("needs chromium")
	}
	profile := must(os.MkdirTemp("", "regate-chromium"))
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars", "--remote-debugging-pipe", "--user-data-dir=" + profile}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	commands, to, err := os.Pipe()
	from, answers, err2 := os.Pipe()
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.ExtraFiles = []*os.File{commands, answers}
	if err != nil || err2 != nil || cmd.Start() != nil {
		t.Fatalf("cannot start %s", program)
	}
	commands.Close()
	answers.Close()
	t.Cleanup(func() {
		to.Close() // which ends the browser
		_ = cmd.Wait()
		cancel()
		from.Close()
		os.RemoveAll(profile)
	})
	b := &browser{t: t, to: to, from: bufio.NewReader(from)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Network", "Runtime", "Log"} {
		b.call(domain+".enable", nil, nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	return b
}

func (b *browser) next() (m message) {
	data := must(b.from.ReadBytes(0))
	if err := json.Unmarshal(data[:len(data)-1], &m); err != nil {
		b.t.Fatal(err)
	}
	if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

func (b *browser) call(method string, with params, result any) {
	b.t.Helper()
	b.lastID++
	must(b.to.Write(append(must(json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  params `json:"params,omitzero"`
		Session string `json:"sessionId,omitzero"`
	}{b.lastID, method, with, b.session})), 0)))
	m := b.next()
	for m.ID != b.lastID {
		m = b.next()
	}
	if m.Error != nil || result != nil && json.Unmarshal(m.Result, result) != nil {
		b.t.Fatalf("%s: %s%s", method, m.Error, m.Result)
	}
}

// open loads a page from a file, as people will.
func (b *browser) open(html []byte, fragment, scheme string, width int) {
	name := filepath.Join(b.t.TempDir(), "report.html")
	if err := os.WriteFile(name, html, 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 1000, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
	b.events = nil
	b.call("Page.navigate", params{"url": "file://" + name + fragment}, nil)
	for !slices.ContainsFunc(b.events, func(m message) bool { return m.Method == "Page.loadEventFired" }) {
		b.next()
	}
}

// eval returns a script's value, after the page's own timers.
func (b *browser) eval(script string) string {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", params{"expression": "new Promise((done) => setTimeout(done)).then(() => " + script + ")", "awaitPromise": true, "returnByValue": true}, &answer)
	if answer.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", script, answer.ExceptionDetails)
	}
	return fmt.Sprint(answer.Result.Value)
}

func (b *browser) want(script, want string) {
	b.t.Helper()
	if got := b.eval(script); got != want {
		b.t.Errorf("%s is %q, want %q", script, got, want)
	}
}

func (b *browser) press(key string) {
	event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]}
	if key == "Enter" {
		event["text"] = "\r"
	}
	b.call("Input.dispatchKeyEvent", event, nil)
	event["type"] = "keyUp"
	b.call("Input.dispatchKeyEvent", event, nil)
}

// tabTo presses Tab until the focus is on what the selector matches.
func (b *browser) tabTo(selector string) {
	b.t.Helper()
	for range 150 {
		if b.press("Tab"); b.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %s", selector)
}

// quiet fails if the page asked for anything but itself, or met an error.
func (b *browser) quiet() {
	b.t.Helper()
	for _, m := range b.events {
		var event struct {
			Type    string
			Request struct{ URL string }
		}
		_ = json.Unmarshal(m.Params, &event) // other events have other fields
		// The icon of a date field is the browser's own, from a data: address.
		request := m.Method == "Network.requestWillBeSent" && event.Type != "Document" && !strings.HasPrefix(event.Request.URL, "data:")
		if request || m.Method == "Runtime.exceptionThrown" || m.Method == "Log.entryAdded" {
			b.t.Errorf("%s %.600s", m.Method, m.Params)
		}
	}
}

// screenshot saves the window in the folder $SCREENSHOTS, if that is set.
func (b *browser) screenshot(name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		var image struct{ Data []byte }
		b.call("Page.captureScreenshot", nil, &image)
		if err := os.WriteFile(filepath.Join(dir, name+".png"), image.Data, 0o600); err != nil {
			b.t.Fatal(err)
		}
	}
}
