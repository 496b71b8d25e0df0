package config

import (
	"testing"
	"time"
)

func TestNextBoundary(t *testing.T) {
	now := time.Date(2026, time.March, 27, 10, 0, 0, 0, time.UTC) // a Friday, two days before summer time
	for merge, want := range map[string]string{
		`{}`: "0001-01-01 00:00",
		`{freezes: [{from: 2026-01-01, to: 2026-03-26}]}`:                       "0001-01-01 00:00",
		`{freezes: [{from: 2026-01-01, to: 2026-03-27}]}`:                       "2026-03-28 00:00",
		`{freezes: [{from: 2026-01-01, to: "2026-03-27T21:08"}]}`:               "2026-03-27 21:08",
		`{freezes: [{from: 2026-04-01, to: 2026-04-02}], timezone: Asia/Tokyo}`: "2026-03-31 15:00",
		`{windows: [{from: "09:00", to: "17:00"}]}`:                             "2026-03-27 17:00",
		`{windows: [{from: "09:00", to: "10:00"}]}`:                             "2026-03-28 09:00",
		`{windows: [{days: [thu], from: "22:00", to: "11:00"}]}`:                "2026-03-27 11:00",
		`{windows: [{days: [fri], from: "08:00", to: "09:00"}]}`:                "2026-04-03 08:00",
		`{windows: [{days: [fri]}]}`:                                            "2026-03-28 00:00",
		`{windows: [{days: [mon], from: "09:00"}], timezone: Europe/Berlin}`:    "2026-03-30 07:00",
	} {
		settings := Defaults()
		if err := settings.Apply("regate.yml", []byte("merge: "+merge)); err != nil {
			t.Fatal(err)
		}
		if got := settings.Merge.NextBoundary(now).UTC().Format("2006-01-02 15:04"); got != want {
			t.Errorf("%s: %s, want %s", merge, got, want)
		}
	}
}
