-- The server's working state. All of it can be rebuilt from GitHub. Columns that
-- end in _ms are Unix milliseconds, and other times are Unix seconds.

-- +goose Up

-- A thing that one worker at a time works on: a pull request, a queue, a sweep.
CREATE TABLE server_subjects (
    key           TEXT PRIMARY KEY,
    repository_id BIGINT NOT NULL DEFAULT 0,
    lane          TEXT NOT NULL DEFAULT 'events', -- the River queue of its job
    seq           BIGINT NOT NULL DEFAULT 0,      -- counts its events
    done          BIGINT NOT NULL DEFAULT 0,      -- the seq that the last finished run saw
    owner         TEXT NOT NULL DEFAULT '',
    lease_ms      BIGINT NOT NULL DEFAULT 0,
    since_ms      BIGINT NOT NULL DEFAULT 0,      -- its oldest event that no run has finished, or 0
    ended_ms      BIGINT NOT NULL DEFAULT 0,      -- the end of its last run
    polls         BIGINT NOT NULL DEFAULT 0,      -- runs in a row that waited for GitHub to catch up
    state         TEXT NOT NULL DEFAULT '',       -- a pull request's status after its last run
    problem       TEXT NOT NULL DEFAULT ''        -- why its last run failed
);
CREATE INDEX server_subjects_waiting ON server_subjects (repository_id, lane) WHERE seq > done;

CREATE TABLE server_installations (
    id               BIGINT PRIMARY KEY,
    account          TEXT NOT NULL DEFAULT '',
    suspended        BOOLEAN NOT NULL DEFAULT FALSE,
    listed           BOOLEAN NOT NULL DEFAULT FALSE, -- its repositories have been listed
    generation       BIGINT NOT NULL DEFAULT 0,      -- goes up when its tokens must be made anew
    limited_until_ms BIGINT NOT NULL DEFAULT 0,
    next_write_ms    BIGINT NOT NULL DEFAULT 0,
    sweep_after      BIGINT NOT NULL DEFAULT 0       -- when routine sweeps are within their share again
);

-- What GitHub last said of a rate limit. resource is core or graphql.
CREATE TABLE server_budgets (
    installation_id BIGINT NOT NULL,
    resource        TEXT NOT NULL,
    remaining       BIGINT NOT NULL,
    total           BIGINT NOT NULL,
    reset           BIGINT NOT NULL,
    PRIMARY KEY (installation_id, resource)
);

CREATE TABLE server_repositories (
    id              BIGINT PRIMARY KEY, -- GitHub's, which outlasts renames and transfers
    installation_id BIGINT NOT NULL,    -- 0, with archived set, once the App has lost it
    name            TEXT NOT NULL,      -- OWNER/REPO
    archived        BOOLEAN NOT NULL DEFAULT FALSE,
    activity        TEXT NOT NULL DEFAULT '',        -- changes with its pushes and open pull requests
    state           TEXT NOT NULL DEFAULT 'unknown', -- unknown, gated, ungated or action
    workflow        TEXT NOT NULL DEFAULT '',        -- the file that runs the Action
    named           BOOLEAN NOT NULL DEFAULT FALSE,  -- the organisation's policy names it
    changes         BIGINT NOT NULL DEFAULT 1,       -- counts the events that may change its state
    surveyed        BIGINT NOT NULL DEFAULT 0,       -- the count of changes that state is for
    surveyed_at     BIGINT NOT NULL DEFAULT 0,
    gated_since     BIGINT NOT NULL DEFAULT 0,       -- its oldest status that a sweep has seen
    reads_groups    BOOLEAN NOT NULL DEFAULT FALSE,  -- its policy asks who is in a team
    queue_active    BOOLEAN NOT NULL DEFAULT FALSE,
    waiting         BOOLEAN NOT NULL DEFAULT FALSE,  -- it needs sweeps although nothing is known to be open
    routine         BOOLEAN NOT NULL DEFAULT FALSE,  -- its next sweep counts against the share
    swept_at        BIGINT NOT NULL DEFAULT 0,
    swept_changes   BIGINT NOT NULL DEFAULT 0        -- the count of changes that its last whole sweep saw
);
CREATE INDEX server_repositories_installation ON server_repositories (installation_id, swept_at);
CREATE UNIQUE INDEX server_repositories_name ON server_repositories (lower(name));

-- The heads of open pull requests. One keeps its former heads for some minutes.
CREATE TABLE server_heads (
    repository_id BIGINT NOT NULL,
    number        BIGINT NOT NULL,
    sha           TEXT NOT NULL,
    base          TEXT NOT NULL,
    seen_ms       BIGINT NOT NULL,
    PRIMARY KEY (repository_id, number, sha)
);
CREATE INDEX server_heads_sha ON server_heads (repository_id, sha);

-- The shared policies that a repository's own rests on.
CREATE TABLE server_shared (
    repository_id BIGINT NOT NULL,
    source        TEXT NOT NULL, -- OWNER/REPO in lower case
    rev           TEXT NOT NULL,
    PRIMARY KEY (source, rev, repository_id)
);
CREATE INDEX server_shared_repository ON server_shared (repository_id);

-- The pull requests that are to join or leave a merge queue.
CREATE TABLE server_queue_changes (
    repository_id BIGINT NOT NULL,
    number        BIGINT NOT NULL,
    seq           BIGINT NOT NULL,
    PRIMARY KEY (repository_id, number)
);

CREATE TABLE server_values (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- +goose Down
DROP TABLE server_values;
DROP TABLE server_queue_changes;
DROP TABLE server_shared;
DROP TABLE server_heads;
DROP TABLE server_repositories;
DROP TABLE server_budgets;
DROP TABLE server_installations;
DROP TABLE server_subjects;
