import pytest
from hypothesis import given
from hypothesis import strategies as st

from crackgauge import UsageError
from crackgauge.review.lengths import millimetres
from crackgauge.review.questions import QuestionError


@pytest.mark.parametrize(
    ("typed", "units", "expected"),
    [
        ("100", "mm", 100),
        ("4", "in", 101.6),
        ("4 in", "mm", 101.6),
        ('4"', "mm", 101.6),
        ("4 Inches", "mm", 101.6),
        ("100MM", "in", 100),
        ("10 cm", "mm", 100),
        ("1,2 m", "mm", 1200),
        ("2 metres", "mm", 2000),
        ("30 centimeters", "in", 300),
        ("3 1/2", "in", 88.9),
        ("3-1/2 in", "mm", 88.9),
        ("3½\u201d", "mm", 88.9),
        ("1/16", "in", 1.5875),
        ("2 feet", "mm", 609.6),
        ("1' 6\"", "mm", 457.2),
        ("1 ft 6 1/2", "mm", 469.9),
        ("0,125", "mm", 0.125),
        (".5", "mm", 0.5),
        ("1.250", "in", 31.75),
        ("1.250 m", "mm", 1250),
        ("1\u00a0000", "mm", 1000),
        ("1,000.5", "mm", 1000.5),
        ("1.000,5", "mm", 1000.5),
    ],
)
def test_a_length_is_read(typed, units, expected):
    assert millimetres(typed, units, {}) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("typed", "meanings"), [("1.000", [1000, 1]), ("2,500 cm", [25000, 25]), ("3 1/2", [88.9, 3.5])]
)
def test_what_may_mean_two_things_is_asked(typed, meanings):
    with pytest.raises(QuestionError) as asked:
        millimetres(typed, "mm", {})
    assert [millimetres(typed, "mm", {str(asked.value): each}) for each in asked.value.choices] == pytest.approx(
        meanings
    )


@pytest.mark.parametrize("typed", ["", "mm", "-3", "1e3", "nan", "3/0", "4 yards", "1.2.3", "10 x 20", "5 km", "1 2"])
def test_what_is_no_length_is_refused(typed):
    with pytest.raises(UsageError, match="not a length"):
        millimetres(typed, "mm", {})


@given(st.text("0123456789.,/ -'\"cmift½", max_size=9))
def test_any_text_gives_a_length_or_a_message(typed):
    try:
        assert millimetres(typed, "in", {}) >= 0
    except UsageError as error:
        assert str(error)
