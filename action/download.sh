#!/usr/bin/env bash
# Puts a released binary in place. Failing that, the output build-key asks the
# later steps to build one.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

release_tag='^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$'

if command -v sha256sum >/dev/null; then
  hasher=(sha256sum)
else
  hasher=(shasum -a 256)
fi

sha256() { "${hasher[@]}" | cut -d' ' -f1; }

lower() { tr '[:upper:]' '[:lower:]' <<<"$1"; }

# archive_name TAG gives the name that .goreleaser.yaml gives.
archive_name() {
  local os arch format=tar.gz
  os=$(lower "${RUNNER_OS/macOS/darwin}")
  arch=$(lower "${RUNNER_ARCH/X64/amd64}")
  if [[ $os == windows ]]; then
    format=zip
  fi
  echo "regate_${1#v}_${os}_$arch.$format"
}

# download TAG runs in a scratch folder, and prints why it failed.
download() {
  local url=${WITH_DOWNLOAD_URL:-$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download}
  local archive want=${WITH_CHECKSUM#sha256:} got
  url=${url%/}/$1
  archive=$(archive_name "$1")
  fetch --location --retry 2 --output "$archive" --url "$url/$archive" 2>&1 || return
  if [[ -z $want ]]; then
    fetch --location --retry 2 --output checksums.txt --url "$url/checksums.txt" 2>&1 || return
    want=$(awk -v name="$archive" '$2 == name { print $1 }' checksums.txt)
  fi
  got=$(sha256 <"$archive")
  if [[ $got != "$(lower "$want")" ]]; then
    echo "the checksum of $archive is $got, but should be ${want:-listed in checksums.txt}"
    return 1
  fi
  case $archive in
    *.zip) unzip -q "$archive" "$binary" 2>&1 || return ;;
    *) tar -xzf "$archive" "$binary" 2>&1 || return ;;
  esac
  chmod +x "$binary" && "./$binary" version 2>&1 && mv "$binary" "$bin/"
}

# A ref can move, so a build is known by what goes into it.
source_digest() {
  cd "$source_dir" &&
    find go.mod go.sum action/build.sh cmd engine inputs internal policies -name testdata -prune -o -type f ! -name '*_test.go' -print0 |
    LC_ALL=C sort -z | xargs -0 "${hasher[@]}" | sha256
}

version=$WITH_VERSION
if [[ -z $version && $ACTION_REF =~ $release_tag ]]; then
  version=$ACTION_REF
elif [[ v$version =~ $release_tag ]]; then
  version=v$version
elif [[ ${version:=source} != source && ! $version =~ $release_tag ]]; then
  annotate error "the input version is \"$version\"; give a release's tag such as v1.2.3, or source"
  exit 1
fi

rm -rf "$bin"
mkdir -p "$bin"
if [[ $version != source ]]; then
  scratch=$(mktemp -d "$bin.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  if said=$(cd "$scratch" && download "$version"); then
    echo "Downloaded $said"
    exit
  fi
  annotate warning "the release $version cannot be used, so the action's own source is built instead: $said"
fi

name=$(tr -cd 'A-Za-z0-9._/+-' <<<"$ACTION_REF")
digest=$(source_digest)
output bin "$bin"
output build-name "$name"
output build-key "regate-$RUNNER_OS-$RUNNER_ARCH-$name-$digest"
