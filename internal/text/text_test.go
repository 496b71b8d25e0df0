package text

import "testing"

func TestDecode(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":             "a: é\nb\n",
		"mark and CRLF":     "\xef\xbb\xbfa: é\r\nb\r\n",
		"CR only":           "a: é\rb\r",
		"UTF-16 LE":         "\xff\xfea\x00:\x00 \x00\xe9\x00\r\x00\n\x00b\x00\n\x00",
		"UTF-16 BE":         "\xfe\xff\x00a\x00:\x00 \x00\xe9\x00\n\x00b\x00\n",
		"UTF-16 LE no mark": "a\x00:\x00 \x00\xe9\x00\n\x00b\x00\n\x00",
	} {
		if got := string(Decode([]byte(saved))); got != "a: é\nb\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLine(t *testing.T) {
	if got := Line(" a\r\n::error::b\x1b[2J\u202ec\xff"); got != "a ::error::b [2J c\ufffd" {
		t.Errorf("got %q", got)
	}
}

func TestShorten(t *testing.T) {
	if short, cut := Shorten("ééé", 3), Shorten("éééé", 3); short != "ééé" || cut != "éé…" {
		t.Errorf("got %q and %q", short, cut)
	}
}

func TestClosest(t *testing.T) {
	keys := []string{"labels", "required"}
	if near, far := Closest("Requierd", keys), Closest("timeout", keys); near != "required" || far != "" {
		t.Errorf("got %q and %q", near, far)
	}
}
