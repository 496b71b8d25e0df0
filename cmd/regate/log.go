package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/report"
)

func (a *app) logFlags(root *cobra.Command) {
	addChoice(root, root.PersistentFlags(), &a.logLevel, "log-level", "the least that is logged", []string{"info", "debug", "warn", "error"})
	addChoice(root, root.PersistentFlags(), &a.logFormat, "log-format", "the form of the log on standard error", []string{"text", "json"})
}

// log writes to standard error.
func (a *app) log() logrus.FieldLogger {
	logger := &logrus.Logger{Out: a.stderr, Formatter: textLog{}, Level: logrus.InfoLevel}
	if level, err := logrus.ParseLevel(a.logLevel); err == nil { // shell completion runs before flags are read
		logger.Level = level
	}
	if a.logFormat == "json" {
		logger.Formatter = jsonLog{}
	}
	return logger
}

// progress is where a long command says how far it has come. Those lines are for
// people, so a JSON log and a level above info leave them out.
func (a *app) progress() io.Writer {
	if a.logFormat == "json" || a.logLevel == "warn" || a.logLevel == "error" {
		return io.Discard
	}
	return a.stderr
}

// textLog writes in the form of regate's errors. Only at the level debug does it show the fields.
type textLog struct{}

func (textLog) Format(entry *logrus.Entry) ([]byte, error) {
	line := entry.Message
	if entry.Level == logrus.WarnLevel {
		line = "warning: " + line
	}
	if entry.Logger.IsLevelEnabled(logrus.DebugLevel) {
		for _, key := range slices.Sorted(maps.Keys(entry.Data)) {
			line += fmt.Sprintf(" %s=%q", key, fmt.Sprint(entry.Data[key]))
		}
	}
	return []byte("regate: " + report.Plain(line) + "\n"), nil
}

// jsonLog keeps a pull request's text from starting a command in an Actions log.
type jsonLog struct{}

func (jsonLog) Format(entry *logrus.Entry) ([]byte, error) {
	line, err := new(logrus.JSONFormatter).Format(entry)
	return []byte(strings.ReplaceAll(string(line), "##[", `#\u0023[`)), err
}
