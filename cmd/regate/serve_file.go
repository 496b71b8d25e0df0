package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"
)

// This file reads serve's settings from a file, and refuses those that would be passed over in silence: one of them may be dry-run.

// readConfigFile gives the file's values to the flags that are not set yet.
func readConfigFile(name string, flags *pflag.FlagSet) error {
	if name == "" {
		return nil
	}
	file := viper.New()
	document, err := readOneDocument(name)
	if err == nil {
		err = file.MergeConfigMap(document)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	for key, given := range document {
		flag := flags.Lookup(key)
		if flag == nil || key == "config-file" || key == "help" {
			return fmt.Errorf("%s: there is no key %q; the keys are the flags of regate serve, and secrets go in the environment", name, key)
		}
		values := []string{file.GetString(key)}
		switch given.(type) {
		case nil, map[string]any:
			return fmt.Errorf("%s: give %s a value as the flag takes it, or leave it out", name, key)
		case []any:
			if _, repeatable := flag.Value.(pflag.SliceValue); !repeatable {
				return fmt.Errorf("%s: %s takes one value, and not a list", name, key)
			}
			values = file.GetStringSlice(key)
		}
		if flag.Changed {
			continue
		}
		for _, value := range values {
			if err := flags.Set(key, value); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// readOneDocument reads YAML in viper's place, which would drop all after a line ---.
func readOneDocument(name string) (document map[string]any, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var more any
	if err := decoder.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || more != nil) {
		return nil, errors.New("it has a second document; remove the line ---")
	}
	return document, nil
}

// checkVariables refuses a variable that differs from a flag's only by its underscores.
// Other unknown ones are usual: Kubernetes sets REGATE_PORT for a service of that name.
func checkVariables(flags *pflag.FlagSet) (err error) {
	letters := strings.NewReplacer("_", "", "-", "").Replace
	flags.VisitAll(func(flag *pflag.Flag) {
		right := "REGATE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		for _, variable := range os.Environ() {
			if name, _, _ := strings.Cut(variable, "="); name != right && strings.EqualFold(letters(name), letters(right)) {
				err = fmt.Errorf("there is no variable %s; write %s", name, right)
			}
		}
	})
	return err
}
