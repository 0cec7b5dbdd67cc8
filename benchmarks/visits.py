"""Change between visits, through `crackgauge.compare` and the command.

DATA holds structures/ and views/; SETS holds videos/, load_steps/, wall_and_card/ and painted_walls/.
WORK is a scratch folder.

  opened     real cracks, cut open and slid by known amounts, and shot again
  tips       real cracks that are 100 px longer, and new cracks
  real       real pairs of views, in which nothing changed; the same with one photo opened; different walls
  others     more real pairs in which nothing changed
  series     the specimen of load_steps
  speed      comparing two inspected photos of 12 MP, against inspecting them
  many       two visits of 125 and of 500 photos
"""

import itertools
import shutil
from collections import Counter

import cv2
import numpy as np
import scipy
from changed_cracks import as_points, darkest_course, drawn_on, labelled_crops, painted_out
from conditions import shot_again
from parts import run_parts
from timing import command, fresh_inspect

import crackgauge
from crackgauge.datasets.demo_wall import concrete
from crackgauge.datasets.moved_cracks import cut_open
from crackgauge.gauge.cracks import length_of
from crackgauge.photo.read import read_photo
from crackgauge.photo.video import open_video
from crackgauge.render.overlay import encode_jpeg
from crackgauge.scale.mapping import to_surface
from crackgauge.storage.files import write_file
from crackgauge.surfaces.geometry import zoom_at
from crackgauge.surfaces.keypoints import find_keypoints
from crackgauge.surfaces.search import find_links
from crackgauge.visits.measuring.stations import strands

MOVEMENTS = (0, 0), (0, 1), (0.4, 0), (0.4, 1), (1, 0.5), (2.5, 2), (5, 0)
GROUPS = (
    ("structure_00", "structure_00_b", "structure_03"),
    ("structure_02", "structure_02_b"),
    ("structure_09", "structure_09_b", "structure_09_c", "structure_09_d"),
    ("structure_10", "structure_10_b"),
    ("wall_a", "wall_b"),
)
CHANGED = "grown", "closed", "new"
GROWTH = 100
MANY = 125, 500


def saved(path, pixels):
    write_file(path, encode_jpeg(pixels, quality=97))
    return path


def surveyed(photo, work):
    """Inspected once, however often it is compared."""
    if not (survey := work / "surveys" / photo.stem).exists():
        crackgauge.Survey(survey).add(photo)
    return survey


def compared(work, earlier, later, name):
    """Both are arrays."""
    pair = (saved(work / "made" / f"{name}-{visit}.jpg", each) for visit, each in enumerate((earlier, later), 1))
    return crackgauge.compare(*pair)


def on_the_cut(comparison, course):
    """The row of the crack that runs furthest along the cut."""

    def shared(crack):
        points = np.vstack([line.points for line in crack.seen.finding.lines])
        return np.count_nonzero(np.abs(np.interp(points[:, 1], np.arange(len(course)), course) - points[:, 0]) < 8)

    return max(comparison.sized, key=shared).change


def opened(data, sets, work):
    rows = []
    for number, (name, pixels, label) in enumerate(labelled_crops(data)):
        course = darkest_course(pixels, label)
        # Only a part of the cut may be a crack, and a movement is along or across that part.
        on_crack = cv2.dilate(label.view(np.uint8), np.ones((9, 9)))[np.arange(len(course)), course.round().astype(int)]
        for case, (opening, sliding) in enumerate(MOVEMENTS):
            later = shot_again(cut_open(pixels, course, opening, sliding, on_crack > 0), 10 * number + case)[0]
            change = on_the_cut(compared(work, pixels, later, name), course)
            rows.append((name, opening, sliding, change))
            print(
                f"  {name} {opening} {sliding}: {change.status} {change.opening:.2f} {change.sliding:.2f}", flush=True
            )
    print("| Opened, slid (px) | Median error | Worst error | Interval holds | Sliding: median error | Statuses |")
    print("|---|---|---|---|---|---|")
    for opening, sliding in MOVEMENTS:
        own = [change for _, *movement, change in rows if movement == [opening, sliding]]
        errors = [abs(each.opening - opening) for each in own]
        held = sum(each.opening_low <= opening <= each.opening_high for each in own)
        slid = np.median([abs(each.sliding - sliding) for each in own])
        statuses = _counted(each.kind for each in own)
        print(
            f"| {opening}, {sliding} | {np.median(errors):.2f} | {max(errors):.2f} | {held} of {len(own)} |"
            f" {slid:.2f} | {statuses} |"
        )
    excess = np.array([abs(change.opening - opening) - 0.08 * opening for _, opening, _, change in rows])
    held = np.mean([change.opening_low <= opening <= change.opening_high for _, opening, _, change in rows])
    print(f"Error beyond 8 %: median {np.median(excess):.3f} px, worst {excess.max():.2f} px,", end=" ")
    print(f"over 0.2 px in {np.count_nonzero(excess > 0.2)} of {len(rows)}. The interval holds {held:.0%}.")


def tips(data, sets, work):
    found = {"the real crack uncovered": [], "drawn on, 1.5 px wide": [], "a new crack, 1.5 px wide": []}
    for number, (name, pixels, label) in enumerate(labelled_crops(data)):
        course = darkest_course(pixels, label)
        points, tip = as_points(course), _clearest_row(pixels, course)
        further = next(row for row in range(tip + 2, len(points)) if length_of(points[tip:row]) >= GROWTH)
        earlier, aside = painted_out(pixels, course, tip), (130 if course.mean() > 512 else len(pixels[0]) - 130, 400)
        laters = (
            painted_out(pixels, course, further),
            drawn_on(earlier, points[tip], np.pi / 2, GROWTH, 1.5, number),
            drawn_on(earlier, aside, np.pi / 2, 3 * GROWTH, 1.5, number, straight=False),
        )
        for (kind, own), later, true in zip(found.items(), laters, (GROWTH, GROWTH, 3 * GROWTH), strict=True):
            changes = compared(work, earlier, shot_again(later, number)[0], name).changes
            own.append(sum(change.new_length or 0 for change in changes) / true)
            print(f"  {name} {kind}: {own[-1]:.2f} {_counted(each.status for each in changes)}", flush=True)
    print("| Growth | Reported over true, median | Within 20 % | Not reported |\n|---|---|---|---|")
    for kind, own in found.items():
        within = sum(abs(each - 1) <= 0.2 for each in own)
        print(f"| {kind} | {np.median(own):.2f} | {within} of {len(own)} | {own.count(0)} |")


def _clearest_row(pixels, course):
    """Where the crack is plainly visible for a stretch to either side, away from the ends."""
    grey, rows, columns = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.arange(len(course)), course.round().astype(int)
    darkness = 1 - grey[rows, columns] / (cv2.medianBlur(grey, 31)[rows, columns] + 1.0)
    return max(range(400, len(course) - 250, 10), key=lambda row: np.quantile(darkness[row - 60 : row + 110], 0.15))


def real_pairs(data, sets, work):
    photos = {path.stem: path for folder in ("structures/images", "views") for path in (data / folder).glob("*.jpg")}
    pairs = [(photos[one], photos[other]) for group in GROUPS for one, other in itertools.combinations(group, 2)]
    for clip in sorted((sets / "videos").glob("hover*.mp4")):
        with open_video(clip) as video:
            first, *_, last = (frame.pixels for frame in video.frames())
        pairs.append((saved(work / f"{clip.stem}_first.jpg", first), saved(work / f"{clip.stem}_last.jpg", last)))
    return photos, pairs


def real(data, sets, work):
    photos, pairs = real_pairs(data, sets, work)
    print("| Pair | Cracks that both show | Least change, median (px) | Opened by 2 px |\n|---|---|---|---|")
    total, alarms, found = Counter(), 0, 0
    for one, other in pairs:
        comparison = crackgauge.compare(surveyed(one, work), surveyed(other, work))
        shown = [change for change in comparison.changes if change.photo]
        total.update(change.status for change in shown)
        alarms += any(change.status in CHANGED for change in shown)
        least = np.median([change.least_change for change in shown if change.least_change] or np.nan)
        grown = _with_opened_crack(comparison, one, other, work) if shown else None
        found += bool(grown and grown.status == "grown")
        result = f"{grown.status}, {grown.opening:.1f} px" if grown else "not matched"
        print(
            f"| {one.stem}, {other.stem} | {_counted(each.kind for each in shown)} | {least:.2f} | {result} |",
            flush=True,
        )
    print(f"{_counted(total.elements())}. Pairs with a change: {alarms} of {len(pairs)}. Opened and found: {found}.")
    # structure_01 is a close-up of structure_02.
    walls = sorted(photos.keys() - {name for group in GROUPS for name in group[1:]} - {"structure_01"})
    strangers = list(itertools.combinations(walls, 2))
    matched = [
        pair for pair in strangers if crackgauge.compare(*(surveyed(photos[each], work) for each in pair)).matches
    ]
    print(f"Pairs of different walls that were matched: {len(matched)} of {len(strangers)}. {matched or ''}")


def others(data, sets, work):
    """The photos are paired as a survey would join them."""
    photos = [*sorted((sets / "wall_and_card").glob("crack_*.jpg")), *sorted((sets / "painted_walls").iterdir())]
    with open_video(sets / "videos/pan.mp4") as video:
        photos += [saved(work / f"pan_{frame.number}.jpg", frame.pixels) for frame in video.frames(30)]
    links = sorted(find_links([find_keypoints(read_photo(path)) for path in photos]))
    total, alarms = Counter(), []
    for one, other in (pairs := [(photos[one], photos[other]) for one, other in links[:: len(links) // 30 + 1]]):
        shown = [each for each in crackgauge.compare(surveyed(one, work), surveyed(other, work)).changes if each.photo]
        total.update(change.kind for change in shown)
        alarms += [(one.stem, other.stem)] * any(change.status in CHANGED for change in shown)
    print(f"{_counted(total.elements())}. Pairs with a change: {len(alarms)} of {len(pairs)}. {alarms or ''}")


def _with_opened_crack(comparison, one, other, work):
    """The later photo is cut along the best measured crack, by 2 px of the earlier photo."""
    crack = max(comparison.sized, key=lambda each: each.change.measured_length or 0)
    match, pixels = comparison.matches[0], read_photo(other).pixels
    readings, label = crack.seen.finding.movement.readings, np.zeros(pixels.shape[:2], np.uint8)
    points = max(strands(crack.seen.finding.lines), key=lambda line: len(line.points)).points
    nearest = scipy.spatial.KDTree([each.at for each in readings]).query(points)[1]
    points = np.vstack(
        [to_surface(readings[each].to_later, at[None]) for each, at in zip(nearest, points, strict=True)]
    )
    label = cv2.polylines(label, [points.round().astype(np.int32)], False, 1, 3).view(bool)
    zoom = zoom_at(match.homography, readings[0].at[None]).item()
    axes = (0, 1) if np.ptp(points[:, 1]) > np.ptp(points[:, 0]) else (1, 0)
    pixels, label = (np.ascontiguousarray(each.swapaxes(0, axes[0])) for each in (pixels, label))
    cut = cut_open(pixels, darkest_course(pixels, label, detour=1), 2 * zoom, 0, label.any(axis=1)).swapaxes(0, axes[0])
    changes = crackgauge.compare(
        surveyed(one, work), saved(work / "made/opened.jpg", np.ascontiguousarray(cut))
    ).changes
    return next((change for change in changes if change.crack == crack.change.crack and change.photo), None)


def series(data, sets, work):
    comparison = crackgauge.compare(sets / "load_steps", series=True, line=(100, 880, 900, 880), output=work / "series")
    main, names = comparison.latest[0].change.crack, {shot.visit: shot.name for shot in comparison.shots}
    at_line = {each.visit: each.opening for each in comparison.crossings if each.crack == main}
    print("| Frame | Status | Length (px) | Opening (px) | Above the notch (px) |\n|---|---|---|---|---|")
    for change in (crack.change for crack in comparison.histories[main]):
        there = f"{at_line[change.visit]:.1f}" if at_line.get(change.visit) else ""
        print(f"| {names[change.visit]} | {change.status} | {change.length:.0f} | {change.opening:.1f} | {there} |")


def speed(data, sets, work):
    print("| Pair at 12 MP | Inspecting both | Comparing | Ratio |\n|---|---|---|---|")
    for name in ("structure_00", "structure_02", "structure_04", "structure_07"):
        pixels = read_photo(data / f"structures/images/{name}.jpg").pixels
        zoom = (12e6 / pixels[..., 0].size) ** 0.5
        pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        later = shot_again(pixels, 0, tilt=0.03, turn=2, zoom=1.03)[0]
        photos = [saved(work / "speed" / f"{visit}.jpg", each) for visit, each in enumerate((pixels, later))]
        print(f"| {name} |", _timed(photos, work))


def many(data, sets, work):
    print("| Photos a visit | Inspecting both | Comparing | Ratio | Comparing, a photo | Memory |")
    print("|---|---|---|---|---|---|")
    for count in MANY:
        folders = [work / f"many-{count}" / visit for visit in ("first", "second")]
        for seed in range(count * (not folders[0].exists())):
            rng = np.random.default_rng(seed)
            bare, start = cv2.convertScaleAbs(concrete(rng, (600, 800))), (rng.uniform(250, 550), 0)
            wall = drawn_on(bare, start, np.pi / 2, 550, 2.5, seed, straight=False)
            saved(folders[0] / f"{seed}.jpg", wall)
            saved(folders[1] / f"{rng.integers(10**9)}.jpg", shot_again(wall, seed)[0])
        print(f"| {count} |", _timed(folders, work, count))


def _timed(visits, work, count=None):
    surveys = [work / "timed" / str(visit) for visit in range(len(visits))]
    inspecting = sum(fresh_inspect(*pair).seconds for pair in zip(visits, surveys, strict=True))
    shutil.rmtree(output := work / "timed/comparison", ignore_errors=True)
    cost = command("compare", *surveys, "-o", output, memory=bool(count))
    each = f" {cost.seconds / count:.2f} s | {cost.gigabytes:.1f} GB |" if count else ""
    return f"{inspecting:.1f} s | {cost.seconds:.1f} s | {cost.seconds / inspecting:.2f} |{each}"


def _counted(statuses):
    return ", ".join(f"{count} {status}" for status, count in Counter(statuses).most_common())


if __name__ == "__main__":
    run_parts(__doc__, ["data", "sets", "work"], opened, tips, real, others, series, speed, many)
