"""What counts as a place, and what a place's shots come to."""

import numpy as np
import pytest
from pytest import approx

import pulsecrete
from pulsecrete.sheets.reading.reader import ROWS_PER_BLOCK
from surveys import FROM_CORES, FROM_LINE, columns, cores, shots, traverse, without
from worded import NoteWith, codes_in, notes_in

UPV = pulsecrete.load("upv")
VOID = {"location": "V", "velocity_m_s": 1500}


def strength_at(velocity, **more):
    return UPV.predict({"velocity_m_s": velocity} | more).strength_mpa[0]


def test_more_shots_at_a_strong_place_change_nothing(calibrate):
    repeats = [shots()[-1] | {"location": " p8"}] * 10
    assert calibrate(cores(), [*shots(), *repeats]).from_line == approx(FROM_LINE, abs=0.005)


def test_suggested_cores_are_at_different_sound_places(cli, save):
    rows = [shot | {"velocity_m_s": shot["velocity_m_s"] + n} for shot in shots() for n in range(3)]
    voids = [VOID, VOID | {"velocity_m_s": 3500}, VOID | {"velocity_m_s": 3510}]
    repaired = {"location": "R", "velocity_m_s": 3300, "exclusion_reason": "mortar"}
    survey = [*rows, *voids, repaired]
    chosen = [row["location"] for row in cli("suggest", "upv", save("s.csv", survey)).rows]
    assert len(set(chosen)) == 3
    assert not {"V", "R"} & set(chosen)
    assert [survey[row]["location"] for row in UPV.suggest(columns(survey))] == chosen


def test_a_cored_place_is_not_suggested_again():
    site = UPV.calibrate(columns(cores()[:7]))
    assert UPV.suggest(columns(shots()), 3, site).tolist() == [7]


def test_each_shot_of_a_traverse_gets_the_places_value(cli, save):
    rows = traverse("T", 4000, offset_us=12)
    expected = strength_at(4000, transmission="indirect")
    printed = cli("predict", "upv", save("s.csv", rows), "--format", "json").json
    assert [row["strength_mpa"] for row in printed] == approx([expected] * 4)
    assert UPV.predict(columns(rows)).strength_mpa == approx([expected] * 4)
    assert "from_traverse" in codes_in(printed[0]["reason"])


def test_a_traverse_may_straddle_the_blocks_of_a_long_file(cli, save):
    filler = [{"location": "D", "path_mm": 300, "time_us": 75}] * (2 * ROWS_PER_BLOCK - 1)
    printed = cli("predict", "upv", save("s.csv", [*filler, *traverse("T", 4000, 12)])).rows
    assert len(printed) == len(filler) + 4
    assert len({row["strength_mpa"] for row in printed[-4:]}) == 1


def test_a_traverse_with_no_location_is_cautioned_on_each_row():
    reasons = UPV.predict(columns(without(traverse("T", 4000, 12), "location"))).reason
    assert all("unnamed_traverse" in codes_in(reason) for reason in reasons)


@pytest.mark.parametrize("paths", [(100, 200, 300, 400), (25, 100, 175)])
def test_a_straight_traverse_with_an_offset_is_sound(paths, calibrate):
    rows = traverse("T", 3500, 24, paths)
    assert calibrate(cores(), [*shots(), *rows]).from_line == approx(FROM_LINE, abs=0.005)
    assert not any("defect" in reason for reason in UPV.predict(columns(rows)).reason)


@pytest.mark.parametrize("delays", [(150, 150, 150, 150), (0, 0, 120, 120)])
def test_a_traverse_that_no_offset_explains_is_a_possible_defect(delays, calibrate):
    rows = traverse("T", 3500, 0)
    for row, delay in zip(rows, delays, strict=True):
        row["time_us"] += delay
    assert NoteWith("open_defects", places=("T",)) in notes_in(
        calibrate(cores(), [*shots(), *rows]).said
    )


def test_excluding_a_name_that_two_places_have_asks_which(calibrate):
    voids = [VOID | {"location": "Bottom", "element": element} for element in ("C1", "C2")]
    survey = [*shots(), *voids]
    unclear = calibrate(cores(), survey, "--exclude", "Bottom=repaired")
    assert unclear.status == 2
    assert NoteWith("ambiguous_place", places=("C1 / Bottom", "C2 / Bottom")) in notes_in(
        unclear.said
    )
    one = calibrate(cores(), survey, "--exclude", "c1/bottom=repaired")
    assert NoteWith("open_defects", places=("C2 / Bottom",)) in notes_in(one.said)
    both = calibrate(
        cores(), survey, "--exclude", "C1/Bottom=repaired", "--exclude", "C2 Bottom=cut"
    )
    assert both.from_cores == approx(FROM_CORES, abs=0.005)


def test_a_name_typed_on_its_groups_first_row_is_filled_down(calibrate, cli, save):
    deck, pier = shots(region="Deck"), [{"location": f"Q{n}", "velocity_m_s": 3300} for n in "12"]
    pier[0]["region"] = "Pier"
    survey = [deck[0], *without(deck[1:], "region"), *pier]
    result = calibrate(cores(region="Deck"), survey)
    assert result.from_line == approx(FROM_LINE, abs=0.005)
    assert NoteWith("filled_down", column="region", cells=8) in notes_in(result.said)
    scored = cli("predict", "upv", save("s.csv", survey), "--site", result.path)
    assert [row["cores"] for row in scored.rows] == ["8"] * 8 + ["0"] * 2
    assert NoteWith("filled_down", column="region", cells=8) in scored.notes


def test_headings_and_footnotes_are_no_places(cli, save):
    rows = [
        "Region,Point,Velocity",
        "Deck,,",
        ",A,4000",
        ",B,4100",
        "Pier,,",
        ",A,3900",
        "Signed: X,,",
    ]
    result = cli("assess", "upv", save("s.csv", "\n".join(rows)), "age_days=90")
    assert [(row["region"], row["locations"]) for row in result.rows] == [
        ("Deck", "2"),
        ("Pier", "1"),
    ]
    assert NoteWith("empty_left_out", rows=("line 2", "line 5", "line 7")) in result.notes
    assert "refused" not in result.err


def test_a_zero_offset_that_only_some_rows_have_is_named(cli, save):
    rows = "Point,Path,Time,Zero offset\nA,300,78,8\nB,300,78,"
    assert (
        NoteWith("zero_offset_gaps", rows=("line 3",))
        in cli("assess", "upv", save("s.csv", rows)).notes
    )


def test_a_places_further_shots_need_no_name(calibrate):
    survey = [row for shot in shots() for row in (shot, *without([shot] * 2, "location"))]
    survey += without([shots()[-1]] * 9, "location")
    assert calibrate(cores(), survey).from_line == approx(FROM_LINE, abs=0.005)


def test_a_place_in_no_region_is_named(calibrate):
    survey = [*shots(region="Deck"), {"location": "Q", "velocity_m_s": 3900}]
    assert "(no region)" in calibrate(cores(region="Deck"), survey).said


def test_places_read_another_way_are_counted_named_and_judged(calibrate):
    def indirect(low):
        return [
            {"location": f"I{n}", "velocity_m_s": 2500 if n < low else 3700 + n}
            | {"transmission": "indirect"}
            for n in range(40)
        ]

    sound = calibrate(cores(), [*shots(), *indirect(0)])
    assert sound.from_line == approx(FROM_LINE, abs=0.005)
    names = tuple(f"I{n}" for n in range(40))
    assert NoteWith("read_otherwise", transmission="indirect", places=names) in notes_in(sound.said)
    low = calibrate(cores(), [*shots(), *indirect(12)])
    assert (low.from_cores, low.from_line) == (None, None)
    assert NoteWith("open_defects", places=names[:12]) in notes_in(low.said)


def test_a_tail_without_a_break_is_no_defect():
    survey = {"velocity_m_s": np.arange(2500, 4500, 100)}
    assert not UPV.assess(survey)[0].findings.possible_defect.any()


def test_a_core_from_a_slow_place_settles_it(calibrate):
    slow = {"location": "S", "velocity_m_s": 2800}
    assert calibrate(cores(), [*shots(), slow]).from_cores is None
    drilled = [*cores(), cores()[0] | slow | {"measured_mpa": 13}]
    assert calibrate(drilled, [*shots(), slow]).from_cores == 13 + 2


@pytest.mark.parametrize("header", ["Method", "Mode", "How read"])
def test_a_column_of_transmissions_is_read_by_its_content(header, calibrate, cli, save):
    rows = [{"velocity_m_s": 4000, header: word} for word in ("Direct", "Indirect", "indirct")]
    site = calibrate(cores()).path
    expected = ["calibrated", "screening", "refused"]
    scored = cli("predict", "upv", save("s.csv", rows), "--site", site)
    assert [row["status"] for row in scored.rows] == expected
    assert UPV.predict(columns(rows), UPV.load_site(site)).status.tolist() == expected


@pytest.mark.parametrize("words", [("D", "I"), ("Cross probing", "Surface probing")])
def test_other_words_for_a_transmission_are_known_by_content_too(words):
    found = UPV.assess({"velocity_m_s": [4000, 4000], "Method": words})
    assert [each.transmission for each in found] == ["direct", "indirect"]


def test_a_method_that_names_no_transmission_is_left_unread():
    rows = {"velocity_m_s": [4000] * 2, "Method": ["UPV", "UPV"], "Position": ["surface", "deep"]}
    assert UPV.predict(rows).strength_mpa == approx([strength_at(4000)] * 2)


@pytest.mark.parametrize("parent", ["Member", "Floor", "Column", "Location"])
def test_points_of_different_members_are_different_places(parent, calibrate):
    def renamed(rows):
        return [
            {"Zone": "Deck", parent: row["location"], "Point": "Top"} | rest
            for row, rest in zip(rows, without(rows, "location"), strict=True)
        ]

    elsewhere = {"Zone": "Pier", parent: "P1", "Point": "Top", "velocity_m_s": 1500}
    result = calibrate(renamed(cores()), [*renamed(shots()), elsewhere])
    assert result.from_line == approx(FROM_LINE, abs=0.005)


def test_a_core_finds_its_place_without_its_floor(calibrate):
    lab = without(cores(element="C1"), "velocity_m_s")
    for survey in (shots(element="C1", Floor="Level 2"), shots()):
        assert calibrate(lab, survey).from_line == approx(FROM_LINE, abs=0.005)


def test_shots_that_may_be_of_two_places_are_named():
    survey = {"location": "A", "Face": ["N", "N", "S"], "velocity_m_s": [4300, 4310, 3500]}
    assert NoteWith("shots_disagree", places=("A",), share=0.05) in notes_in(
        UPV.assess(survey)[0].reason
    )


def test_reading_options_reach_both_tables(calibrate):
    def german(rows):
        names = {"velocity_m_s": "Tempo", "measured_mpa": "Druck"}
        return [{names.get(name, name): cell for name, cell in row.items()} for row in rows]

    options = ("--column", "Tempo=velocity", "--column", "Druck=measured", "transmission=indirect")
    result = calibrate(german(cores()), german(shots()), *options)
    assert result.from_line == approx(FROM_LINE, abs=0.005)
    assert result.site["cores"]["transmission"] == "indirect"
    assert "Neither" in calibrate(cores(), shots(), "--column", "Tempo=velocity").said


def test_each_of_two_sites_covers_its_region(calibrate, cli, save):
    deck = calibrate(cores(region="Deck"), out="deck.json").path
    pier = calibrate(cores(region="Pier")[:3], out="pier.json").path
    rows = [{"velocity_m_s": 3900, "region": name} for name in ("Deck", "Pier", "Roof")]
    scored = cli("predict", "upv", save("s.csv", rows), "--site", deck, "--site", pier)
    assert [row["cores"] for row in scored.rows] == ["8", "3", "0"]
    sites = [UPV.load_site(deck), UPV.load_site(pier)]
    assert UPV.predict(columns(rows), sites).cores.tolist() == [8, 3, 0]
    with pytest.raises(pulsecrete.InputError, match="must name its region"):
        UPV.predict({"velocity_m_s": 3900}, sites)
    with pytest.raises(pulsecrete.InputError, match="one region and transmission"):
        UPV.predict(columns(rows), [sites[0], sites[0]])


@pytest.mark.parametrize(
    ("name", "own", "other"),
    [
        ("design_strength_mpa", 25, 50),
        ("water_cement_ratio", 0.6, 0.4),
        ("max_aggregate_mm", 10, 32),
    ],
)
def test_a_row_of_another_mix_is_extrapolated(name, own, other):
    site = UPV.calibrate(columns(cores(**{name: own})))
    found = UPV.predict({"velocity_m_s": 4000, name: [own, np.nan, other]}, site)
    assert found.status.tolist() == ["calibrated", "calibrated", "extrapolated"]
    assert NoteWith("outside_calibration", column=name, value=other) in notes_in(found.reason[2])
