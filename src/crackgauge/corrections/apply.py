"""A photo's detections with a person's edits applied."""

from collections.abc import Sequence

from crackgauge.corrections.edits import Draw, Edit, Exclude, MarkReviewed, Note, Reject, SetScale, fingerprint
from crackgauge.corrections.joining import Network, apart_from, joined, outside
from crackgauge.results import Crack, Inspection, Review, Scale
from crackgauge.scale.mapping import OUT_OF_REACH, reaches
from crackgauge.sizes.sizing import in_pixels, ranked, size_cracks


def corrected(detections: Inspection, edits: Sequence[Edit]) -> Inspection:
    """The last scale set by hand beats the detections' own. Cracks are numbered anew, widest first."""
    review = _review(detections, edits)
    if not review.corrections():
        return detections.model_copy(update={"review": review})
    networks = [Network(list(map(in_pixels, c.segments)), c.confidence, c.origin, c) for c in detections.cracks]
    scale, reason = detections.scale, detections.unscaled_reason
    for edit in edits:
        match edit:
            case Reject():
                lines = _network(edit)
                networks = [part for each in networks for part in apart_from(each, lines, drop_tails=True)]
            case Draw():
                networks = joined(networks, _network(edit))
            case Exclude():
                networks = [part for each in networks for part in outside(each, edit.polygon)]
            case SetScale():
                scale, reason = edit.scale, None
    if scale and not reaches(scale, [network.points for network in networks]):
        reason, scale = OUT_OF_REACH.format(scale.source), None
    cracks, totals = ranked([_sized(network, scale, detections) for network in networks])
    unit = "mm" if scale else "px"
    scaled = {"scale": scale, "unscaled_reason": reason, "unit": unit}
    return detections.model_copy(update={"cracks": cracks, "totals": totals, "review": review, **scaled})


def _network(edit: Reject | Draw) -> Network:
    return Network([line.in_pixels() for line in edit.lines], None, "drawn")


def _sized(network: Network, scale: Scale | None, detections: Inspection) -> Crack:
    if network.sized and scale == detections.scale:
        return network.sized
    (crack,) = size_cracks([network.segments], [network.confidence], scale, detections.photo.surface_px)
    return crack.model_copy(update={"origin": network.origin})


def _review(detections: Inspection, edits: Sequence[Edit]) -> Review:
    seen = {edit.detections for edit in edits if isinstance(edit, MarkReviewed)}
    return Review(
        reviewed="no" if not seen else "yes" if fingerprint(detections) in seen else "outdated",
        rejected=sum(isinstance(edit, Reject) for edit in edits),
        drawn=sum(isinstance(edit, Draw) for edit in edits),
        excluded=[edit.polygon for edit in edits if isinstance(edit, Exclude)],
        scale_by_hand=any(isinstance(edit, SetScale) for edit in edits),
        notes=[edit.text for edit in edits if isinstance(edit, Note)],
    )
