package inputs

import (
	"cmp"
	"encoding/json"
)

// List is a list that == can compare, so that a [Commit] can be compared and be
// the key of a map. To JSON and to policies it is an array. The zero List is empty.
type List[T string | Trailer] struct {
	encoded string
}

// ListOf returns the List of the items.
func ListOf[T string | Trailer](items []T) List[T] {
	if len(items) == 0 {
		return List[T]{}
	}
	encoded, _ := json.Marshal(items) // it holds only strings
	return List[T]{string(encoded)}
}

// Items returns a copy of the items.
func (l List[T]) Items() (items []T) {
	if l.encoded != "" {
		_ = json.Unmarshal([]byte(l.encoded), &items) // ListOf wrote it
	}
	return items
}

// MarshalJSON writes the items as an array.
func (l List[T]) MarshalJSON() ([]byte, error) {
	return []byte(cmp.Or(l.encoded, "[]")), nil
}

// UnmarshalJSON reads an array.
func (l *List[T]) UnmarshalJSON(data []byte) error {
	var items []T
	err := json.Unmarshal(data, &items)
	*l = ListOf(items)
	return err
}
