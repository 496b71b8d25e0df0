#!/usr/bin/env bash
# Builds the action's own source, without the server and the databases, which
# would add much to the download and the build of each job.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# The job's own Go settings are for another program.
unset GOOS GOARCH GOFLAGS
export CGO_ENABLED=0 GOWORK=off GOTOOLCHAIN=auto

cd "$source_dir" || exit
if ! go build -buildvcs=false -trimpath -tags noserver -o "$bin/$binary" \
  -ldflags "-s -w -X github.com/regate-dev/regate/internal/version.release=$BUILD_NAME" ./cmd/regate; then
  annotate error "regate cannot be built; the runner needs Go and its modules, or else set the input version to a release"
  exit 1
fi
echo "Built $("$bin/$binary" version)"
