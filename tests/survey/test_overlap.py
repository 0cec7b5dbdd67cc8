"""Three photos along a drawn wall with two cracks, through their masks. The wall has 0.5 mm a pixel."""

import os
import shutil
from contextlib import suppress
from pathlib import PureWindowsPath

import cv2
import ezdxf
import numpy as np
import pypdfium2
import pytest
import scenes
from helpers import KilledError, exif, killed_after, run, save, table
from walls import grain, moved, shot, stand, wall, warped, write_video

import crackgauge
from crackgauge.corrections.edits import Draw, Exclude, IgnoreWidth, Reject, SetScale, Split
from crackgauge.gauge.cracks import length_of
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Scale
from crackgauge.survey import overlaps
from crackgauge.survey.find import _parts

LONG, SHORT = scenes.wandering((60, 200), (960, 230)), scenes.wandering((330, 290), (440, 370), 1)
LEVELS, COVERED = wall(0, (460, 1050), [(LONG, 6), (SHORT, 3)])
STANDS = {
    "a": stand((260, 230)),
    "b": stand((500, 240), zoom=1.1, turn=6),
    "c": stand((770, 230), tilt=(0.05, 0), turn=-4),
}
TOTAL = length_of(LONG) + length_of(SHORT)


def take(root, name, view, levels=LEVELS, covered=COVERED, **options):
    save(root / f"in/{name}.png", shot(levels, view, seed=sum(name.encode())), **options)
    save(root / f"masks/{name}.png", scenes.loose(warped(covered, view)))


def inspected(root, **options):
    survey = crackgauge.Survey(root / "out", workers=1)
    survey.add(root / "in", masks=root / "masks", **options)
    return survey


def total(survey):
    return sum(row["length"] for row in survey.table("quantities"))


def column(survey, name):
    return [row[name] for row in survey.table("photos")]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("overlap")
    for name, view in STANDS.items():
        take(root, name, view)
    (root / "scales.csv").write_text("photo,mm_per_px\na,0.5\n", "utf-8")
    inspected(root, scales=root / "scales.csv")
    return root


@pytest.fixture
def root(made, tmp_path):
    return shutil.copytree(made, tmp_path / "copy")


@pytest.fixture
def survey(root):
    return crackgauge.Survey(root / "out", workers=1)


def in_photo(name, points):
    return moved(STANDS[name], points).tolist()


def edit(survey, name, new):
    survey.correct(f"{name}.png", lambda edits: [*edits, new])


def rejection(survey, name):
    """Of the short crack."""
    crack = min(survey.result(f"{name}.png").cracks, key=lambda each: each.length)
    return Reject(lines=list(map(PixelSegment.of, crack.segments)))


def test_each_crack_counts_once_in_every_table_and_one_scale_serves_all(made):
    photos, cracks, once, quantities = (
        table(made / f"out/{name}.csv") for name in ("photos", "cracks", "surface_cracks", "quantities")
    )
    assert [(row["surface"], row["scale_source"]) for row in photos] == [
        ("a.png", "number"),
        *[("a.png", "overlap")] * 2,
    ]
    assert [float(row["mm_per_px"]) for row in photos] == pytest.approx([0.5, 0.5 / 1.1, 0.5], rel=0.02)
    assert sorted(uncertainties := [float(row["scale_uncertainty"]) for row in photos]) == uncertainties
    assert sorted(row["surface_crack"] for row in cracks) == ["a.png#1"] * 3 + ["a.png#2"] * 2
    assert sum(float(row["length"]) for row in cracks) > 0.5 * 1.3 * TOTAL
    assert [float(row["length"]) for row in once] == pytest.approx(
        [length_of(LONG) / 2, length_of(SHORT) / 2], rel=0.04
    )
    assert [float(row["mean_width"]) for row in once] == pytest.approx([3, 1.5], abs=0.4)
    assert [row["views"] for row in once] == ["3", "2"]
    assert sum(float(row["length"]) for row in quantities) == pytest.approx(sum(float(row["length"]) for row in once))


def test_the_reports_and_the_drawing_show_the_map(root):
    done = run("export", root / "out", "--to", "pdf,dxf")
    assert "Cracks found: 2." in done.stdout and "3 photos overlap" in done.stdout
    pdf = pypdfium2.PdfDocument((root / "out/report.pdf").read_bytes())
    printed = " ".join(page.get_textpage().get_text_range() for page in pdf).replace("\u200b", "")
    for text in (printed, (root / "out/report.html").read_text("utf-8")):
        assert "2 cracks were found" in text and "Joined from a.png, b.png and c.png" in text
    space = ezdxf.readfile(root / "out/cracks.dxf").modelspace()
    points = np.vstack([line.get_points("xy") for line in space.query("LWPOLYLINE[layer=='CRACKS']")])
    assert np.ptp(points, axis=0) == pytest.approx(np.ptp(np.vstack([LONG, SHORT]), axis=0) / 2, abs=6)
    assert len(space.query("LWPOLYLINE[layer=='PHOTOS']")) == 3


def test_the_stitched_picture_shows_the_cracks_where_the_map_has_them(survey):
    (surface,) = survey.surfaces()
    picture, points = (
        surface.picture()[..., 1],
        np.vstack([each.points for each in surface.result().cracks[0].segments]),
    )
    x, y = np.rint(points * picture.shape[1] / surface.sheet.shape[1]).astype(int).T
    assert np.mean(picture[y, x] < 90) > 0.95


def test_joining_can_be_switched_off_and_on(root, survey):
    assert "counted twice" not in (root / "out/report.html").read_text("utf-8")
    run("export", root / "out", "--no-join")
    assert (column(survey, "surface"), column(survey, "unit")) == (["a.png", "b.png", "c.png"], ["mm", "px", "px"])
    assert "counted twice" in (root / "out/report.html").read_text("utf-8")
    assert not list((root / "out/photos").glob("*.map.*"))
    survey.configure(join=True)
    assert total(survey) == pytest.approx(TOTAL / 2, rel=0.03)


def test_photos_of_other_elements_and_removed_ones_leave_the_surface(root, survey):
    survey.set_element("a.png", "pier", renew=False)
    assert column(survey, "surface") == ["a.png", "b.png", "b.png"]
    survey.set_element(["b.png", "c.png"], "pier")
    assert column(survey, "surface") == ["a.png"] * 3
    survey.remove("a.png")
    assert (column(survey, "surface"), column(survey, "unit")) == (["b.png"] * 2, ["px"] * 2)
    assert {path.name[:9] for path in (root / "out/photos").glob("*.map.*")} == {"b.png.map"}


def test_a_rejection_holds_in_every_view_and_can_be_undone(root, survey):
    before, stamps = survey.table("surface_cracks"), [survey.stamp(name) for name in ("b.png", "c.png")]
    edit(survey, "a", rejection(survey, "a"))
    assert column(survey, "cracks") == [1, 1, 1]
    assert total(survey) == pytest.approx(length_of(LONG) / 2, rel=0.03)
    assert [survey.stamp(name) == old for name, old in zip(("b.png", "c.png"), stamps, strict=True)] == [False, True]
    survey.export()
    assert [(row["corrections"], "a.png" in row["message"]) for row in table(root / "out/photos.csv")[:2]] == [
        ("rejected: 1", False),
        ("", True),
    ]
    survey.correct("a.png", lambda edits: [])
    assert survey.table("surface_cracks") == before


def test_the_later_of_two_corrections_holds(survey):
    edit(survey, "a", rejection(survey, "a"))
    line = PixelSegment(np.array(in_photo("b", SHORT[::8])), np.full(len(SHORT[::8]), 3.3), 0, 0.1)
    edit(survey, "b", Draw(stroke=[], lines=[line]))
    assert column(survey, "cracks") == [2, 2, 1]
    assert total(survey) == pytest.approx(TOTAL / 2, rel=0.03)
    drawn = survey.result("a.png").cracks[1]
    assert (drawn.origin, drawn.mean_width) == ("drawn", pytest.approx(1.5, rel=0.02))
    edit(survey, "a", Split(at=in_photo("a", LONG[[400]])[0]))
    assert drawn.id in [crack.id for crack in survey.result("a.png").cracks if crack.origin == "drawn"]


def test_other_corrections_reach_the_other_views(survey):
    middle = LONG[np.abs(LONG[:, 0] - 400).argmin()]
    edit(survey, "b", Split(at=in_photo("b", [middle])[0]))
    assert [row["crack"] for row in sorted(survey.table("surface_cracks"), key=lambda row: -row["length"])] == [1, 3, 2]
    edit(survey, "b", IgnoreWidth(at=in_photo("b", [middle])[0], radius=30))
    passed = survey.stored("a.png").in_force.edits[-1]
    assert (*passed.at, passed.radius) == pytest.approx((*in_photo("a", [middle])[0], 30 / 1.1), abs=2)
    edit(survey, "b", Exclude(polygon=in_photo("b", [(560, 0), (700, 0), (700, 460), (560, 460)])))
    gone = length_of(LONG[(LONG[:, 0] > 560) & (LONG[:, 0] < 700)])
    assert total(survey) == pytest.approx((TOTAL - gone) / 2, rel=0.03)


def test_a_scale_set_by_hand_overrules_the_surface(survey):
    homography = (1, 0, 0), (0, 1, 0), (0, 0, 1)
    edit(survey, "c", SetScale(scale=Scale(source="two-points", mm_per_px=1, uncertainty=0.1, homography=homography)))
    assert total(survey) == pytest.approx(TOTAL, rel=0.04)
    assert "contradicts" in column(survey, "message")[0]


def test_a_marker_in_one_slanting_photo_measures_the_next(tmp_path):
    levels, dictionary = LEVELS.copy(), cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    levels[60:180, 80:200] = np.pad(cv2.aruco.generateImageMarker(dictionary, 7, 90), 15, constant_values=255)
    for name, x in {"a": 260, "b": 500, "c": 770}.items():
        take(tmp_path, name, stand((x, 230), tilt=(0.12, 0.1)), levels)
    survey = inspected(tmp_path, marker_mm=45)
    assert (column(survey, "scale_source"), column(survey, "message")) == (["marker", "overlap", "overlap"], [""] * 3)
    assert total(survey) == pytest.approx(TOTAL / 2, rel=0.04)


def test_a_half_size_copy_does_not_share_its_originals_pixel_size(tmp_path):
    take(tmp_path, "full", stand((260, 230)))
    half = stand((260, 230), (200, 250), zoom=0.5)
    save(tmp_path / "in/copy.png", shot(LEVELS, half, (200, 250)))
    save(tmp_path / "masks/copy.png", scenes.loose(warped(COVERED, half, (200, 250))))
    done = run("inspect", tmp_path / "in", "-o", tmp_path / "out", "--masks", tmp_path / "masks", "--mm-per-px", 0.5)
    assert "copy.png contradicts" in " ".join(done.stdout.split())
    assert "copy.png contradicts" in (tmp_path / "out/report.html").read_text("utf-8")
    assert [float(row["mm_per_px"]) for row in table(tmp_path / "out/photos.csv")] == pytest.approx([1, 0.5], rel=0.01)


def test_map_cracking_across_photos_has_its_area_once(tmp_path):
    covered = cv2.dilate(scenes.map_cracking(16)[:460], np.ones((2, 2)))
    levels = grain(0, covered.shape) * (1 - covered) + 30 * covered
    for name, centre in {"a": (280, 230), "b": (480, 215), "c": (680, 245)}.items():
        take(tmp_path, name, stand(centre), levels, covered)
    survey = inspected(tmp_path, mm_per_px=2)
    rows, one_photo = survey.table("quantities"), survey.result("b.png").map_areas[0].area
    assert sum(row["area"] or 0 for row in rows) == pytest.approx(
        one_photo * (900 * 400 + 15 * 900) / (500 * 400), rel=0.05
    )
    assert sum(row["length"] for row in rows if row["type"] != "map") < 0.05 * sum(row["length"] for row in rows)


def test_visits_are_not_summed(tmp_path):
    grown = wall(0, (460, 1050), [(LONG, 9), (SHORT, 3)])
    take(tmp_path, "2026", stand((260, 230), zoom=1.1), exif=exif(DateTimeOriginal="2026:05:01 10:00:00").tobytes())
    take(tmp_path, "2027", stand((260, 230)), *grown, exif=exif(DateTimeOriginal="2027:05:01 10:00:00").tobytes())
    done = run("inspect", tmp_path / "in", "-o", tmp_path / "out", "--masks", tmp_path / "masks")
    assert "crackgauge compare" in " ".join(done.stdout.split())
    assert [row["photo"] for row in table(tmp_path / "out/surface_cracks.csv")] == ["2027.png"] * 2


def test_panels_that_share_their_grain_but_not_their_cracks_stay_apart(tmp_path):
    for name, cracks in {"one": [(LONG, 6)], "other": [(SHORT, 4)], "sound": []}.items():
        take(tmp_path, name, STANDS["a"], *wall(0, (460, 1050), cracks))
    assert column(inspected(tmp_path), "surface") == ["one.png", "other.png", "sound.png"]


def test_a_sheet_that_hides_the_crack_does_not_keep_two_photos_apart(tmp_path):
    levels, covered = wall(0, (460, 1050), [(SHORT, 4)])
    take(tmp_path, "bare", STANDS["a"], levels, covered)
    take(tmp_path, "sheet", STANDS["a"], cv2.rectangle(levels, (290, 250), (480, 410), 235, cv2.FILLED), 0 * covered)
    assert column(inspected(tmp_path), "surface") == ["bare.png"] * 2


def test_only_new_photos_are_searched_and_cracks_keep_their_numbers(root, survey, monkeypatch):
    searched, find_links = [], overlaps.find_links
    monkeypatch.setattr(
        overlaps, "find_links", lambda *photos, **more: searched.append(more["new"]) or find_links(*photos, **more)
    )
    edit(survey, "a", Split(at=in_photo("a", LONG[[400]])[0]))
    survey.export()
    before, written = survey.table("surface_cracks"), (root / "out/photos/a.png.map.overlay.jpg").stat().st_mtime_ns
    survey.export()
    assert (root / "out/photos/a.png.map.overlay.jpg").stat().st_mtime_ns == written
    take(root, "0", stand((380, 260), zoom=1.8))
    after = inspected(root).table("surface_cracks")
    assert searched == [{0}]
    lengths = [{row["crack"]: row["length"] for row in rows} for rows in (before, after)]
    assert lengths[1] == pytest.approx(lengths[0], rel=0.05)


@pytest.mark.parametrize("lost", ["joins.json", "*.keypoints", "*.surface.*"])
@pytest.mark.parametrize("mishap", [os.remove, lambda path: path.write_bytes(b"PK damaged")])
def test_what_joining_stores_is_made_again_even_without_the_photos(root, survey, lost, mishap):
    shutil.rmtree(root / "in")
    for path in {*(root / "out/record").glob(lost), *[root / "out/record/joins.json"] * ("key" in lost)}:
        mishap(path)
    assert not survey.export().failed
    assert total(survey) == pytest.approx(TOTAL / 2, rel=0.03)


def test_a_killed_run_loses_no_number_and_leaves_no_old_map(made, tmp_path):
    expected = None
    for steps in (1000, *range(0, 40, 3)):
        survey = crackgauge.Survey(shutil.copytree(made, tmp_path / str(steps)) / "out", workers=1)
        edit(survey, "a", Split(at=in_photo("a", LONG[[400]])[0]))
        with suppress(KilledError), killed_after(steps):
            survey.export()
        survey.export()
        files = [(survey.folder.root / name).read_bytes() for name in ("surface_cracks.csv", "photos/a.png.map.json")]
        assert files == (expected := expected or files)


def walk(path, levels, places, **options):
    frames = (shot(levels, stand((x, 230), (240, 320)), (240, 320), number) for number, x in enumerate(places))
    turns = options.get("quarter_turns", 0)
    return write_video(path, (np.ascontiguousarray(np.rot90(frame, turns)) for frame in frames), 12, **options)


def test_a_walk_along_a_crack_gives_that_crack_with_its_times(tmp_path):
    levels = wall(0, (460, 1050), [(LONG, 6)])[0]
    walk(
        tmp_path / "in/wall/walk.MOV",
        levels,
        [*np.linspace(170, 500, 18), *[500] * 12, *np.linspace(500, 880, 18)],
        quarter_turns=1,
        recorded=3_900_000_000,
    )
    (tmp_path / "scales.csv").write_text("photo,mm_per_px\nwalk.MOV,0.5\n", "utf-8")
    survey = crackgauge.Survey(tmp_path / "out", workers=1)
    survey.add(tmp_path / "in", scales=tmp_path / "scales.csv")
    (crack,), times = survey.table("surface_cracks"), column(survey, "time_s")
    assert (crack["length"], crack["type"]) == (pytest.approx(length_of(LONG) / 2, rel=0.05), "horizontal")
    assert crack["time_s"] in times and crack["photo"] == f"wall/walk.MOV/{crack['time_s']:.2f}s.jpg"
    assert times == sorted(times) and 5 < len(times) < 10
    assert {(row["element"], row["taken"][:10]) for row in survey.table("photos")} == {("wall", "2027-08-01")}
    before = survey.table("cracks")
    survey.add(tmp_path / "in")
    assert survey.table("cracks") == before
    survey.remove("wall/walk.MOV")
    assert not survey.table("photos") and not list((tmp_path / "out").rglob("*.jpg"))


def test_a_cut_in_a_video_starts_a_new_surface_and_is_named(tmp_path):
    other = wall(5, (460, 1050))[0]
    frames = (
        shot(levels, stand((200 + 14 * step, 230), (240, 320)), (240, 320))
        for levels in (LEVELS, other)
        for step in range(18)
    )
    done = run("inspect", write_video(tmp_path / "walk.mp4", frames, 12), "-o", tmp_path / "out")
    assert len({row["surface"] for row in table(tmp_path / "out/photos.csv")}) == 2
    assert "walk.mp4 could not be joined at 1." in " ".join(done.stdout.split())


def test_no_video_is_passed_over_in_silence(tmp_path):
    save(tmp_path / "in/IMG_1.JPG", shot(LEVELS, STANDS["a"]))
    whole = walk(tmp_path / "in/IMG_1.MOV", LEVELS, [260] * 5).read_bytes()
    (tmp_path / "in/cut.mp4").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "in/old.avi").write_bytes(b"RIFF....AVI ")
    done = run("inspect", tmp_path / "in", "-o", tmp_path / "out")
    assert done.exit_code == 1 and "live photos" in done.stderr
    rows = {row["photo"]: row["message"] for row in table(tmp_path / "out/photos.csv")}
    assert list(rows) == ["cut.mp4", "IMG_1.JPG", "old.avi"]
    assert "cut short" in rows["cut.mp4"] and "convert it" in rows["old.avi"]


def test_two_cards_differ_by_their_drive():
    assert _parts(PureWindowsPath("E:/DCIM")) == ("E", "DCIM")
    assert _parts(PureWindowsPath("//server/share/DCIM")) == ("server", "share", "DCIM")
