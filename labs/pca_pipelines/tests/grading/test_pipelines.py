import numpy as np
import pandas as pd
from gradescope_utils.autograder_utils.decorators import leaderboard, partial_credit, weight
from hypothesis import example, given, settings
from inputs import DIGITS, batchings, contests, embeddings, reductions, samplings, seeds, thresholds

from autograder.checks import (
    as_array,
    as_fitted,
    assert_same,
    recorded,
    require,
    show_curve,
    show_points,
    signs_matched,
)


def sample_of(student, frame, fraction, seed):
    sample = student.stratified_sample(frame, fraction, seed)
    require(isinstance(sample, pd.DataFrame), sample, "the sample", "should be a DataFrame")
    is_drawn = sample.index.is_unique and sample.index.isin(frame.index).all()
    require(is_drawn, sample, "the sample", "should keep the frame's index, with no row twice")
    assert_same(sample, frame.loc[sample.index], "the sample")
    return sample


@weight(3)
@settings(max_examples=20)
@given(case=samplings())
def test_strata(student, reference, case):
    """Samples the same share of each label"""
    labels = sorted(set(case[0]["label"]))
    counts, expected = (
        [float((sample["label"] == label).sum()) for label in labels]
        for sample in (sample_of(student, *case), reference.stratified_sample(*case))
    )
    assert_same(counts, expected, f"the number of rows with each of the labels {labels}", atol=1)


@weight(1)
@settings(max_examples=3)
@given(case=samplings())
def test_seed(student, case):
    """Gives the same sample for the same seed, and another for another"""
    frame, fraction, seed = case
    first, again = (sorted(sample_of(student, *case).index) for _ in range(2))
    require(first == again, again, "a second call with this seed", "should give the same rows")
    other = sorted(sample_of(student, frame, fraction, seed + 1).index)
    require(first != other, other, f"seed {seed + 1}", f"should give other rows than seed {seed}")


@weight(4)
@given(case=reductions())
@example(case=(DIGITS, 2))
def test_pca_by_svd(student, reference, case):
    """Projects any data onto its first components"""
    expected = reference.pca_by_svd(*case)
    coordinates = signs_matched(as_array(student.pca_by_svd(*case)), expected, axis=0)
    show_points(coordinates, expected)
    assert_same(coordinates, expected, atol=1e-5)


@weight(4)
@settings(max_examples=20)
@given(case=reductions(constant_column=True))
@example(case=(DIGITS, 10))
def test_fit_embedding(student, reference, case):
    """Fits the three steps in order"""
    steps = [step for _, step in as_fitted(student.fit_embedding(*case), "Pipeline").steps]
    expected = [step for _, step in reference.fit_embedding(*case).steps]
    kinds = ", ".join(getattr(step, "kind", str(step)) for step in steps)
    assert_same(kinds, ", ".join(step.kind for step in expected), "the order of the steps")
    for step, wanted, names in zip(
        steps, expected, (["mean_", "scale_"], ["variances_"], ["explained_variance_"]), strict=True
    ):
        as_fitted(step, wanted.kind, *names, what=f"the {wanted.kind}")
        for name in names:
            assert_same(getattr(step, name), getattr(wanted, name), f"the {wanted.kind}'s {name}")
    assert_same(bool(steps[-1].whiten), False, "the PCA's whiten")


@weight(4)
@settings(max_examples=20)
@given(case=embeddings())
def test_pixel_errors(student, reference, case):
    """Gives each pixel's error after a round trip"""
    assert_same(student.pixel_errors(*case), reference.pixel_errors(*case), atol=1e-6)


@recorded
def cumulative(ratios):
    return ratios.cumsum()


def compare_counts(student, reference, *case):
    count, expected = student.dimensions_for(*case), reference.dimensions_for(*case)
    show_curve(count, expected, cumulative(case[0]), case[1], "Share of the variance explained")
    assert_same(count, expected, "the count")


@weight(2.5)
@given(case=thresholds())
def test_dimensions_for(student, reference, case):
    """Counts the components for any threshold"""
    compare_counts(student, reference, *case)


@weight(0.5)
@example(threshold=0.5)
@example(threshold=0.75)
def test_exactly_enough(student, reference, threshold):
    """Takes exactly the threshold as enough"""
    compare_counts(student, reference, np.array([0.5, 0.25, 0.125, 0.125]), threshold)


@weight(3)
@settings(max_examples=20)
@given(case=reductions(), seed=seeds)
def test_randomized_pca(student, reference, case, seed):
    """Fits with the randomized solver and the given seed"""
    model = as_fitted(student.randomized_pca(*case, seed), "PCA", "explained_variance_")
    expected = reference.randomized_pca(*case, seed)
    for name in ("svd_solver", "random_state", "explained_variance_"):
        assert_same(getattr(model, name), getattr(expected, name), f"the model's {name}", rtol=1e-3)


@weight(3)
@settings(max_examples=20)
@given(case=batchings())
def test_incremental_pca(student, reference, case):
    """Learns from every batch"""
    # The components themselves depend on where the batches are cut.
    names = ("n_samples_seen_", "mean_", "var_", "n_components_")
    model = as_fitted(student.incremental_pca(*case), "IncrementalPCA", *names)
    expected = reference.incremental_pca(*case)
    for name in names:
        assert_same(getattr(model, name), getattr(expected, name), f"the model's {name}")


@partial_credit(5)
@leaderboard("Accuracy")
@settings(max_examples=3)
@given(contest=contests())
def test_predict_digits(student, contest, set_score, set_leaderboard_value):
    """Labels at least 90% of the held-out rows correctly"""
    arguments, truth = contest
    predictions = as_array(student.predict_digits(*arguments), "the predictions").ravel()
    assert_same(len(predictions), len(truth), "the number of predictions")
    accuracy = float((predictions == truth).mean())
    set_leaderboard_value(round(accuracy, 4))
    set_score(5 if accuracy >= 0.9 else 3 if accuracy >= 0.75 else 0)
    require(
        accuracy >= 0.9, accuracy, "the accuracy", f"should be 90% or more, but is {accuracy:.1%}"
    )
