version: 2
project_name: regate

builds:
  - main: ./cmd/regate
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    mod_timestamp: "{{ .CommitTimestamp }}"
    ldflags:
      - -s -w -X github.com/regate-dev/regate/internal/version.release=v{{ .Version }}
      # So that `regate init` names the repository and the tag that it came from.
      - >-
        {{ if isEnvSet "GITHUB_REPOSITORY" }}-X
        github.com/regate-dev/regate/internal/setup.releasedAction={{ .Env.GITHUB_REPOSITORY }}@v{{ .Version }}{{ end }}

# action/download.sh depends on these names.
archives:
  - name_template: "regate_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*]

checksum:
  name_template: checksums.txt
  algorithm: sha256

snapshot:
  version_template: 0.0.0-snapshot

release:
  prerelease: auto

changelog:
  sort: asc
