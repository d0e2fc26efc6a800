-- A store in format version 1, which every later release must open. Never edit it.
PRAGMA application_id = 1148480869;
PRAGMA user_version = 1;
CREATE TABLE runs (
    key TEXT PRIMARY KEY,
    dataset TEXT NOT NULL,
    learner TEXT NOT NULL,
    repeat INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    tie_seed INTEGER,
    matrix TEXT NOT NULL,
    correct BLOB NOT NULL,
    leaves INTEGER,
    depth INTEGER,
    seconds REAL NOT NULL,
    tuned TEXT NOT NULL,
    tree TEXT
);
INSERT INTO runs VALUES
    ('a1', 'weather', 'gain', 0, 1, NULL, '[[3.0, 1.0], [0.0, 4.0]]', X'EF', 5, 2, 0.25, '{"max_depth": 2}',
     '{"format_version": 1}'),
    ('b2', 'weather', 'majority', 0, 1, NULL, '[[1.5, 0.0], [2.0, 0.0]]', X'80', NULL, NULL, 0.01, '{}', NULL);
