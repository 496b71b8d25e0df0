package actions

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/text"
)

// Job is the Actions job that regate runs in. Outside one, its methods write nothing.
type Job struct {
	Getenv func(string) string
}

// Active reports whether there is a job.
func (j Job) Active() bool {
	return j.Getenv("GITHUB_ACTIONS") == "true"
}

// Event reads the event that started the job.
func (j Job) Event() (Event, error) {
	name, path := j.Getenv("GITHUB_EVENT_NAME"), j.Getenv("GITHUB_EVENT_PATH")
	if name == "" || path == "" {
		return Event{}, ErrNoEvent
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Event{}, fmt.Errorf("read GITHUB_EVENT_PATH: %w", err)
	}
	return ParseEvent(name, text.Decode(data))
}

// ErrNoEvent means that regate does not run in a job.
var ErrNoEvent = errors.New("there is no Actions event to read; name a pull request as OWNER/REPO#N")

// Run returns the id and the page of the workflow run.
func (j Job) Run() (id int64, url string) {
	if id = j.number("GITHUB_RUN_ID"); id == 0 {
		return 0, ""
	}
	return id, fmt.Sprintf("%s/%s/actions/runs/%d", cmp.Or(j.Getenv("GITHUB_SERVER_URL"), "https://github.com"), j.Getenv("GITHUB_REPOSITORY"), id)
}

// CheckRunID is the job's own check run. The runner has no variable for it, so action.yml sets one.
func (j Job) CheckRunID() int64 {
	return j.number("REGATE_CHECK_RUN_ID")
}

func (j Job) number(name string) int64 {
	n, _ := strconv.ParseInt(j.Getenv(name), 10, 64)
	return n
}

// maxSummary is a little under the 1 MiB past which GitHub drops a step's whole summary.
const maxSummary = 1000 << 10

// Summary adds to the step's summary.
func (j Job) Summary(markdown string) error {
	if len(markdown) > maxSummary {
		markdown = markdown[:strings.LastIndexByte(markdown[:maxSummary], '\n')+1] + "\nThe rest is in the log.\n"
	}
	return j.appendTo("GITHUB_STEP_SUMMARY", markdown)
}

// output sets one of the step's outputs.
func (j Job) output(name, value string) error {
	end := rand.Text() // random, so that no value can contain it
	return j.appendTo("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%s\n", name, end, value, end))
}

func (j Job) appendTo(variable, content string) error {
	path := j.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err == nil {
		_, err = file.WriteString(content)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", variable, err)
	}
	return nil
}

// maxAnnotations is how many of one level the runner keeps for a step.
const maxAnnotations = 10

// annotate writes an annotation for each of the first findings that need a person.
func (j Job) annotate(log io.Writer, decisions []engine.Decision) {
	if !j.Active() {
		return
	}
	written := map[string]int{}
	for _, decision := range decisions {
		for _, f := range decision.Findings {
			level := "notice"
			if f.Blocks() {
				level = "warning"
			}
			if f.Effect == engine.EffectAllow || f.Quiet || written[level] == maxAnnotations {
				continue
			}
			written[level]++
			properties := "title=" + escapeProperty(fmt.Sprintf("#%d %s", decision.Number, f.Rule))
			if f.File != "" {
				properties += ",file=" + escapeProperty(f.File)
			}
			if f.File != "" && f.Line > 0 {
				properties += ",line=" + strconv.Itoa(f.Line)
			}
			fmt.Fprintf(log, "::%s %s::%s\n", level, properties, escapeData(text.Shorten(f.Message, 1000)))
		}
	}
}

func escapeData(s string) string {
	return strings.ReplaceAll(report.Plain(s), "%", "%25")
}

func escapeProperty(s string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(s))
}
