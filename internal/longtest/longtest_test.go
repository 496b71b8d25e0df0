package longtest

import (
	"slices"
	"testing"
)

func TestASampleIsRepeatableAndTheFullRunHasEveryCase(t *testing.T) {
	t.Setenv(Variable, "")
	if sample := Sample(t, 1000, 3); len(sample) != 3 || !slices.Equal(sample, Sample(t, 1000, 3)) || len(Sample(t, 2, 3)) != 2 {
		t.Errorf("the sample is %v", sample)
	}
	t.Setenv(Variable, "1")
	if all := Sample(t, 4, 1); !slices.Equal(all, []int{0, 1, 2, 3}) {
		t.Errorf("the full run has %v", all)
	}
}
