package queue

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Where a repository keeps its queues.
const (
	// StateBranch has one file, StateFile.
	StateBranch = "regate/queue-state"
	StateFile   = "queue.json"
	// StagingPrefix and a base's name make the branch that CI tests.
	StagingPrefix = "regate/queue/"
	// ScratchPrefix and a base's name make the branch on which a batch is put together.
	ScratchPrefix = "regate/scratch/"
)

const formatVersion = 1

// State is all of a repository's queues, by base branch.
type State map[string]*Queue

type stored struct {
	Version int   `json:"version"`
	Queues  State `json:"queues"`
}

// Decode reads what [State.Encode] wrote.
func Decode(data []byte) (State, error) {
	var file stored
	err := json.Unmarshal(data, &file)
	if file.Version > formatVersion {
		return nil, fmt.Errorf("%s on the branch %s has version %d, and this regate reads %d; upgrade regate", StateFile, StateBranch, file.Version, formatVersion)
	}
	if err == nil && (file.Version < 1 || file.Queues == nil || slices.Contains(slices.Collect(maps.Values(file.Queues)), nil)) {
		err = errors.New("it lacks its version or a queue")
	}
	if err != nil {
		return nil, fmt.Errorf("%s on the branch %s is damaged (%w); delete that branch, and the queue fills again", StateFile, StateBranch, err)
	}
	return file.Queues, nil
}

// Encode gives equal states equal bytes.
func (s State) Encode() []byte {
	tidy := s.Clone()
	for _, q := range tidy {
		q.Members, q.Failures, q.Events = orNil(q.Members), orNil(q.Failures), orNil(q.Events)
	}
	data, _ := json.MarshalIndent(stored{Version: formatVersion, Queues: tidy}, "", "  ") // it holds only plain values
	return append(data, '\n')
}

func orNil[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

// Clone returns a copy that can be changed by itself.
func (s State) Clone() State {
	c := State{}
	for base, q := range s {
		c[base] = q.Clone()
	}
	return c
}

// Bases lists the base branches in order.
func (s State) Bases() []string {
	return slices.Sorted(maps.Keys(s))
}
