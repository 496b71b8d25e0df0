// Package subset filters a list without changing it. The result is nil only if
// the list is: in a snapshot a nil list is unknown, and an empty one is known.
package subset

import "slices"

// Where returns a new list of the items that match, in their order.
func Where[S ~[]T, T any](list S, match func(T) bool) S {
	return Without(list, func(item T) bool { return !match(item) })
}

// Without returns a new list of the items that do not match, in their order.
func Without[S ~[]T, T any](list S, match func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(list), match)
}
