"""Rows of small made-up surveys. docs/characteristic-strength.md works out the eight cores."""

import html
import re

SIZE = {"core_length_mm": 200, "core_diameter_mm": 100}
VELOCITIES = list(range(3800, 4600, 100))
STRENGTHS = [28, 33, 30, 35, 31, 37, 34, 40]
FROM_CORES, FROM_LINE = 25.72, 26.14


def shots(**more):
    """One at each of eight places."""
    return [
        {"location": f"P{number}", "velocity_m_s": velocity} | more
        for number, velocity in enumerate(VELOCITIES, start=1)
    ]


def cores(strengths=STRENGTHS, **more):
    """One at each of those places, with its velocity."""
    return [
        shot | {"measured_mpa": strength} | SIZE | more
        for shot, strength in zip(shots(), strengths, strict=False)
    ]


def traverse(location, velocity_m_s, offset_us, paths=(100, 200, 300, 400)):
    return [
        {
            "location": location,
            "path_mm": path,
            "time_us": round(offset_us + 1000 * path / velocity_m_s, 4),
            "transmission": "indirect",
        }
        for path in paths
    ]


def columns(rows):
    """Rows as the columns that Python's interface takes."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def without(rows, *names):
    return [{name: cell for name, cell in row.items() if name not in names} for row in rows]


def reasons(answer, kind):
    """An answer's notes of one kind, with those that are another note's reason."""
    notes = [getattr(note, "reason", note) for note in answer.own_notes] + answer.own_notes
    return list(dict.fromkeys(note for note in notes if getattr(note, "code", "") == kind.code))


def parts(page):
    """The text of each part of a report, which starts a printed page."""
    pieces = re.sub("</?sub>", "", page.partition("<script>")[0]).split('<table class="part"')[1:]
    texts = [html.unescape(re.sub(r"<[^>]*>", " ", "<" + piece)) for piece in pieces]
    return [" ".join(text.split()) for text in texts]
