// Package browsertest drives headless Chromium, for tests of pages.
package browsertest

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

// Browser drives one tab of headless Chromium over the DevTools pipe.
type Browser struct {
	// T is the test that failures are reported to.
	T       *testing.T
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

// Params are those of a DevTools method.
type Params = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// New skips the test unless $CHROMIUM, or one on the PATH, is there.
func New(t *testing.T) *Browser {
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
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars", "--remote-debugging-pipe", "--user-data-dir=" + profile}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	commands, to, err := os.Pipe()
	from, answers, err2 := os.Pipe()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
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
	b := &Browser{T: t, to: to, from: bufio.NewReader(from)}
	var tab struct{ TargetID, SessionID string }
	b.Call("Target.createTarget", Params{"url": "about:blank"}, &tab)
	b.Call("Target.attachToTarget", Params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Network", "Runtime", "Log"} {
		b.Call(domain+".enable", nil, nil)
	}
	b.Call("Emulation.setFocusEmulationEnabled", Params{"enabled": true}, nil)
	return b
}

func (b *Browser) next() (m message) {
	data := must(b.from.ReadBytes(0))
	if err := json.Unmarshal(data[:len(data)-1], &m); err != nil {
		b.T.Fatal(err)
	}
	if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

// Call calls a DevTools method, and decodes its answer into result unless that is nil.
func (b *Browser) Call(method string, with Params, result any) {
	b.T.Helper()
	b.lastID++
	must(b.to.Write(append(must(json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  Params `json:"params,omitzero"`
		Session string `json:"sessionId,omitzero"`
	}{b.lastID, method, with, b.session})), 0)))
	m := b.next()
	for m.ID != b.lastID {
		m = b.next()
	}
	if m.Error != nil || result != nil && json.Unmarshal(m.Result, result) != nil {
		b.T.Fatalf("%s: %s%s", method, m.Error, m.Result)
	}
}

// Open loads a page from a file, as people will.
func (b *Browser) Open(html []byte, fragment, scheme string, width int) {
	name := filepath.Join(b.T.TempDir(), "report.html")
	if err := os.WriteFile(name, html, 0o600); err != nil {
		b.T.Fatal(err)
	}
	b.Emulate(scheme, width, 1000)
	b.Visit("file://" + name + fragment)
}

// Emulate sets the window's size, and its colour scheme to light or dark.
func (b *Browser) Emulate(scheme string, width, height int) {
	b.Call("Emulation.setDeviceMetricsOverride", Params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.Call("Emulation.setEmulatedMedia", Params{"features": []Params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// Visit loads an address.
func (b *Browser) Visit(address string) {
	b.Load(func() { b.Call("Page.navigate", Params{"url": address}, nil) })
}

// Load calls leave, and waits for the next page.
func (b *Browser) Load(leave func()) {
	b.events = nil
	leave()
	for !slices.ContainsFunc(b.events, func(m message) bool { return m.Method == "Page.loadEventFired" }) {
		b.next()
	}
}

// Eval returns a script's value, after the page's own timers.
func (b *Browser) Eval(script string) string {
	b.T.Helper()
	var answer struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	b.Call("Runtime.evaluate", Params{"expression": "new Promise((done) => setTimeout(done)).then(() => " + script + ")", "awaitPromise": true, "returnByValue": true}, &answer)
	if answer.ExceptionDetails != nil {
		b.T.Fatalf("%s: %s", script, answer.ExceptionDetails)
	}
	return fmt.Sprint(answer.Result.Value)
}

// Want fails unless a script has that value.
func (b *Browser) Want(script, want string) {
	b.T.Helper()
	if got := b.Eval(script); got != want {
		b.T.Errorf("%s is %q, want %q", script, got, want)
	}
}

// WantText fails unless the first element that a selector matches shows each of the texts.
func (b *Browser) WantText(selector string, texts ...string) {
	b.T.Helper()
	got := b.Eval(fmt.Sprintf("document.querySelector(%q).innerText", selector))
	for _, want := range texts {
		if !strings.Contains(got, want) {
			b.T.Errorf("%s reads %q, without %q", selector, got, want)
		}
	}
}

// Press presses Tab, Enter or Escape.
func (b *Browser) Press(key string) {
	event := Params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]}
	if key == "Enter" {
		event["text"] = "\r"
	}
	b.Call("Input.dispatchKeyEvent", event, nil)
	event["type"] = "keyUp"
	b.Call("Input.dispatchKeyEvent", event, nil)
}

// TabTo presses Tab until the focus is on what the selector matches.
func (b *Browser) TabTo(selector string) {
	b.T.Helper()
	for range 150 {
		if b.Press("Tab"); b.Eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
	}
	b.T.Fatalf("the keyboard does not reach %s", selector)
}

// Quiet fails if the page met an error, or asked for anything but itself and the addresses under those allowed.
func (b *Browser) Quiet(allowed ...string) {
	b.T.Helper()
	for _, m := range b.events {
		var event struct {
			Type    string
			Request struct{ URL string }
		}
		_ = json.Unmarshal(m.Params, &event) // other events have other fields
		// The icon of a date field is the browser's own, from a data: address.
		request := m.Method == "Network.requestWillBeSent" && event.Type != "Document" &&
			!slices.ContainsFunc(append(allowed, "data:"), func(prefix string) bool { return strings.HasPrefix(event.Request.URL, prefix) })
		if request || m.Method == "Runtime.exceptionThrown" || m.Method == "Log.entryAdded" {
			b.T.Errorf("%s %.600s", m.Method, m.Params)
		}
	}
}

// Screenshot saves the window in the folder $SCREENSHOTS, if that is set.
func (b *Browser) Screenshot(name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		var image struct{ Data []byte }
		b.Call("Page.captureScreenshot", nil, &image)
		if err := os.WriteFile(filepath.Join(dir, name+".png"), image.Data, 0o600); err != nil {
			b.T.Fatal(err)
		}
	}
}
