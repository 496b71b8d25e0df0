package subset_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/regate-dev/regate/internal/subset"
)

func TestWhereAndWithout(t *testing.T) {
	even := func(n int) bool { return n%2 == 0 }
	for name, test := range map[string]struct{ list, where, without []int }{
		"mixed":               {[]int{3, 2, 1, 4}, []int{2, 4}, []int{3, 1}},
		"no match is not nil": {[]int{1}, []int{}, []int{1}},
		"empty stays empty":   {[]int{}, []int{}, []int{}},
		"nil stays nil":       {nil, nil, nil},
	} {
		list := slices.Clone(test.list)
		if got := subset.Where(list, even); !reflect.DeepEqual(got, test.where) {
			t.Errorf("%s: Where = %#v, want %#v", name, got, test.where)
		}
		if got := subset.Without(list, even); !reflect.DeepEqual(got, test.without) {
			t.Errorf("%s: Without = %#v, want %#v", name, got, test.without)
		}
		if !slices.Equal(list, test.list) {
			t.Errorf("%s: the list has changed to %v", name, list)
		}
	}
}
