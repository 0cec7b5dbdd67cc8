"""Recognising how a folder of labelled pictures is laid out, and pairing each picture with its label."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from crackgauge.datasets import annotations, class_masks, tiles
from crackgauge.datasets.classes import crack_classes
from crackgauge.datasets.samples import SPLIT_NAMES, Dataset, LabelReader, Sample, no_crack, shuffled
from crackgauge.errors import DatasetError
from crackgauge.photo.masks import read_mask
from crackgauge.photo.read import PICTURE_SUFFIXES, is_picture, open_picture

# Names that tell the source photo: Roboflow's augmented copies, and crops named by their box.
COPY_OR_CROP = r"(.+)\.rf\.\w+|(.+?)(?:_\d+){4}"


@dataclass(frozen=True)
class Layout:
    """Folder names are matched without regard to case; `{}` stands for the name of a split."""

    name: str
    images: str
    labels: str
    label_suffixes: frozenset[str] = PICTURE_SUFFIXES
    label_names: str = "*"
    """Tells the labels from the pictures where the two share a folder and perhaps a suffix."""
    source: str = COPY_OR_CROP
    """A pattern for a picture's name whose first matching group is its source photo."""
    affixes: str = r"[_-](mask|gt|lab|label)$"
    """What a label's name and its picture's may differ by."""
    test_share: float | None = None
    """Where the paper gives the sizes of its split but no list: we draw our own, the same everywhere."""
    size: tuple[int, int] | None = None
    """Only pictures of this size belong to the paper's set; the others are in no split."""
    class_masks: bool = False
    """The masks hold class numbers, which a file beside them may name."""
    split_lists: str | None = None
    """A folder with a text file for each split, which lists its pictures."""


_PNG, _TXT, _MAT = frozenset({".png"}), frozenset({".txt"}), frozenset({".mat"})
_AEL = partial(Layout, "AEL", affixes=r"^im_|or$", source=r"(.+\d)[ab]?(?:or)?", test_share=11 / 58)
_VOC = partial(Layout, "VOC", "jpegimages", label_suffixes=_PNG, class_masks=True, split_lists="imagesets/segmentation")
LAYOUTS = [
    Layout("Crack500", "{}crop", "{}crop", _PNG, source=r"(.+)_\d+_\d+"),
    Layout("CFD", "image", "groundtruth", _MAT, test_share=23 / 118),
    Layout("CFD", "cfd_image", "seg_gt", test_share=23 / 118),
    Layout("CrackTree", "cracktree260", "cracktree260_gt", test_share=80 / 206, size=(800, 600)),
    Layout("CrackTree", "cracktree200rgb", "cracktree200_gt", test_share=80 / 206),
    Layout("GAPs384", "croppedimg", "croppedgt", source=r"(.+)_\d+_\d+", test_share=100 / 509),
    _AEL("img", "gt"),
    _AEL("images", "groundtruth"),
    Layout("DeepCrack", "{}_img", "{}_lab", source=r"(.+)"),
    Layout("tiles by split", "{}", "{}_lab", source=r"(.+)-\d+"),
    Layout("images and masks", "images", "masks"),
    Layout("images and masks", "{}/images", "{}/masks"),
    Layout("images and masks", "image", "label"),
    Layout("YOLO", "images", "labels", _TXT),
    Layout("YOLO", "{}/images", "{}/labels", _TXT),
    Layout("images and masks", "images", "labels"),
    _VOC(labels="segmentationclass"),
    _VOC(labels="segmentationclasspng"),
    Layout("Roboflow masks", "{}", "{}", _PNG, class_masks=True, label_names="*_mask.png"),
    Layout("pictures with NumPy masks", "", "", frozenset({".npy"})),
]


def open_dataset(root: Path, classes: Collection[str] = ()) -> Dataset:
    """Read a folder in any layout of `LAYOUTS`, with COCO or LabelMe files, or of tiles. Nothing is decoded yet.

    `classes` are those that count as cracks, where their names do not tell.
    """
    if not root.is_dir():
        raise DatasetError(f"{root} is not a folder")
    dataset = next((each for each in _readings(root, classes) if each.samples), None)
    if dataset is None:
        raise DatasetError(
            f"found no labelled pictures in {root}: it needs images/ and masks/ with the same file names,"
            " LabelMe, COCO, YOLO, VOC or Roboflow labels, tiles in cracked/ and sound/, or a published layout"
        )
    if classes and not dataset.classes:
        raise DatasetError(f"the labels in {root} have no classes to choose from")
    return dataset


def _readings(root: Path, classes: Collection[str]) -> Iterator[Dataset]:
    for folder in (root, *root.glob("VOC[0-9]*/"), *root.glob("VOCdevkit/VOC[0-9]*/")):
        for layout in LAYOUTS:
            dataset = _read_folders(folder, layout, classes)
            yield _with_paper_split(dataset, layout) if layout.test_share else dataset
    yield _read_json_labels(root, classes)
    yield _read_tiles(root)


def open_sound_pictures(root: Path) -> Dataset:
    """Every picture below a folder, as free of cracks."""
    samples = [_sample(path, root, no_crack, COPY_OR_CROP) for path in _pictures(root)]
    if not samples:
        raise DatasetError(f"found no pictures in {root}")
    return Dataset("sound pictures", samples)


def source_of(stem: str, pattern: str) -> str | None:
    match = re.fullmatch(pattern, stem)
    return next(filter(None, match.groups()), stem) if match else None


def _pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if is_picture(path))


def _sample(image: Path, folder: Path, label: LabelReader, source: str, split: str | None = None) -> Sample:
    below = image.relative_to(folder)
    split = split or SPLIT_NAMES.get(re.sub(r"\d+$", "", below.parts[0].lower()))
    # Splits are often numbered each from one, so a bare name in two of them need not be one photo.
    source_photo = source_of(image.stem, source) or (f"{split}/{image.stem}" if split else image.stem)
    return Sample(below.with_suffix("").as_posix(), image, label, split, source_photo)


def _folder(root: Path, name: str) -> Path | None:
    for part in filter(None, name.split("/")):
        found = [child for child in root.iterdir() if child.name.lower() == part and child.is_dir()]
        if not found:
            return None
        root = found[0]
    return root


def _folder_pairs(root: Path, layout: Layout) -> Iterator[tuple[Path, Path, str | None]]:
    for spelling in SPLIT_NAMES if "{}" in layout.images else [""]:
        images, labels = (_folder(root, name.format(spelling)) for name in (layout.images, layout.labels))
        if images and labels:
            yield images, labels, SPLIT_NAMES.get(spelling)


def _read_folders(root: Path, layout: Layout, classes: Collection[str]) -> Dataset:
    def key(path: Path, folder: Path) -> Path:
        return path.parent.relative_to(folder) / re.sub(layout.affixes, "", path.stem.lower())

    dataset, listed = Dataset(layout.name), _listed_splits(root, layout)
    for images, labels, split in _folder_pairs(root, layout):
        files = [
            path for path in sorted(labels.rglob(layout.label_names)) if path.suffix.lower() in layout.label_suffixes
        ]
        files = [path for path in files if not path.name.startswith("._") and path.name != "classes.txt"]
        if not files:
            dataset.unlabelled += _pictures(images)
            continue
        by_key, not_pictures = {key(path, labels): path for path in files}, set(files)
        if len(by_key) < len(files):
            twin = next(path for path in files if by_key[key(path, labels)] != path)
            raise DatasetError(f"{twin} and {by_key[key(twin, labels)].name} are labels of the same picture")
        unused, (read, dataset.classes) = dict(by_key), _label_reader(root, labels, layout, classes)
        for image in (path for path in _pictures(images) if path not in not_pictures):
            if label := by_key.get(key(image, images)):
                reader = partial(read, label)
                dataset.samples.append(_sample(image, images, reader, layout.source, split or listed.get(image.stem)))
                unused.pop(key(image, images), None)
            else:
                dataset.unlabelled.append(image)
        dataset.orphans += unused.values()
    return dataset


def _listed_splits(root: Path, layout: Layout) -> dict[str, str]:
    """For each picture's name without its suffix."""
    folder = _folder(root, layout.split_lists) if layout.split_lists else None
    lists = {path: SPLIT_NAMES.get(path.stem.lower()) for path in sorted(folder.glob("*.txt"))} if folder else {}
    return {
        Path(line.strip()).name: split
        for path, split in lists.items()
        if split
        for line in path.read_text("utf-8-sig", "replace").splitlines()
    }


def _label_reader(
    root: Path, labels: Path, layout: Layout, chosen: Collection[str]
) -> tuple[Callable[[Path, tuple[int, int]], np.ndarray], list[str]]:
    """The reader of a folder's label files, and the names of the classes that it takes as cracks."""
    if layout.class_masks:
        legend = class_masks.Legend.of([labels, root], chosen)
        return lambda path, shape: legend.read(path), legend.cracks
    if layout.label_suffixes == _TXT:
        names = annotations.yolo_classes(root) or {int(name): name for name in chosen if name.isdecimal()}
        cracks = crack_classes(names.values(), chosen, root) if names else []
        numbers = {number for number, name in names.items() if name in cracks} if names else None
        return lambda path, shape: annotations.yolo_mask(path, numbers, shape), cracks
    return lambda path, shape: _plain_label(path), []


def _plain_label(path: Path) -> np.ndarray:
    match path.suffix.lower():
        case ".mat":
            return annotations.cfd_mask(path)
        case ".npy":
            return annotations.stacked_mask(path)
    # UAV75 shares DeepCrack's folders, and marks formwork lines in a second grey.
    uav75 = path.parent.name.endswith("_lab") and re.fullmatch(r"DSC00\d{3}[a-z]?\.png", path.name)
    return read_mask(path, 255 if uav75 else None)


def _with_paper_split(dataset: Dataset, layout: Layout) -> Dataset:
    def belongs(sample: Sample) -> bool:
        with open_picture(sample.image) as image:
            return layout.size in (None, image.size)

    sources = shuffled(sample.source for sample in dataset.samples if belongs(sample))
    tested = round(len(sources) * (layout.test_share or 0))
    splits = {source: "test" if rank < tested else "train" for rank, source in enumerate(sources)}
    return replace(dataset, samples=[replace(sample, split=splits.get(sample.source)) for sample in dataset.samples])


def _read_json_labels(root: Path, classes: Collection[str]) -> Dataset:
    dataset, pictures = Dataset("LabelMe"), _pictures(root)
    by_stem: dict[str, list[Path]] = {}
    for picture in pictures:
        by_stem.setdefault(picture.stem, []).append(picture)

    def add(file: Path, picture_name: str, label: LabelReader, split: str | None) -> None:
        """Of pictures with the same name, a label means the one that shares most of its path."""
        wanted = Path(picture_name.replace("\\", "/"))
        near = {*file.parent.parts, *wanted.parent.parts, *file.stem.split("_")}
        if found := by_stem.get(wanted.stem):
            image = min(found, key=lambda path: (len(set(path.parent.parts) ^ near), path.name != wanted.name))
            dataset.samples.append(_sample(image, root, label, COPY_OR_CROP, split))
        else:
            dataset.orphans.append(file)

    labelme, coco, names = {}, {}, set[str]()
    for file in sorted(path for path in root.rglob("*") if path.suffix.lower() == ".json" and path.name[:2] != "._"):
        content = annotations.read_json(file)
        if "shapes" in content:  # it may hold its whole picture, so it is not kept
            labelme[file] = file.name if file.stem in by_stem else str(content.get("imagePath"))
            names |= annotations.labelme_classes(file, content)
        elif "annotations" in content and "images" in content:
            coco[file] = content
            names |= annotations.coco_classes(file, content)
    # The classes are those of the whole set, so a picture that shows only others is free of cracks.
    dataset.classes = crack_classes(names, classes, root) if names else []
    for file, name in labelme.items():
        add(file, name, partial(annotations.labelme_mask, file, dataset.classes), None)
    for file, content in coco.items():
        dataset.layout, words = "COCO", re.findall("[a-z]+", file.stem.lower())
        split = next((SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES), None)
        for name, label in annotations.coco_labels(file, content, dataset.classes):
            add(file, name, label, split)
    labelled = {sample.image for sample in dataset.samples}
    dataset.unlabelled = [picture for picture in pictures if picture not in labelled]
    return dataset


def _read_tiles(root: Path) -> Dataset:
    dataset, kinds = Dataset("cracked and sound tiles", tiles=True), set()
    for picture in _pictures(root):
        if (cracked := tiles.is_cracked(picture.relative_to(root))) is None:
            dataset.unlabelled.append(picture)
            continue
        kinds.add(cracked)
        label = tiles.all_crack if cracked else no_crack
        dataset.samples.append(_sample(picture, root, label, f"{COPY_OR_CROP}|{tiles.SDNET_PHOTO}"))
    # One folder named "cracks" is a folder of photos, not a set of two classes.
    return dataset if len(kinds) == 2 else Dataset(dataset.layout)
