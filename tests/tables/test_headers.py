"""Names and units in headers of one row or several, and the options that map them."""

import pytest

from pulsecrete.core.errors import InputError
from pulsecrete.core.tasks.rac import RAC

MIX, AMOUNTS = "cement,water,nca,rca,nfa,age", "350,175,500,500,700,28"


@pytest.mark.parametrize(
    ("header", "cell", "velocity"),
    [
        ("UPV", "4200", 4200),
        ("Vp [km/s]", "4.2", 4200),
        ("Pulse velocity in ft/s", "10000", 3048),
        ("VELOCITY_M_S", "4200", 4200),
    ],
)
def test_names_and_units(read, header, cell, velocity):
    assert read(f"{header}\n{cell}\n").velocity_m_s == [velocity]


@pytest.mark.parametrize(
    "header",
    [
        "loc,upv,age\n,km/s,weeks",
        "loc,upv,age\n\n-,[km/s],(weeks)",
        "loc,upv,age\n0,km/s,weeks",
        ",km/s,weeks\nloc,upv,age",
        "loc,Pulse,Age\n,velocity,at test\n,km/s,weeks",
        "loc,Reading,Age (weeks)\n,upv (km/s),",
        "Survey\nWhere,Velocity (km/s),Age (weeks)\nloc,upv,age",
    ],
)
def test_no_unit_is_lost_in_a_header_of_several_rows(read, header):
    table = read(f"{header}\nA,4.2,4\n")
    assert (table.velocity_m_s, table.age_days) == ([4200], [28])
    again = read(",".join(table.header) + "\nA,4.2,4\n")
    assert (again.velocity_m_s, again.age_days) == ([4200], [28])


def test_group_names_complete_the_names_under_them(read):
    table = read(
        ",,Natural,,Recycled,,\ncement,water,coarse,fine,coarse,fine,age\n1,2,3,4,5,6,7\n", RAC
    )
    assert (table.nca, table.nfa, table.rca, table.rfa) == ([3], [4], [5], [6])


def test_a_group_gives_its_unit_only_to_columns_without_one(read):
    table = read(f"Amounts (lb/yd³)\n{MIX},sp (kg/m3)\n{AMOUNTS},5\n", RAC)
    assert (table.cement, table.age_days, table.superplasticizer) == ([207.6467], [28], [5])


def test_a_title_names_no_column(read):
    assert read("Pulse velocity\nSpecimen,path,time\n1,400,100\n").velocity_m_s == [4000]


def test_a_row_of_units_may_describe_other_columns(read):
    table = read("loc,velocity_m_s,w/c,in_situ\ntext,m/s,ratio,yes/no\nA,4200,0.5,no\n")
    assert (table.velocity_m_s, table.water_cement_ratio, table.in_situ) == ([4200], [0.5], [0])


@pytest.mark.parametrize("first", ["S,n/a", "A,no signal"])
def test_a_first_row_without_a_reading_is_still_a_row(read, first):
    assert read(f"loc,upv\n{first}\nB,4200\n").lines == [2, 3]


@pytest.mark.parametrize(
    "content",
    [
        "loc,upv,age\n,,(moons)\nA,4200,3\n",
        "upv,age_days\nm/s,years\n4200,3\n",
        "upv,Age (m)\n4200,3\n",
        "upv,velocity\n4200,4300\n",
        "path_mm,time_us,Time (ms)\n400,95,1\n",
    ],
)
def test_doubtful_survey_headers_stop(read, content):
    with pytest.raises(InputError, match=r"leave it out|remove one"):
        read(content)


@pytest.mark.parametrize(
    "header", ["flyahs", "metakaolin", "MK", "Metakaolin (% of binder)", "X (kg/m3) dry", "PFA %"]
)
def test_doubtful_mix_headers_stop_until_ignored(read, header):
    content = f"{MIX},{header}\n{AMOUNTS},5\n"
    with pytest.raises(InputError, match=r"leave it out|remove one"):
        read(content, RAC)
    assert read(content, RAC, renames={header: ""}).cement == [350]


def test_a_percentage_of_the_binder_above_a_name_is_converted(read):
    assert read(f",,,,,,% of binder\n{MIX},sp\n{AMOUNTS},1\n", RAC).superplasticizer == [3.5]


@pytest.mark.parametrize(("cell", "strength"), [("C25/30", 25), ("c 30 / 37", 30), ("M25", None)])
def test_a_strength_class_gives_its_cylinder_strength(read, cell, strength):
    assert read(f"upv,design_strength\n4200,{cell}\n").design_strength_mpa == [strength]


@pytest.mark.parametrize("header", ["slump", "RCA %", "Admixture type", "Density (kg/m3)", "w/c"])
def test_harmless_mix_headers_pass_through(read, header):
    assert read(f"{MIX},{header}\n{AMOUNTS},5\n", RAC).rca == [500]


def test_the_time_of_day_gives_way_to_the_transit_time(read):
    assert read("Page,Time,Path,Transit time (µs)\n1,10:30,400,100\n").velocity_m_s == [4000]


@pytest.mark.parametrize(
    ("header", "name", "days"),
    [
        ("Alter", "age", 2),
        ("y", "age", 2),
        ("Alter", "age weeks", 14),
        ("Alter (weeks) net", "age_days", 14),
        ("Alter (Wochen)", "age (weeks)", 14),
        ("Alter (weeks)", "age (days)", 2),
    ],
)
def test_a_mapped_column_keeps_its_unit(read, header, name, days):
    assert read(f"upv,{header}\n4200,2\n", renames={header: name}).age_days == [days]


@pytest.mark.parametrize("header", ["Admixture (% of binder)", "Admixture %"])
def test_a_mapped_percentage_is_converted(read, header):
    table = read(f"{MIX},{header}\n{AMOUNTS},1\n", RAC, renames={header: "sp"})
    assert table.superplasticizer == [3.5]


def test_a_mapped_column_takes_its_unit_from_the_row_of_units(read):
    assert read("upv,Alter\nm/s,weeks\n4200,2\n", renames={"Alter": "age"}).age_days == [14]


@pytest.mark.parametrize(
    ("header", "name"), [("x (%)", "slag"), ("x %", "water"), ("x (l/m3)", "sp"), ("x", "slag %")]
)
def test_a_mapped_column_in_an_unknown_unit_stops(read, header, name):
    with pytest.raises(InputError, match="kg/m3"):
        read(f"{MIX},{header}\n{AMOUNTS},1\n", RAC, renames={header: name})


@pytest.mark.parametrize(
    "content",
    [
        "upv,age (days)\n4200,28\n\nupv,age (years)\n4200,3\n",
        "loc,upv\nA,4200\n\nloc,age,upv\nB,28,4300\n",
    ],
)
def test_a_second_table_is_neither_misread_nor_preferred(read, content):
    with pytest.raises(InputError, match="line 4: another header"):
        read(content)
