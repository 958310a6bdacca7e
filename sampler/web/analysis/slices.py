"""Chooses slices by some of their labels."""

from collections.abc import Mapping

from sampler.slices import labels_of


def has_labels(slice_: str, labels: Mapping[str, str]) -> bool:
    """A label that the slice lacks counts as empty, as it does in the metrics."""
    return labels_of(slice_, tuple(labels)) == tuple(labels.items())
