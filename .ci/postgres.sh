# shellcheck shell=bash
# Runs a PostgreSQL for the tests, on loopback and in a temporary folder. In your own shell:
#   source .ci/tools.sh && source .ci/postgres.sh && start_postgres

postgres_package=postgresql=17

# postgres_tool NAME ARGUMENT... runs as nobody under root, which PostgreSQL refuses.
postgres_tool() {
  local as_user=()
  ((EUID != 0)) || as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
  (cd "$postgres_folder" && "${as_user[@]}" "$postgres_folder/programs/bin/$1" "${@:2}")
}

# start_postgres sets REGATE_TEST_POSTGRES, unless that names a server already.
start_postgres() {
  local password port
  [[ -z ${REGATE_TEST_POSTGRES:-} ]] || return 0
  need micromamba "install it (https://mamba.readthedocs.io), as it fetches $postgres_package" || return
  # The programs go here too, since nobody cannot enter root's cache.
  postgres_folder=$(mktemp -d /tmp/regate-postgres.XXXXXX)
  chmod 755 "$postgres_folder"
  micromamba create --yes --quiet --prefix "$postgres_folder/programs" --channel conda-forge "$postgres_package" || return
  password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  mkdir -m 700 "$postgres_folder/run"
  echo "$password" >"$postgres_folder/run/password"
  ((EUID != 0)) || chown -R nobody "$postgres_folder/run"
  postgres_tool initdb --pgdata run/data --username regate --pwfile run/password --auth scram-sha-256 \
    --encoding UTF8 --no-locale --no-sync >/dev/null || return
  for _ in 1 2 3 4 5; do
    port=$((20000 + RANDOM % 10000))
    if postgres_tool pg_ctl start --pgdata run/data --log run/log --silent \
      --options "-h 127.0.0.1 -p $port -k '' -c fsync=off -c max_connections=400"; then
      export REGATE_TEST_POSTGRES="postgres://regate:$password@127.0.0.1:$port/postgres?sslmode=disable"
      return
    fi
  done
  cat "$postgres_folder/run/log" >&2
  return 1
}

stop_postgres() {
  [[ -n ${postgres_folder:-} ]] || return 0
  if [[ -e $postgres_folder/run/data/postmaster.pid ]]; then
    postgres_tool pg_ctl stop --pgdata run/data --mode immediate --silent
  fi
  rm -rf "$postgres_folder"
  unset postgres_folder REGATE_TEST_POSTGRES
}
