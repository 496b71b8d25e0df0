# shellcheck shell=bash
# Shared by the steps of action.yml. They must run on macOS, whose bash is 3.2.
set -euo pipefail

# On Windows the runner's paths have backslashes, which bash's tools misread.
source_dir=$(cd "${GITHUB_ACTION_PATH//\\//}" && pwd)
bin=${RUNNER_TEMP//\\//}/regate-bin
binary=regate
if [[ $RUNNER_OS == Windows ]]; then
  binary=regate.exe
fi
export source_dir bin binary

# annotate LEVEL MESSAGE
annotate() {
  local message=${2//%/%25}
  message=${message//$'\r'/%0D}
  echo "::$1 title=regate::${message//$'\n'/%0A}"
}

# output NAME VALUE, for a value of one line.
output() {
  echo "$1=$2" >>"$GITHUB_OUTPUT"
}

fetch() {
  curl --fail --silent --show-error --connect-timeout 10 --max-time 120 "$@"
}
