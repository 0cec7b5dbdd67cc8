import pytest

from crackgauge.sizes.display import Display


@pytest.mark.parametrize(
    ("unit", "units", "width", "text"),
    [
        ("mm", "mm", 0.304, "0.30 mm"),
        ("mm", "mm", 0.043, "0.043 mm"),
        ("mm", "mm", 25.44, "25.4 mm"),
        ("mm", "in", 0.3048, "0.0120 in"),
        ("px", "in", 2.54, "2.5 px"),
        ("px", "mm", 0, "0.0 px"),
    ],
)
def test_widths(unit, units, width, text):
    assert Display.of(unit, units).width(width) == text


def test_an_interval_is_rounded_outward():
    assert Display.of("mm", "mm").interval((0.199, 0.301)) == "0.19 to 0.31"
