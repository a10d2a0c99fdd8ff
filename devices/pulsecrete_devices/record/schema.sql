-- Version 1. Order comes from ids, never from times: a Raspberry Pi has no clock.
-- Readings, cores and estimates are only ever added. A correction is a new row that names the old.

CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    checksum TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    details TEXT NOT NULL DEFAULT '{}'
);
CREATE TABLE station (
    project_id INTEGER NOT NULL REFERENCES projects,
    model_id INTEGER REFERENCES models,
    revision INTEGER NOT NULL
);
CREATE TABLE regions (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL COLLATE NOCASE,
    UNIQUE (project_id, name)
);
CREATE TABLE elements (
    id INTEGER PRIMARY KEY,
    region_id INTEGER NOT NULL REFERENCES regions,
    name TEXT NOT NULL COLLATE NOCASE,
    UNIQUE (region_id, name)
);
CREATE TABLE locations (
    id INTEGER PRIMARY KEY,
    region_id INTEGER NOT NULL REFERENCES regions,
    element_id INTEGER NOT NULL REFERENCES elements,
    name TEXT NOT NULL COLLATE NOCASE,
    specimen TEXT NOT NULL DEFAULT '' COLLATE NOCASE,
    x_m REAL,
    y_m REAL,
    exclusion_reason TEXT NOT NULL DEFAULT '',
    -- From here on, what its readings come to.
    shots INTEGER NOT NULL DEFAULT 0,
    velocity_m_s REAL,
    transmission INTEGER NOT NULL DEFAULT 0,
    possible_defect INTEGER NOT NULL DEFAULT 0,
    inputs TEXT NOT NULL DEFAULT '{}',
    fault TEXT NOT NULL DEFAULT '',
    caution TEXT NOT NULL DEFAULT '',
    estimate_id INTEGER REFERENCES estimates,
    UNIQUE (element_id, name)
);
CREATE INDEX locations_by_region ON locations (region_id, transmission);
CREATE INDEX locations_by_specimen ON locations (region_id, specimen) WHERE specimen != '';
CREATE TABLE exclusions (
    id INTEGER PRIMARY KEY,
    location_id INTEGER NOT NULL REFERENCES locations,
    reason TEXT NOT NULL -- empty: included again
);
CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    location_id INTEGER NOT NULL REFERENCES locations,
    source TEXT NOT NULL,
    clock TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    cells TEXT NOT NULL, -- as they came
    inputs TEXT NOT NULL, -- as they were read
    fault TEXT NOT NULL,
    caution TEXT NOT NULL,
    estimate_id INTEGER REFERENCES estimates,
    replaced_by INTEGER REFERENCES readings,
    withdrawal_reason TEXT NOT NULL DEFAULT ''
);
CREATE INDEX readings_by_location ON readings (location_id);
CREATE TABLE reading_keys (
    project_id INTEGER NOT NULL REFERENCES projects,
    key TEXT NOT NULL,
    reading_id INTEGER NOT NULL REFERENCES readings,
    PRIMARY KEY (key, project_id)
) WITHOUT ROWID;
CREATE TABLE cores (
    id INTEGER PRIMARY KEY,
    location_id INTEGER NOT NULL REFERENCES locations,
    measured_mpa REAL NOT NULL,
    length_mm REAL NOT NULL,
    diameter_mm REAL NOT NULL,
    rebound REAL,
    withdrawal_reason TEXT NOT NULL DEFAULT ''
);
CREATE INDEX cores_by_location ON cores (location_id);
CREATE TABLE calibrations (
    id INTEGER PRIMARY KEY,
    region_id INTEGER NOT NULL REFERENCES regions,
    transmission INTEGER NOT NULL,
    model_id INTEGER NOT NULL REFERENCES models,
    cores TEXT NOT NULL, -- as in SITE.json; null once a region has none
    problem TEXT NOT NULL -- why these cores give no calibration
);
CREATE INDEX calibrations_by_region ON calibrations (region_id, transmission);
CREATE TABLE estimates (
    id INTEGER PRIMARY KEY,
    location_id INTEGER NOT NULL REFERENCES locations,
    model_id INTEGER NOT NULL REFERENCES models,
    calibration_id INTEGER REFERENCES calibrations,
    velocity_m_s REAL,
    strength_mpa REAL,
    lower_mpa REAL,
    upper_mpa REAL,
    status TEXT NOT NULL,
    cores INTEGER NOT NULL,
    reason TEXT NOT NULL
);

CREATE VIEW places AS
SELECT l.*, r.project_id, r.name AS region, e.name AS element, s.strength_mpa, s.lower_mpa,
    s.upper_mpa, s.status, s.cores, s.reason, s.model_id, s.calibration_id
FROM locations l
JOIN regions r ON r.id = l.region_id
JOIN elements e ON e.id = l.element_id
LEFT JOIN estimates s ON s.id = l.estimate_id;

CREATE VIEW shots AS
SELECT g.*, r.project_id, l.region_id, r.name AS region, e.name AS element, l.name AS location,
    s.velocity_m_s, s.strength_mpa, s.lower_mpa, s.upper_mpa, s.status, s.cores, s.reason,
    s.model_id, s.calibration_id
FROM readings g
CROSS JOIN locations l ON l.id = g.location_id
CROSS JOIN regions r ON r.id = l.region_id
CROSS JOIN elements e ON e.id = l.element_id
LEFT JOIN estimates s ON s.id = g.estimate_id;

INSERT INTO projects (id, name) VALUES (1, 'Survey');
INSERT INTO station VALUES (1, NULL, 0);
