package versions

import "testing"

func TestRange(t *testing.T) {
	for _, c := range []struct {
		versions string
		in, out  []string
	}{
		{">=9", []string{"9.0.0", "v10", "^9.1.0", "==9.0", "9.0.0-rc.1", "9.1-alpine", "9.0.0.1", ">=8,<10", "<10,>=8", "^8 || ^9", "~> 9.1", "9.*"},
			[]string{"8.57.1", ">=7, <9", "^7 || ^8", "9abcdef", "latest", ""}},
		{">=0.27, <0.28", []string{"v0.27.3"}, []string{"v0.26.9", "v0.28.0"}},
		{">9 <=11", []string{"10.0.0", "11.9.0"}, []string{"9.9.9", "12.0.0"}},
		{">9.1.2, <=9.2.0", []string{"9.1.3", "9.2.0", "9.2.0.1"}, []string{"9.1.2", "9.2.1"}},
		{"~>1.2 || 3 - 4", []string{"1.2.9", "4.5.0", "jdk-3.1@sha256:ab"}, []string{"1.3.0", "5.0.0"}},
		{"9.x || 11", []string{"9.4.0", "11.2.0"}, []string{"10.0.0"}},
	} {
		r, err := ParseRange(c.versions)
		if err != nil {
			t.Fatal(err)
		}
		for want, versions := range map[bool][]string{true: c.in, false: c.out} {
			for _, version := range versions {
				if r.Admits(version) != want {
					t.Errorf("%q admits %q = %v", c.versions, version, !want)
				}
			}
		}
	}
	for _, bad := range []string{"", "nine", ">=", "=>9", ">=10 <9", "[9,10)"} {
		if _, err := ParseRange(bad); err == nil {
			t.Errorf("ParseRange(%q) gave no error", bad)
		}
	}
}

func FuzzRange(f *testing.F) {
	f.Add(">=1, <2 || 3.x", "^1.2")
	f.Fuzz(func(t *testing.T, written, version string) {
		if r, err := ParseRange(written); err == nil {
			r.Admits(version)
		}
		if v, ok := Highest(version); ok && len(v.Numbers) == 0 {
			t.Errorf("%q has no numbers", version)
		}
	})
}
