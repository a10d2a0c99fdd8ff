-- Version 3. Order comes from ids, never from times: a Raspberry Pi has no clock.
-- Readings, cores and estimates are only ever added. A correction is a new row that names the old.
-- Only the number or the factor that a core lacked may be filled in.
-- A `key` is its name as the runtime compares names.
-- AUTOINCREMENT never gives an id out twice, as an open page may still hold one that was merged away.
-- A row marked `is_removed` is left out of lists while it holds no active reading or core.

CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    checksum TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    is_removed INTEGER NOT NULL DEFAULT 0,
    merged_into INTEGER REFERENCES projects,
    details TEXT NOT NULL DEFAULT '{}',
    settings TEXT NOT NULL DEFAULT '{}',
    model_id INTEGER REFERENCES models, -- the one in service when the project was last open
    is_archived INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    is_logo INTEGER NOT NULL,
    caption TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE TABLE station (
    project_id INTEGER NOT NULL REFERENCES projects,
    model_id INTEGER REFERENCES models,
    revision INTEGER NOT NULL
);
CREATE TABLE identity (token TEXT NOT NULL);
INSERT INTO identity VALUES (lower(hex(randomblob(16))));
CREATE TABLE regions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    is_small INTEGER NOT NULL DEFAULT 0, -- as the user states
    is_removed INTEGER NOT NULL DEFAULT 0,
    specified_mpa REAL, -- as the user states it for the whole region
    UNIQUE (project_id, key)
);
CREATE TABLE elements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    region_id INTEGER NOT NULL REFERENCES regions,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    is_removed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (region_id, key)
);
CREATE TABLE places (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    region_id INTEGER NOT NULL REFERENCES regions,
    element_id INTEGER NOT NULL REFERENCES elements,
    location TEXT NOT NULL,
    key TEXT NOT NULL,
    specimen TEXT NOT NULL DEFAULT '',
    exclusion_reason TEXT NOT NULL DEFAULT '',
    UNIQUE (element_id, key)
);
CREATE INDEX places_by_region ON places (region_id);
CREATE INDEX places_of_specimens ON places (region_id) WHERE specimen != '';
CREATE TABLE former_names (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL, -- the table of its owner: projects, regions, elements or places
    parent_id INTEGER NOT NULL, -- what its owner was in when it had this name
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    owner_id INTEGER NOT NULL,
    UNIQUE (kind, parent_id, key)
);
CREATE INDEX former_names_by_owner ON former_names (kind, owner_id);
CREATE TABLE exclusions (
    id INTEGER PRIMARY KEY,
    place_id INTEGER NOT NULL REFERENCES places,
    reason TEXT NOT NULL -- empty: included again
);
CREATE INDEX exclusions_by_place ON exclusions (place_id);
CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    place_id INTEGER NOT NULL REFERENCES places,
    turn INTEGER NOT NULL, -- its own id, or that of the first reading that it corrects
    source TEXT NOT NULL,
    clock TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    cells TEXT NOT NULL, -- as they came
    inputs TEXT NOT NULL, -- as they were read
    transmission INTEGER NOT NULL, -- as in its inputs, or -1 for a rebound number alone
    faults TEXT NOT NULL, -- codes with their values, or empty
    estimate_id INTEGER REFERENCES estimates, -- on arrival
    replaced_by INTEGER REFERENCES readings,
    withdrawal_reason TEXT NOT NULL DEFAULT '',
    remarks TEXT NOT NULL DEFAULT ''
);
CREATE INDEX readings_by_place ON readings (place_id);
CREATE INDEX readings_by_turn ON readings (turn);
CREATE INDEX withdrawn_readings ON readings (id) WHERE withdrawal_reason != '';
CREATE INDEX readings_by_transmission ON readings (transmission, place_id);
CREATE TABLE reading_keys (
    project_id INTEGER NOT NULL REFERENCES projects,
    key TEXT NOT NULL,
    reading_id INTEGER NOT NULL REFERENCES readings,
    PRIMARY KEY (key, project_id)
) WITHOUT ROWID;
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    kind TEXT NOT NULL, -- the table that its rows go to: readings or cores
    name TEXT NOT NULL,
    label TEXT NOT NULL DEFAULT '' -- the element of its numbered points
);
CREATE TABLE imports (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    clock TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    account TEXT NOT NULL, -- as it was printed
    undone_by INTEGER REFERENCES imports
);
CREATE TABLE revisions (
    source_id INTEGER NOT NULL REFERENCES sources,
    import_id INTEGER NOT NULL REFERENCES imports,
    file_name TEXT NOT NULL,
    PRIMARY KEY (source_id, import_id)
) WITHOUT ROWID;
CREATE TABLE source_rows (
    id INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources,
    added_by INTEGER NOT NULL, -- an import, as is the next
    removed_by INTEGER,
    region TEXT NOT NULL, -- this and the next three are as the sheet gave them
    element TEXT NOT NULL,
    location TEXT NOT NULL,
    exclusion TEXT NOT NULL,
    is_named_as_typed INTEGER NOT NULL, -- not so from versions 1 and 2
    place_id INTEGER NOT NULL REFERENCES places,
    measured TEXT NOT NULL,
    mark TEXT NOT NULL, -- its place and what was measured, to find a copy by
    typed INTEGER NOT NULL, -- a checksum of its cells
    content TEXT NOT NULL, -- as it was read
    item_id INTEGER NOT NULL -- the reading or the core
);
CREATE INDEX source_rows_by_source ON source_rows (source_id);
CREATE INDEX source_rows_by_place ON source_rows (place_id);
CREATE INDEX source_rows_by_mark ON source_rows (mark) WHERE removed_by IS NULL;
CREATE TABLE watched_files (
    path TEXT PRIMARY KEY, -- from version 1, only the name, and then the next two are null
    modified_ns INTEGER,
    constants TEXT, -- the name=value arguments that it was read with
    project_id INTEGER NOT NULL REFERENCES projects,
    source_id INTEGER REFERENCES sources,
    import_id INTEGER REFERENCES imports, -- of its source's latest revision then
    open_rows INTEGER NOT NULL -- how many of its last rows came from a line with no ending
) WITHOUT ROWID;
CREATE TABLE column_answers (
    task TEXT NOT NULL,
    headers TEXT NOT NULL, -- a sheet's, sorted
    renames TEXT NOT NULL, -- what each answered header is read as
    constants TEXT NOT NULL, -- values for every row, of inputs that such a sheet lacks
    PRIMARY KEY (task, headers)
) WITHOUT ROWID;
CREATE TABLE cores (
    id INTEGER PRIMARY KEY,
    place_id INTEGER NOT NULL REFERENCES places,
    measured_mpa REAL NOT NULL,
    length_mm REAL,
    diameter_mm REAL,
    basis TEXT, -- where it has no length and diameter
    stated TEXT NOT NULL, -- its own rebound, age and the like
    last_turn INTEGER NOT NULL, -- it pairs with its place's readings up to this turn
    withdrawal_reason TEXT NOT NULL DEFAULT '',
    laboratory_number TEXT NOT NULL DEFAULT '',
    remarks TEXT NOT NULL DEFAULT '',
    factor REAL -- the laboratory's own, to a 2:1 core
);
CREATE INDEX cores_by_place ON cores (place_id);
CREATE TABLE plant (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    fields TEXT NOT NULL -- its name, model, materials, target and limits, as typed
);
CREATE TABLE plant_batches (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    file_name TEXT NOT NULL,
    results TEXT NOT NULL, -- as in SITE.json
    account TEXT NOT NULL -- how the file was read
);
CREATE TABLE designs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    mixes TEXT NOT NULL, -- as the command's rows
    pages TEXT NOT NULL -- what is printed for each mix
);

-- From here on, history. Today's results are always worked out anew from the tables above.
CREATE TABLE calibrations (
    id INTEGER PRIMARY KEY,
    region_id INTEGER NOT NULL REFERENCES regions,
    transmission INTEGER NOT NULL,
    model_id INTEGER NOT NULL REFERENCES models,
    cores TEXT NOT NULL, -- as in SITE.json; null once a region has none
    problem TEXT NOT NULL -- why the region's cores give no calibration
);
CREATE INDEX calibrations_by_region ON calibrations (region_id, transmission);
CREATE TABLE estimates (
    id INTEGER PRIMARY KEY,
    place_id INTEGER NOT NULL REFERENCES places,
    model_id INTEGER NOT NULL REFERENCES models,
    calibration_id INTEGER REFERENCES calibrations,
    velocity_m_s REAL,
    strength_mpa REAL,
    lower_mpa REAL,
    upper_mpa REAL,
    status TEXT NOT NULL,
    cores INTEGER NOT NULL,
    reason TEXT NOT NULL -- as it was printed
);
CREATE INDEX estimates_by_place ON estimates (place_id);

-- Lets a running station renew what it remembers of a region, without reading all of it again.
CREATE TABLE place_changes (
    id INTEGER PRIMARY KEY,
    place_id INTEGER NOT NULL,
    stamp INTEGER NOT NULL DEFAULT (random()) -- tells it from a change that was rolled back
);
CREATE TRIGGER reading_added AFTER INSERT ON readings
    BEGIN INSERT INTO place_changes (place_id) VALUES (new.place_id); END;
CREATE TRIGGER reading_changed
    AFTER UPDATE OF place_id, inputs, faults, withdrawal_reason ON readings
    BEGIN INSERT INTO place_changes (place_id) VALUES (old.place_id), (new.place_id); END;
CREATE TRIGGER reading_deleted AFTER DELETE ON readings
    BEGIN INSERT INTO place_changes (place_id) VALUES (old.place_id); END;
CREATE TRIGGER place_moved AFTER UPDATE OF region_id ON places
    BEGIN INSERT INTO place_changes (place_id) VALUES (new.id); END;

CREATE VIEW named_places AS
SELECT p.id, r.project_id, p.region_id, r.name AS region, e.name AS element, p.location,
    p.exclusion_reason, p.specimen, p.element_id
FROM places p
CROSS JOIN regions r ON r.id = p.region_id
CROSS JOIN elements e ON e.id = p.element_id;
