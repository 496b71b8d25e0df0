package regate.rules.pr.release_note_test

import data.regate.fixture
import data.regate.rules.pr.release_note

test_no_note_is_held[name] if {
	some name, pull in {"absent": fixture.pull({}), "empty": fixture.pull({"release_notes": [{"text": ""}]}), "missing input": {}}
	release_note.hold == {"the description has no release note"} with input as pull with data.config.release_notes as true
}

test_a_note_passes[name] if {
	some name, changes in {
		"text": {"release_notes": [{"text": "NONE"}]},
		"label": {"pr": {"labels": ["Release-Note-None"]}},
		"bot": {"pr": {"trusted_bot": true}},
	}
	count(release_note.hold) == 0 with input as fixture.pull(changes) with data.config.release_notes as true
}

test_it_is_off_by_default if count(release_note.hold) == 0 with input as fixture.pull({})
