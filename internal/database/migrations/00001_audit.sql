-- The audit store. The bytes in head and data are the files of a directory store,
-- and are what is hashed and signed. All other columns are copies for queries.
-- Times are Unix seconds, and repository is today's owner/name in lower case.

-- +goose Up

-- The chain that a repository's records are added to has its name. One that has
-- ended is named "imported:" or "renamed:" and the id of its first record.
CREATE TABLE audit_chains (
    name       TEXT PRIMARY KEY,
    repository TEXT NOT NULL DEFAULT '', -- today's name; empty if an imported chain spans several
    head       BYTEA,
    signed     BOOLEAN NOT NULL DEFAULT FALSE
);

-- Facts and policies, named after their hashes. Chains share them.
CREATE TABLE audit_blobs (
    name TEXT PRIMARY KEY,
    data BYTEA NOT NULL
);

CREATE TABLE audit_records (
    id          TEXT PRIMARY KEY,
    chain       TEXT NOT NULL REFERENCES audit_chains (name),
    sequence    BIGINT NOT NULL,
    file        TEXT NOT NULL,
    kind        TEXT NOT NULL,    -- decision or actions
    repository  TEXT NOT NULL,
    number      BIGINT NOT NULL,
    head_sha    TEXT NOT NULL,
    time        BIGINT NOT NULL,
    recorded_at BIGINT NOT NULL,
    decision_id TEXT NOT NULL,    -- the decision that actions are for; a decision's own id
    verdict     TEXT NOT NULL,    -- verdict, author and policy are empty for actions
    author      TEXT NOT NULL,    -- in lower case
    policy      TEXT NOT NULL,    -- the digest
    trial       BOOLEAN NOT NULL, -- from a trial or a dry run: nothing was done about it
    merged      BOOLEAN NOT NULL, -- it has a merge that succeeded
    failed      BOOLEAN NOT NULL, -- it has an action that failed
    data        BYTEA NOT NULL,
    UNIQUE (chain, sequence)
);
CREATE INDEX audit_records_pull ON audit_records (repository, number, recorded_at, sequence);
CREATE INDEX audit_records_repository ON audit_records (repository, time);
CREATE INDEX audit_records_time ON audit_records (time, repository, kind, verdict, trial);

-- A pull request's latest decision, and what has become of it since.
CREATE TABLE audit_pulls (
    repository    TEXT NOT NULL,
    number        BIGINT NOT NULL,
    decision_id   TEXT NOT NULL REFERENCES audit_records (id),
    head_sha      TEXT NOT NULL,
    title         TEXT NOT NULL,
    author        TEXT NOT NULL,   -- in lower case
    url           TEXT NOT NULL,
    base          TEXT NOT NULL,
    state         TEXT NOT NULL,   -- open, closed or merged
    verdict       TEXT NOT NULL,
    trial         BOOLEAN NOT NULL,
    created_at    BIGINT NOT NULL,
    decided_at    BIGINT NOT NULL,
    verdict_since BIGINT NOT NULL, -- when the verdict last changed
    updated_at    BIGINT NOT NULL, -- the time of its last record of either kind
    PRIMARY KEY (repository, number)
);
CREATE INDEX audit_pulls_state ON audit_pulls (state, repository, updated_at);
CREATE INDEX audit_pulls_author ON audit_pulls (author, state);
CREATE INDEX audit_pulls_updated ON audit_pulls (updated_at);

-- +goose Down
DROP TABLE audit_pulls;
DROP TABLE audit_records;
DROP TABLE audit_blobs;
DROP TABLE audit_chains;
