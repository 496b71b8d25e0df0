//go:build !noserver

package server

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/github"
)

// processVariable makes the test binary a replica, which can be killed and measured by itself.
const processVariable = "REGATE_TEST_REPLICA"

var signingKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

type processOptions struct {
	AppID                          int64
	Key, Secret, APIURL, Database  string
	WriteInterval, Timeout, Repeat time.Duration
}

func TestMain(m *testing.M) {
	if text := os.Getenv(processVariable); text != "" {
		if err := serveAsProcess(text); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// serveAsProcess prints its address, and stops when its standard input ends.
func serveAsProcess(text string) error {
	var o processOptions
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	db := must(database.Open(ctx, o.Database))
	defer db.Close()
	s := must(New(Options{
		AppID: o.AppID, AppKey: o.Key, WebhookSecret: o.Secret, GitHub: github.Options{APIURL: o.APIURL}, DB: db, Records: audit.Options{Key: signingKey},
		Log:           &logrus.Logger{Out: os.Stderr, Formatter: new(logrus.JSONFormatter), Level: logrus.InfoLevel},
		WriteInterval: o.WriteInterval, runTimeout: o.Timeout, tickEvery: o.Repeat, catchUpEvery: o.Repeat,
	}))
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	fmt.Println(listener.Addr())
	return s.Serve(ctx, listener)
}

type process struct {
	*replica
	cmd *exec.Cmd
}

func (w *world) spawn(o processOptions) *process {
	o.AppID, o.Key, o.Secret, o.APIURL = w.app.ID, w.app.Key, w.app.Secret, w.github.URL
	cmd := exec.CommandContext(context.Background(), must(os.Executable()))
	cmd.Env, cmd.Stderr = append(os.Environ(), processVariable+"="+string(must(json.Marshal(o)))), &w.log
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	p := &process{cmd: cmd, replica: &replica{stop: sync.OnceFunc(func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	})}}
	w.t.Cleanup(p.kill)
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		w.t.Fatalf("the replica did not start: %v", err)
	}
	p.url, w.replica = "http://"+strings.TrimSpace(address), p.replica
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	p.stop()
}
