package regate.lib.deps

# METADATA
# description: |
#   Whether an update is a minor one of something that numbers its feature releases that
#   way, such as Python 3.12 to 3.13. deps.feature_releases adds to the built-in list.
feature_release(update) if {
	update.type == "minor"
	_numbers_features(update)
}

_numbers_features(update) if {
	not update.ecosystem in _libraries
	regex.match(_feature_names, lower(update.name))
}

# Any flake that follows NixOS has a branch for each release.
_numbers_features(update) if regex.match(`^(?:nixos|nixpkgs|nix-darwin|release)-\d\d\.(?:05|11)(?:-|$)`, update.to)

# A database's image. The libraries of these names follow semantic versioning.
_numbers_features(update) if {
	update.ecosystem == "docker"
	regex.match(`(?:^|/)(?:mysql|mariadb)$`, lower(update.name))
}

_numbers_features(update) if {
	count(data.config.deps.feature_releases) > 0
	_matches(data.config.deps.feature_releases, update)
}

# In these registries such a name is a library's, not the language's.
_libraries := {"cargo", "go", "helm", "hex", "maven", "npm", "nuget", "pub", "terraform"}

_feature_names := sprintf(`(?:^|[/:])(?:%s)$`, [concat("|", [
	"python", "cpython", "python-versions", "python-prebuild", "pypy",
	"ruby", "ruby-prebuild", "jruby", "php", "php-prebuild", "perl",
	"ubuntu", "nixos", "nixpkgs",
])])
