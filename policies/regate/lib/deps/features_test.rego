package regate.lib.deps_test

import data.regate.lib.deps

_python := {
	"name": "docker.io/library/python", "ecosystem": "docker", "scope": "production", "from": "3.12", "to": "3.14",
	"type": "minor", "breaking": false, "announced": true, "direct": true,
}

test_a_feature_release_counts_as_major if {
	not deps.covered(_python)
	deps.covered(_python) with data.config.deps.auto_merge as ["major"]
	deps.covered(object.union(_python, {"type": "patch"}))
	deps.breaking == {_python} with input.updates as [_python]
}

test_a_library_of_the_same_name_has_no_feature_releases if {
	deps.covered(object.union(_python, {"name": "python", "ecosystem": "npm"}))
}

test_a_database_has_feature_releases_only_as_an_image if {
	deps.feature_release(object.union(_python, {"name": "mysql"}))
	not deps.feature_release(object.union(_python, {"name": "mysql", "ecosystem": "rubygems"}))
}

test_a_branch_of_nixos_is_a_feature_release if {
	deps.feature_release(object.union(_python, {"name": "home-manager", "to": "release-24.11"}))
}

test_settings_add_feature_releases if {
	django := object.union(_python, {"name": "Django", "ecosystem": "pypi"})
	not deps.feature_release(django)
	deps.feature_release(django) with data.config.deps.feature_releases as ["django"]
}

test_an_indirect_update_counts_by_its_type if {
	updates := [object.union(_python, {"name": "a", "type": kind, "announced": false, "direct": false}) |
		some kind in ["major", "downgrade", "minor", "unknown"]
	]
	counted := deps.counted with input.updates as updates
	{update.type | some update in counted} == {"major", "downgrade"}
}

test_prepare_is_no_install_script if {
	update := object.union(_python, {"name": "a", "install_scripts": ["prepare", "postinstall"]})
	deps.new_scripts == {"a 3.12 → 3.14": {"postinstall"}} with input.updates as [update]
}
