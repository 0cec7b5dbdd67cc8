import pytest
from helpers import band

import crackgauge
from crackgauge.sizes.assessment import grade_of
from crackgauge.sizes.standard import STANDARDS, read_standard

PHOTO, MASK = band()
RESULT = crackgauge.inspect(PHOTO, mask=MASK, mm_per_px=0.1)
WITHIN, OVER = "within the limit", "over the limit"
# Each limit in millimetres, with the grade below it, on it and above it.
LIMITS = {
    "aashto-reinforced": [(0.3048, "CS1", "CS2", "CS2"), (1.27, "CS2", "CS2", "CS3")],
    "aashto-prestressed": [(0.1016, "CS1", "CS2", "CS2"), (0.2286, "CS2", "CS2", "CS3")],
    "astm-d6433-asphalt": [(10, "low", "medium", "medium"), (75, "medium", "medium", "high")],
    "astm-d6433-slabs": [(13, "low", "medium", "medium"), (50, "medium", "medium", "high")],
    "bre-251": [(0.1, "category 0", "category 1", "category 1")]
    + [(mm, f"category {n}", f"category {n}", f"category {n + 1}") for n, mm in enumerate((1, 5, 15, 25), 1)],
}
GUIDES = {"aci-224r-dry-air": 0.41, "aci-224r-humidity": 0.3, "aci-224r-de-icing": 0.18, "aci-224r-seawater": 0.15}
GUIDES |= {"aci-224r-water-retaining": 0.1, "en-1992-x0-xc1": 0.4, "en-1992-reinforced": 0.3}
GUIDES |= {"en-1992-bonded-tendons": 0.2}
LIMITS |= {name: [(mm, WITHIN, WITHIN, OVER)] for name, mm in GUIDES.items()}


def grade(standard, **sizes):
    return grade_of(RESULT.cracks[0].model_copy(update=sizes), read_standard(standard))


@pytest.mark.parametrize("standard", STANDARDS)
def test_on_each_limit_and_either_side(standard):
    assert len(read_standard(standard).grades) == len(LIMITS[standard]) + 1
    for limit, *expected in LIMITS[standard]:
        widths = limit - 1e-6, limit, limit + 1e-6
        assert [grade(standard, max_width=each, max_width_interval=None).label for each in widths] == expected


def test_an_interval_across_a_limit_names_both_and_counts_as_the_worse():
    found = grade("aashto-reinforced", max_width=0.25, max_width_interval=(0.2, 0.35))
    assert (found.label, found.name, found.between) == ("between CS1 and CS2", "CS2", ("CS1", "CS2"))


def test_no_scale_no_grade():
    unscaled, scaled = (crackgauge.inspect(PHOTO, mask=MASK, mm_per_px=mm, standard="BRE-251") for mm in (None, 0.3))
    assert (unscaled.cracks[0].grade, scaled.cracks[0].grade.label) == (None, "category 2")


@pytest.mark.parametrize(
    "text",
    [
        "grade,up_to,unit,width\nfine,0.5,mm,mean\nbad\n",
        "\ufeffOur limits;;;\r\n;;;\r\nGrade;Up to;UNIT;Width\r\nfine;0,5;MM;Mean\r\n;;;\r\nbad;;MM;Mean\r\n",
        'grade\tup_to\tunit\twidth\tcomment\n"fine"\t0.5\tmm\taverage\tx\nbad',
    ],
)
def test_a_firms_standard_as_spreadsheets_save_it(tmp_path, text):
    (path := tmp_path / "firm.csv").write_bytes(text.encode())
    names = [grade(path, mean_width=mm, mean_width_interval=None, max_width=9).name for mm in (0.5, 0.51)]
    assert names == ["fine", "bad"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,1,mm\nb,0.5\nc", "line 3: up_to must be above 1"),
        ("a,1,mm\na", "line 3: each grade needs a name"),
        ("a,1,cm\nb", "line 2: unit must be mm or in"),
        ("a,0,5,mm\nb", "line 2: .* decimal comma"),
        ("a,1\nb", "mm or in"),
        ("a,1,mm\nb,2", "the last one has no up_to"),
        ("a,1,mm\nb,2,in\nc", "line 3: unit differs"),
    ],
)
def test_a_faulty_standard_names_its_fault(tmp_path, rows, cause):
    (tmp_path / "firm.csv").write_text(f"grade,up_to,unit\n{rows}")
    with pytest.raises(crackgauge.UsageError, match=cause):
        read_standard(tmp_path / "firm.csv")
