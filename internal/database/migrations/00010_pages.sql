-- What the server's pages keep beside the audit records. Times are Unix seconds,
-- and repositories, logins and teams are in lower case.

-- +goose Up

-- The id is a hash of the browser's cookie, and the token is sealed with that cookie.
CREATE TABLE page_sessions (
    id         TEXT PRIMARY KEY,
    token      BYTEA NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX page_sessions_expiry ON page_sessions (expires_at);

-- Each pull request as its last run saw it. A record is added only when the
-- outcome changes, so the last record may lack an approval or a finished check.
CREATE TABLE page_pulls (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    open       BOOLEAN NOT NULL,
    listed     BOOLEAN NOT NULL, -- open, or closed to wait for upstream
    stage      TEXT NOT NULL,
    author     TEXT NOT NULL,
    words      TEXT NOT NULL,    -- what a search looks in
    created_at BIGINT NOT NULL,
    judged_at  BIGINT NOT NULL,
    summary    BYTEA NOT NULL,   -- JSON, for lists
    detail     BYTEA NOT NULL,   -- JSON, for its own page
    PRIMARY KEY (repository, number)
);
CREATE INDEX page_pulls_listed ON page_pulls (listed, repository, stage, open, created_at, number, author, words);

-- The logins and teams whose approval a pull request waits for, and the logins who have given theirs.
CREATE TABLE page_reviewers (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    name       TEXT NOT NULL,
    awaited    BOOLEAN NOT NULL,
    PRIMARY KEY (repository, number, name)
);
CREATE INDEX page_reviewers_name ON page_reviewers (name, awaited);

-- What the last run in a repository saw of its policy and its merge queues.
CREATE TABLE page_repositories (
    repository TEXT PRIMARY KEY,
    broken     TEXT NOT NULL,
    queues     BYTEA -- null while nothing is queued
);

-- +goose Down
DROP TABLE page_repositories;
DROP TABLE page_reviewers;
DROP TABLE page_pulls;
DROP TABLE page_sessions;
