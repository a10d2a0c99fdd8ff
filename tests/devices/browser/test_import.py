import pytest

SHEET = "element,location,path_mm,time_us\nC1,{},300,70\nC1,Middle,300,{}\nC2,Top,300,72\n"
SHEET += "C2,Middle,300,73\nC2,Foot,300,74\nC2,Foot,300,74.4\n{}"


@pytest.mark.parametrize("size", ["phone", "laptop"])
def test_a_corrected_sheet_is_shown_first_and_can_be_undone(size, device, places, tmp_path):
    user = device(size)

    def send(name, *cells):
        (tmp_path / name).write_text(SHEET.format(*cells))
        user.open("import").page.set_input_files("[name=survey]", tmp_path / name)
        user.press("Import")

    def locations():
        return sorted(place["place"].label for place in places())

    send("survey.csv", "Tpo", 17, "C3,Top,300,75\n")
    user.sees("Stored 7 readings")
    first = locations()
    send("survey.csv", "Top", 71, "C1,Foot,300,76\n")
    user.sees("was at C1 / Tpo")
    user.look("differences")
    assert locations() == first
    user.press("Make these changes")
    user.sees("Stored 3 readings")
    user.look("history")
    assert locations() == [f"{e} / {n}" for e in ("C1", "C2") for n in ("Foot", "Middle", "Top")]

    user.press("Undo import 2")
    user.sees("What undoing import 2 changes")
    user.look("undo")
    user.press("Undo it")
    user.sees("Undid import 2")
    assert locations() == first

    send("survey (2).csv", "Top", 17, "")
    user.sees("Does it replace an earlier sheet?")
    user.look("question")
    user.field("Yes, it replaces survey.csv").check()
    user.press("Go on")
    user.press("Make these changes")
    user.sees("as a revision of survey.csv")
    assert len(locations()) == 5
