package config

// Holder lets a public type carry settings without showing them in its API: the
// type embeds a Holder under an unexported name, and internal packages call [Of].
type Holder struct{ settings *Settings }

// Hold returns a Holder of the settings.
func Hold(settings *Settings) Holder { return Holder{settings} }

func (h Holder) held() *Settings { return h.settings }

// Of returns the settings that an engine was loaded with. They are shared, so
// the caller must not change them.
func Of(engine interface{ held() *Settings }) *Settings { return engine.held() }
