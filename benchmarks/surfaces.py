"""Whether each crack is counted once, and what that costs.

DATA holds structures/ and views/; SETS holds wall_and_card/, houses/ and videos/. The surveys stay in
WORK, with their maps.
"""

import shutil
from collections import defaultdict

import cv2
import numpy as np
from conditions import shot_again
from parts import run_parts
from timing import fresh_inspect, pictures

import crackgauge
from crackgauge.export.tables import write_csv
from crackgauge.photo.read import read_photo
from crackgauge.photo.video import open_video
from crackgauge.render.overlay import encode_jpeg
from crackgauge.storage.files import write_file
from crackgauge.surfaces.geometry import middle_of, zoom_at

SHARED = 0.3  # of a piece, with each neighbour


def surveyed(folder, *paths, **options):
    shutil.rmtree(folder, ignore_errors=True)
    survey = crackgauge.Survey(folder)
    survey.add(*paths, **options)
    return survey


def lengths(survey):
    """By element."""
    totals = defaultdict(float)
    for row in survey.table("quantities"):
        totals[row["element"]] += row["length"]
    return totals


def groups(survey):
    """The stems of the photos of each surface that has several."""
    surfaces = defaultdict(list)
    for row in survey.table("photos"):
        surfaces[row["surface"]].append(row["photo"].rpartition("/")[2].rpartition(".")[0])
    return sorted(sorted(names) for names in surfaces.values() if len(names) > 1)


def six_pieces(pixels, seed):
    """Three along its longer side by two, each shot again; and the homography from the whole to each."""
    shape = np.array(pixels.shape[:2])
    counts = np.array([3, 2] if shape[0] > shape[1] else [2, 3])
    size = (shape / (counts - SHARED * (counts - 1))).astype(int)
    for number, place in enumerate(np.ndindex(*counts)):
        top, left = place * (shape - size) // (counts - 1)
        window = np.s_[top : top + size[0], left : left + size[1]]
        yield window, *shot_again(pixels[window], 6 * seed + number)


def lay_out_pieces(data, work):
    """Each photo of structures/ is an element: whole, whole and shot again, and in pieces. All have their labels.

    The whole has 1 mm a pixel. Of the pieces, the first alone is told its scale.
    """
    scales = defaultdict(list)
    for seed, path in enumerate(pictures(data / "structures/images")):
        pixels, label = read_photo(path).pixels, read_photo(data / f"structures/masks/{path.stem}.png").grey
        shots = [("whole", np.s_[:], pixels, np.eye(3)), ("again", np.s_[:], *shot_again(pixels, 100 + seed))]
        for number, (kind, window, shot, homography) in enumerate(
            [*shots, *(("pieces", *each) for each in six_pieces(pixels, seed))]
        ):
            name, mask = f"{path.stem}/{number}", cv2.warpPerspective(label[window], homography, shot.shape[1::-1])
            write_file(work / kind / f"{name}.jpg", path.read_bytes() if kind == "whole" else encode_jpeg(shot, 95))
            write_file(work / "masks" / f"{name}.png", cv2.imencode(".png", np.uint8(255) * (mask > mask.max() / 2))[1])
            if number <= len(shots):
                scales[kind].append((name, zoom_at(np.linalg.inv(homography), middle_of(shot.shape[:2])).item()))
    for kind, rows in scales.items():
        write_csv(work / f"{kind}.csv", ["photo", "mm_per_px"], rows)


def pieces(data, sets, work):
    """With the labels, only joining can go wrong. With the detector, `again` is what a second shot alone changes."""
    lay_out_pieces(data, work)
    for finder, masks in (("labels", work / "masks"), ("detector", None)):
        surveys = [
            surveyed(work / f"{kind}-{finder}.survey", work / kind, scales=work / f"{kind}.csv", masks=masks)
            for kind in ("whole", "again", "pieces")
        ]
        (whole, again, joined), photos = map(lengths, surveys), surveys[2].table("photos")
        print(f"{finder:16}surfaces   whole  summed  joined   error   again")
        for name, length in whole.items():
            own = [row for row in photos if row["element"] == name]
            summed, count = sum(row["length"] for row in own), len({row["surface"] for row in own})
            sizes = f"{length:8.0f}{summed:8.0f}{joined[name]:8.0f}"
            print(f"{name:16}{count:8}{sizes}{joined[name] / length - 1:8.1%}{again[name] / length - 1:8.1%}")
        for label, found in (("joined", joined), ("again", again)):
            errors = np.abs([found[name] / length - 1 for name, length in whole.items()])
            within = f"{(errors <= 0.1).sum()} of {len(errors)} within 10 %"
            print(f"{label}: median error {np.median(errors):.1%}, worst {errors.max():.1%}, {within}")


def views(data, sets, work):
    folder = work / "views"
    folder.mkdir(parents=True, exist_ok=True)
    for path in (*pictures(data / "structures/images"), *pictures(data / "views"), *pictures(sets / "wall_and_card")):
        shutil.copyfile(path, folder / path.name)
    expected = [
        ["crack_0120", "crack_0121", "crack_0122"],
        ["structure_00", "structure_00_b", "structure_03"],
        ["structure_02", "structure_02_b"],
        ["structure_09", "structure_09_b", "structure_09_c", "structure_09_d"],
        ["structure_10", "structure_10_b"],
        ["wall_a", "wall_b"],
    ]
    found = groups(surveyed(work / "views.survey", folder))
    print(f"{len(pictures(folder))} photos; the groups are {'as' if found == expected else 'NOT as'} expected: {found}")


def houses(data, sets, work):
    """Some houses are listed twice under different numbers. Their photos are told by how alike they are as a whole."""

    def thumbnail(stem):
        return cv2.resize(
            read_photo(sets / "houses" / f"{stem}.jpg").grey, (32, 32), interpolation=cv2.INTER_AREA
        ).ravel()

    found = groups(surveyed(work / "houses.survey", sets / "houses"))
    mixed = [names for names in found if len({name.partition("_")[0] for name in names}) > 1]
    others = [names for names in mixed if np.corrcoef(list(map(thumbnail, names))).min() < 0.95]
    print(f"{len(pictures(sets / 'houses'))} photos; surfaces across house numbers: {len(mixed)}")
    print(f"of those, not copies of one picture: {others}")


def videos(data, sets, work):
    print("video             plays    took  frames  surfaces  total / middle frame  longest crack's share")
    for path in sorted((sets / "videos").iterdir()):
        seconds = fresh_inspect(path, work / f"{path.stem}.survey").seconds
        with open_video(path) as video:
            plays, middle = video.frame_count / video.fps, video.frame_count // 2
            one = crackgauge.inspect(next(each for each in video.frames(middle) if each.number).pixels).totals.length
        survey = crackgauge.Survey(work / f"{path.stem}.survey")
        photos, cracks = survey.table("photos"), [row["length"] for row in survey.table("surface_cracks")]
        count, ratio = len({row["surface"] for row in photos}), sum(cracks) / one if one else np.nan
        times = f"{plays:6.1f} s{seconds:6.1f} s"
        print(f"{path.name:16}{times}{len(photos):8}{count:10}{ratio:22.2f}{max(cracks) / sum(cracks):23.0%}")


def cost(data, sets, work):
    """On photos that overlap none: the command with and without joining, the better of two runs each."""
    cases = {"structures": [path for path in pictures(data / "structures/images") if path.stem != "structure_03"]}
    cases |= {f"{count} houses": pictures(sets / "houses")[:count] for count in (100, 1000)}
    for name, paths in cases.items():
        (work / name).mkdir(parents=True, exist_ok=True)
        for path in paths:
            shutil.copyfile(path, work / name / path.name)
        runs = [
            [fresh_inspect(work / name, work / "cost.survey", flag).seconds for flag in ("--no-join", "--join")]
            for _ in range(2)
        ]
        alone, joining = np.min(runs, axis=0)
        each_ms = 1000 * (joining - alone) / len(paths)
        print(f"{name}: {alone:.1f} s, and {joining / alone - 1:.0%} more with joining: {each_ms:.1f} ms a photo")


if __name__ == "__main__":
    run_parts(__doc__, ["DATA", "SETS", "WORK"], pieces, views, houses, videos, cost)
