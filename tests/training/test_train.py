import json
from datetime import timedelta

import numpy as np
import pytest
from helpers import labelled_set, run, save, table, textured

import crackgauge
from crackgauge.detect.detector import detector_for, load_detector
from crackgauge.errors import UsageError
from crackgauge.training import run as training
from crackgauge.training.crops import Batches, Crops
from crackgauge.training.learner import Learner
from crackgauge.training.model_files import LiveModel, load_weights
from crackgauge.training.recipe import RECIPES, Augmentation, Source, read_recipe
from crackgauge.training.splitting import split_sources
from crackgauge.training.targets import BACKGROUND, CRACK, IGNORED
from crackgauge.training.teacher import taught

QUICK = 'start_from = "morph-unet"\nsteps = 40\nminutes = 5\ncrop = 64\nbatch = 4\nvalidations = 2\nselect_by = "f1"\n'


@pytest.fixture
def folder(tmp_path):
    labelled_set(tmp_path / "data", 8)
    (tmp_path / "quick.toml").write_text(QUICK)
    return tmp_path


def train(folder, *options):
    return run("train", folder / "quick.toml", "--data", folder / "data", "-o", folder / "run", *options)


def test_fine_tuning_improves_on_other_pictures_and_inspect_takes_the_model(folder):
    assert train(folder).exit_code == 0
    others, model = labelled_set(folder / "others", 4, first=50), folder / "run/model.onnx"
    before, after = (
        json.loads(run("evaluate", "--data", others, "--json", *how).stdout)["f1"] for how in ([], ["--model", model])
    )
    assert after > before + 0.1
    assert run("inspect", others / "images", "-o", folder / "survey", "--model", model).exit_code == 0
    assert json.loads((folder / "survey/photos/50.jpg.json").read_bytes())["model"]["name"] == "quick"
    assert [row["step"] for row in table(folder / "run/curves.csv")] == ["0", "20", "40"]
    assert "finished already" in train(folder).stdout
    (folder / "quick.toml").write_text(QUICK + "seed = 1")
    assert "another recipe" in train(folder).stderr


def test_a_run_can_mine_false_alarms_and_end_in_8_bits(folder):
    (folder / "quick.toml").write_text(QUICK.replace("40", "4") + "eight_bit = true\n[[sources]]\nmined = 0.5")
    assert train(folder).exit_code == 0
    assert load_detector(model=folder / "run/model.onnx").model.channels == 4


def test_a_run_that_dies_resumes_where_it_was(folder, monkeypatch):
    steps, step = [], Learner.training_step

    def dying_step(self, batch):
        steps.append(self.global_step)
        if len(steps) == 26:
            raise MemoryError
        return step(self, batch)

    monkeypatch.setattr(training, "CHECKPOINT_EVERY", timedelta(microseconds=1))
    monkeypatch.setattr(Learner, "training_step", dying_step)
    with pytest.raises(MemoryError):
        train(folder)
    assert "Resuming" in train(folder).stdout
    assert steps == [*range(26), *range(25, 40)]
    assert [row["step"] for row in table(folder / "run/curves.csv")] == ["0", "20", "40"]


def test_the_time_limit_ends_a_run_with_a_model(folder):
    (folder / "quick.toml").write_text(QUICK.replace("steps = 40", "steps = 1000000"))
    assert train(folder, "--minutes", 0.01).exit_code == 0
    assert 0 < int(table(folder / "run/curves.csv")[-1]["step"]) < 1000
    assert (folder / "run/model.onnx").is_file()


def test_training_shares_nothing_with_validation_or_test(tmp_path):
    for seed in range(24):
        for name, pixels in zip(("traincrop/{}.jpg", "traincrop/{}.png"), textured(seed), strict=True):
            save(tmp_path / name.format(f"photo{seed // 3}_{seed}_1"), pixels)
    for name, seed in (("renamed_1_1", 0), ("photo5_99_1", 99)):
        for suffix, pixels in zip((".jpg", ".png"), textured(seed), strict=True):
            save(tmp_path / "testcrop" / (name + suffix), pixels)
    ((split,),) = split_sources(read_recipe(), tmp_path)
    trained, validated = ({sample.source for sample in part} for part in (split.training, split.validation))
    assert len(validated) == 1 and not trained & validated
    assert not {"photo5", "renamed"} & (trained | validated)
    assert "photo0_0_1" not in [sample.name for sample in split.training + split.validation]


def test_different_photos_of_one_name_in_two_splits_are_both_used(tmp_path):
    for split, first in (("train", 0), ("val", 10)):
        for number in range(3):
            for folder, pixels in zip(("images", "masks"), textured(first + number), strict=True):
                save(tmp_path / split / folder / f"{number}.png", pixels)
    ((split,),) = split_sources(read_recipe(), tmp_path)
    assert (len(split.training), len(split.validation)) == (3, 3)


def test_one_photo_is_too_few(tmp_path):
    done = run("train", "--data", labelled_set(tmp_path, 1), "-o", tmp_path / "run")
    assert done.exit_code == 2 and "two different photos" in done.stderr


def test_crops_are_seeded_and_their_targets_lie_on_the_cracks(folder):
    recipe = read_recipe().model_copy(
        update={
            "sources": [Source(rendered_cracks=0.5)],
            "augmentation": Augmentation(look_alikes=1, shadows=0.5),
            "crop": 96,
            "batch": 64,
        }
    )
    crops = Crops(recipe, split_sources(recipe, folder / "data")[0], folder / "cache")
    (pictures, targets), again, later = (next(iter(Batches(crops, step, 0))) for step in (0, 0, 1))
    assert np.array_equal(pictures, again[0]) and not np.array_equal(pictures, later[0])
    assert pictures[targets == CRACK].mean() < 0.55 * pictures.mean()


@pytest.mark.parametrize("path", sorted(RECIPES.rglob("*.toml")), ids=lambda path: path.stem)
def test_packaged_recipes_are_found_by_name(path):
    assert read_recipe(path.relative_to(RECIPES).with_suffix("").as_posix()) == read_recipe(path)


@pytest.mark.parametrize(
    ("text", "cause"), [(QUICK + "stepz = 3", "line 8, stepz"), (QUICK + "seed = 0,5", "line 8"), ("", "steps")]
)
def test_a_faulty_recipe_names_its_fault(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text, "utf-8-sig")
    with pytest.raises(UsageError, match=cause):
        read_recipe(tmp_path / "r.toml")


@pytest.mark.parametrize(
    ("masks", "on_crack"), [("complete", BACKGROUND), ("incomplete", IGNORED), ("model-labelled", CRACK)]
)
def test_what_the_teacher_makes_of_an_unlabelled_crack(wall, masks, on_crack):
    pixels, lines = (each[:300, 500:900] for each in wall)
    target, wrong = taught(load_detector(), Source(masks=masks), pixels, np.zeros(lines.shape, np.uint8))
    assert np.median(target[lines]) == on_crack and np.median(target[~lines]) == BACKGROUND
    assert np.median(wrong[lines]) == (masks == "complete")


VERIFIER = """method = "verifier"
start_from = "scratch"
steps = 60
minutes = 5
crop = 64
batch = 8
validations = 1
learning_rate = 0.02
[network]
encoder = "plain"
channels = [4, 4, 4, 4, 4]
morphology = false
multiple_loss = false
[augmentation]
look_alikes = 0.5
crayon = 0.2
[[sources]]
gives = "cracks"
transplanted_cracks = 0.3
"""


def test_a_verifier_is_trained_by_a_recipe_and_inspect_takes_it(folder, wall):
    (folder / "quick.toml").write_text(VERIFIER)
    assert train(folder).exit_code == 0
    model, pixels = folder / "run/model.onnx", wall[0][:400, 500:900]
    assert float(table(folder / "run/curves.csv")[-1]["balanced accuracy"]) > 0.55
    own, shipped, none = (crackgauge.inspect(pixels, verifier=each) for each in (model, None, "none"))
    assert own.model.verifier not in (shipped.model.verifier, None) and none.cracks[0].confidence is None
    with pytest.raises(UsageError, match="one for --verifier"):
        crackgauge.inspect(pixels, model=model)


def test_a_scout_is_trained_by_a_recipe_and_is_no_detector(folder):
    recipe = 'method = "scout"\nsteps = 80\nminutes = 5\ncrop = 128\nbatch = 8\nvalidations = 1\neight_bit = true\n'
    (folder / "quick.toml").write_text(recipe)
    assert train(folder).exit_code == 0
    assert float(table(folder / "run/curves.csv")[-1]["recall"]) > 0.5  # chance gives 0.1
    with pytest.raises(UsageError, match="one for scouting"):
        load_detector(model=folder / "run/model.onnx")


def test_validation_on_a_gpu_sees_what_the_exported_model_sees(wall):
    shipped, pixels = load_detector(), wall[0][:300, 500:900]
    live = detector_for(LiveModel(load_weights("morph-unet"), shipped.metadata))
    ours, theirs = (each.probability(pixels).astype(int) for each in (live, shipped))
    assert np.abs(ours - theirs).sum() < 0.08 * theirs.sum()


def test_the_class_that_counts_as_crack_can_be_named(folder):
    (folder / "quick.toml").write_text(QUICK.replace("40", "2"))
    for old, new in (("images", "JPEGImages"), ("masks", "SegmentationClass")):
        (folder / "data" / old).rename(folder / "data" / new)
    (folder / "data/class_names.txt").write_text("_background_\nD00\nD40\n")
    assert "--crack-class" in train(folder).stderr
    assert train(folder, "--crack-class", "D00").exit_code == 0
    assert "D00" in (folder / "run/audit.txt").read_text()
