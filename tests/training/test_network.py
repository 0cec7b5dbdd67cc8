import cv2
import numpy as np
import pytest
import torch
from helpers import run, save, textured
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from crackgauge.detect.detector import METHODS, detector_for, load_detector
from crackgauge.detect.model_file import ModelFile, ModelMetadata
from crackgauge.evaluation.counts import centre_line_counts, iou
from crackgauge.training.losses import multiple_loss
from crackgauge.training.model_files import export, load_weights, save_onnx
from crackgauge.training.morphology import dilate, erode
from crackgauge.training.network import MorphUNet, NetworkConfig
from crackgauge.training.quantising import quantised
from crackgauge.training.recipe import read_recipe
from crackgauge.training.targets import BACKGROUND, CRACK, IGNORED, make_target


@given(st.integers(1, 9), st.integers(1, 9), st.sampled_from([3, 5, 7]), st.booleans())
def test_morphology_is_exact_against_scipy(height, width, size, training):
    rng = np.random.default_rng(height * width)
    features, element = rng.normal(size=(2, 3, height, width)), rng.normal(size=(3, size, size))
    with torch.set_grad_enabled(training):
        dilated, eroded = (f(torch.tensor(features), torch.tensor(element)).numpy() for f in (dilate, erode))
    for index in np.ndindex(2, 3):
        # SciPy mirrors the element when it dilates; the paper's equation 3 does not.
        own, outside = element[index[1]], {"mode": "constant", "cval": np.inf}
        assert np.array_equal(eroded[index], ndimage.grey_erosion(features[index], structure=own, **outside))
        outside["cval"] = -np.inf
        assert np.array_equal(
            dilated[index], ndimage.grey_dilation(features[index], structure=own[::-1, ::-1], **outside)
        )


@pytest.mark.parametrize("operation", [dilate, erode])
@pytest.mark.parametrize("size", [3, 5])
def test_morphology_passes_a_gradient_check(operation, size):
    torch.manual_seed(0)
    inputs = [torch.randn(*shape, dtype=torch.double, requires_grad=True) for shape in ((2, 2, 5, 6), (2, size, size))]
    assert torch.autograd.gradcheck(operation, inputs)


def test_the_papers_parameter_count():
    def count(**switches):
        with torch.device("meta"):
            network = MorphUNet(read_recipe("paper").network.model_copy(update=switches))
        return sum(parameter.numel() for parameter in network.parameters())

    plain = count(morphology=False, multiple_loss=False)
    assert plain == 31_043_521 - 2 * (64 + 128 + 256 + 512) * 2 - 2 * 1024  # no bias before a batch norm
    blocks = sum(2 * 25 * channels + 4 * channels**2 + channels for channels in (1, 128, 256))
    sides = (128 + 1 + 4) + (256 + 1 + 8) + 4
    assert count() == plain + blocks + sides


@pytest.mark.parametrize(
    "recipe", ["morph-unet-start", "ablation/both", "ablation/unet", "ablation/morphology", "ablation/multiple-loss"]
)
def test_the_exported_network_gives_what_torch_gives(tmp_path, recipe):
    torch.manual_seed(0)
    network = MorphUNet(read_recipe(recipe).network)
    pixels = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    image = torch.tensor(pixels).permute(2, 0, 1)[None].float()
    for parameter in network.sides.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    for _ in range(30):  # settles the batch norms
        network(image)
    with torch.no_grad():
        fused = network.eval()(image)[:, :1].sigmoid()
    expected = 255 * torch.nn.functional.interpolate(fused, (96, 128), mode="bilinear")[0, 0].numpy()
    save_onnx(export(network), ModelMetadata(name="x", threshold=0.5, stride=32), tmp_path / "x.onnx")
    assert expected.std() > 3
    assert np.abs(load_detector(model=tmp_path / "x.onnx").probability(pixels) - expected).max() < 2


@pytest.mark.parametrize("method", METHODS)
def test_the_shipped_trainable_weights_are_the_shipped_model(tmp_path, wall, method):
    shipped = ModelFile(METHODS[method])
    save_onnx(export(load_weights(method)), shipped.metadata, tmp_path / "x.onnx")
    ours, theirs = (
        detector_for(model).probability(wall[0][:600, 500:1100]) for model in (ModelFile(tmp_path / "x.onnx"), shipped)
    )
    # The shipped morph-unet is in 8 bits.
    assert np.abs(ours.astype(int) - theirs).sum() <= (0.05 if method == "morph-unet" else 0) * theirs.sum()
    assert theirs.any()


def test_averaging_and_8_bits_keep_the_answer(tmp_path, wall):
    network, pixels, lines = load_weights("morph-unet"), wall[0][:384, 500:884], wall[1][:384, 500:884]
    crops = [wall[0][top : top + 192, 560:752] for top in range(0, 960, 96)]
    for name, model in (("averaged", export(network, [0.75, 1])), ("bytes", quantised(export(network), crops))):
        save_onnx(model, ModelMetadata(name=name, threshold=0.7, stride=128), tmp_path / f"{name}.onnx")
        found = load_detector(model=tmp_path / f"{name}.onnx").probability(pixels[:370]) > 200
        assert iou(centre_line_counts(found, lines[:370], 4)) > 0.85
    assert (tmp_path / "bytes.onnx").stat().st_size < 0.5 * export(network).ByteSize()


def test_the_loss_is_the_sum_of_four_dice_losses():
    logits, target = (
        torch.randn(2, 4, 64, 64, generator=torch.manual_seed(0)),
        torch.zeros(2, 64, 64, dtype=torch.uint8),
    )
    target[:, 20:40] = CRACK
    truth = target == CRACK
    expected = sum(1 - 2 * (p * truth).sum() / (p.sum() + truth.sum()) for p in logits.sigmoid().unbind(1))
    assert multiple_loss(logits, target).item() == pytest.approx(expected.item(), abs=1e-3)


def test_ignored_pixels_teach_nothing():
    logits = torch.zeros(1, 1, 4, 4, requires_grad=True)
    target = torch.tensor([BACKGROUND, IGNORED, CRACK, CRACK], dtype=torch.uint8).expand(1, 4, 4)
    multiple_loss(logits, target, cross_entropy=1).backward()
    assert logits.grad.sign()[0, 0, 0].tolist() == [1, 0, -1, -1]


def test_thin_and_fat_labels_of_one_crack_do_not_contradict_each_other():
    thin, fat = np.zeros((2, 40, 60), bool)
    thin[20], fat[16:25] = True, True
    one, other = (make_target(label, "centre-line")[:, 10:50] for label in (thin, fat))
    assert (one[19:22] == CRACK).all() and (other[19:22] == CRACK).all()
    assert np.abs(one.astype(int) - other).max() < CRACK - BACKGROUND


def test_a_narrow_form_of_the_papers_network_learns():
    torch.manual_seed(0)
    network = MorphUNet(NetworkConfig(encoder="plain", channels=(4, 8, 8, 8, 8)))
    photos, labels = map(np.array, zip(*(textured(seed, 32) for seed in range(4)), strict=True))
    images, targets = torch.tensor(photos)[:, None].expand(-1, 3, -1, -1).float(), torch.tensor(labels) * CRACK
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(60):
        optimiser.zero_grad()
        multiple_loss(network(images), targets).backward()
        optimiser.step()
    assert multiple_loss(network(images)[:, :1], targets) < 0.15


def test_the_features_are_drawn(tmp_path, wall):
    assert run("features", save(tmp_path / "a.png", wall[0][:200, 550:850]), "-o", tmp_path / "b.png").exit_code == 0
    sheet = cv2.imread(str(tmp_path / "b.png"))
    fused = sheet[-len(sheet) // 5 :, : sheet.shape[1] // 4]
    assert 0.001 < (np.abs(fused.astype(int) - (191, 253, 252)).max(axis=2) < 20).mean() < 0.1  # the colour of 1
