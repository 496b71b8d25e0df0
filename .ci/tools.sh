# shellcheck shell=bash
# Installs the pinned tools and puts them on PATH. To have them in your own shell:
#   source .ci/tools.sh && install_tools

conda_packages=(
  act=0.2.87 actionlint=1.7.12 conftest=0.68.0 golangci-lint=2.12.2
  goreleaser=2.11.2 jq=1.8.1 opa=1.17.0 regal=0.39.0 shellcheck=0.11.0
)
npm_packages=(@octokit/openapi@24.0.0 @octokit/graphql-schema@16.0.0 @octokit/webhooks-examples@7.6.1 typescript@5.9.3)

# need COMMAND ADVICE
need() {
  command -v "$1" >/dev/null && return
  echo ".ci: $1 is not on PATH; $2" >&2
  return 1
}

# folder_for KIND PIN... names a cache folder that changes with the pins.
folder_for() {
  echo "${REGATE_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/regate-ci}/$1-$(echo "$*" | cksum | cut -d' ' -f1)"
}

install_programs() {
  local folder package
  folder=$(folder_for programs "${conda_packages[@]}")
  if [[ ! -e $folder/.complete ]]; then
    need micromamba "install it (https://mamba.readthedocs.io), as it fetches ${conda_packages[*]}" || return
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "${conda_packages[@]}" || return
    touch "$folder/.complete"
  fi
  export PATH=$folder/bin:$PATH
  for package in "${conda_packages[@]}"; do
    need "${package%=*}" "remove $folder to install it again" || return
  done
}

install_schemas() {
  local folder
  folder=$(folder_for schemas "${npm_packages[@]}")
  if [[ ! -e $folder/.complete ]]; then
    need npm "install Node.js, as npm fetches GitHub's published schemas and TypeScript" || return
    mkdir -p "$folder"
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error "${npm_packages[@]}" || return
    touch "$folder/.complete"
  fi
  export REGATE_TEST_OCTOKIT=$folder/node_modules/@octokit
  export PATH=$folder/node_modules/.bin:$PATH
}

install_browser() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ! command -v chromium >/dev/null && command -v apt-get >/dev/null; then
    ((EUID == 0)) || as_root=(sudo --non-interactive "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -qq --yes --no-install-recommends chromium >/dev/null
  fi
  need chromium "install it, as the tests of the HTML report open it"
}

# A test skips when its tool is missing, so a missing tool fails here.
install_tools() {
  need go "install the version in go.mod from https://go.dev/dl" &&
    need git "install it" &&
    need curl "install it, as the action downloads with it" &&
    install_programs && install_schemas && install_browser
}
