"""Each function has checks that forgive one kind of slip, so that none costs all its points."""

import numpy as np
import pandas as pd
from gradescope_utils.autograder_utils.decorators import leaderboard, partial_credit, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st
from inputs import (
    DIGITS,
    batchings,
    contests,
    embeddings,
    exact_thresholds,
    reductions,
    samplings,
    thresholds,
)
from source_rules import names_behind_result

from autograder.checks import (
    as_array,
    as_fitted,
    as_number,
    assert_same,
    recorded,
    require,
    show_curve,
    show_points,
    signs_matched,
    source_of,
)

REDUCERS = {"PCA", "IncrementalPCA", "KernelPCA", "TruncatedSVD", "svd", "eig", "eigh"}
a_few = settings(max_examples=6)


def sample_of(student, frame, fraction, seed):
    sample = student.stratified_sample(frame, fraction, seed)
    require(isinstance(sample, pd.DataFrame), sample, "the sample", "should be a DataFrame")
    is_drawn = sample.index.is_unique and sample.index.isin(frame.index).all()
    require(is_drawn, sample, "the sample", "should keep the frame's index, with no row twice")
    assert_same(sample, frame.loc[sample.index], "the sample")
    return sample


@weight(1)
@a_few
@given(case=samplings())
def test_size(student, reference, case):
    """Draws the right number of the frame's rows"""
    size, expected = len(sample_of(student, *case)), len(reference.stratified_sample(*case))
    assert_same(float(size), float(expected), "the number of rows", atol=3)


@weight(2)
@settings(max_examples=12)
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


def compare_coordinates(student, reference, *case):
    expected = reference.pca_by_svd(*case)
    coordinates = signs_matched(as_array(student.pca_by_svd(*case)), expected, axis=0)
    show_points(coordinates, expected)
    assert_same(coordinates, expected, atol=1e-5)


@weight(2)
@given(case=reductions())
@example(case=(DIGITS, 2))
def test_pca_by_svd(student, reference, case):
    """Projects any data onto its first components"""
    compare_coordinates(student, reference, *case)


@weight(1)
@a_few
@given(case=reductions().map(lambda case: (case[0] - case[0].mean(axis=0), case[1])))
def test_centred_data(student, reference, case):
    """Projects data whose columns have mean 0 already"""
    compare_coordinates(student, reference, *case)


@weight(1)
@a_few
@given(data=reductions().map(lambda case: case[0]))
def test_first_component(student, reference, data):
    """Finds the first component, in any shape and at any scale"""
    expected = reference.pca_by_svd(data, 1).ravel()
    coordinates = as_array(student.pca_by_svd(data, 1)).ravel()
    assert_same(len(coordinates), len(expected), "the number of coordinates")
    scaled = coordinates * (expected @ expected) / (coordinates @ expected)
    assert_same(scaled, expected, "the column, even when scaled to fit,", atol=1e-5)


def steps_of(pipeline):
    return [step for _, step in as_fitted(pipeline, "Pipeline").steps]


def compare_step(step, wanted, *names):
    as_fitted(step, wanted.kind, *names, what=f"the step that should be the {wanted.kind}")
    for name in names:
        assert_same(getattr(step, name), getattr(wanted, name), f"the {wanted.kind}'s {name}")


@weight(2)
@settings(max_examples=12)
@given(case=reductions(constant_column=True))
@example(case=(DIGITS, 10))
def test_fit_embedding(student, reference, case):
    """Fits the three steps in order"""
    steps, expected = (
        steps_of(student.fit_embedding(*case)),
        steps_of(reference.fit_embedding(*case)),
    )
    kinds = ", ".join(getattr(step, "kind", str(step)) for step in steps)
    assert_same(kinds, ", ".join(step.kind for step in expected), "the order of the steps")
    compare_step(steps[0], expected[0], "mean_", "scale_")
    compare_step(steps[1], expected[1], "variances_")
    compare_step(steps[2], expected[2], "explained_variance_")
    assert_same(bool(steps[2].whiten), False, "the PCA's whiten")


@weight(1)
@a_few
@given(case=reductions())
def test_scaling(student, reference, case):
    """Starts with a fitted scaler"""
    steps, expected = (
        steps_of(student.fit_embedding(*case)),
        steps_of(reference.fit_embedding(*case)),
    )
    compare_step(steps[0], expected[0], "mean_", "scale_")


@weight(1)
@a_few
@given(case=reductions(constant_column=True))
def test_reducing(student, reference, case):
    """Ends with a PCA of the scaled columns"""
    steps, expected = (
        steps_of(student.fit_embedding(*case)),
        steps_of(reference.fit_embedding(*case)),
    )
    compare_step(steps[-1], expected[-1], "explained_variance_")


@weight(2)
@settings(max_examples=12)
@given(case=embeddings())
def test_pixel_errors(student, reference, case):
    """Gives each pixel's error after a round trip"""
    assert_same(student.pixel_errors(*case), reference.pixel_errors(*case), atol=1e-6)


@weight(1)
@a_few
@given(case=embeddings(held_out=0))
def test_training_errors(student, reference, case):
    """Gives the errors on the rows that the pipeline was fitted to"""
    assert_same(student.pixel_errors(*case), reference.pixel_errors(*case), atol=1e-6)


@weight(1)
@a_few
@given(case=embeddings())
def test_order_of_errors(student, reference, case):
    """Finds which pixels are rebuilt best and worst"""
    errors, expected = student.pixel_errors(*case), reference.pixel_errors(*case)
    order = np.argsort(as_array(errors, "the errors", expected.shape))
    what = "the list of the right errors, put in the order of yours,"
    assert_same(expected.to_numpy()[order], np.sort(expected), what, atol=1e-6)


@recorded
def cumulative(ratios):
    return ratios.cumsum()


def compare_counts(student, reference, *case):
    count, expected = student.dimensions_for(*case), reference.dimensions_for(*case)
    show_curve(count, expected, cumulative(case[0]), case[1], "Share of the variance explained")
    assert_same(count, expected, "the count")


@weight(1)
@settings(max_examples=20)
@given(case=thresholds())
def test_nearly_the_count(student, reference, case):
    """Comes within one of the count"""
    count, expected = as_number(student.dimensions_for(*case)), reference.dimensions_for(*case)
    require(abs(count - expected) <= 1, count, "the count", f"should be {expected}")


@weight(1.5)
@given(case=thresholds())
def test_dimensions_for(student, reference, case):
    """Counts the components for any threshold"""
    compare_counts(student, reference, *case)


@weight(0.5)
@a_few
@given(case=exact_thresholds())
@example(case=(np.array([0.5, 0.25, 0.125, 0.125]), 0.75))
def test_exactly_enough(student, reference, case):
    """Takes exactly the threshold as enough"""
    compare_counts(student, reference, *case)


def compare_models(model, expected, *names, rtol=1e-6):
    as_fitted(model, expected.kind, *(name for name in names if name.endswith("_")))
    for name in names:
        assert_same(getattr(model, name), getattr(expected, name), f"the model's {name}", rtol=rtol)


def compare_randomized(student, reference, case, seed, *settings):
    model, expected = student.randomized_pca(*case, seed), reference.randomized_pca(*case, seed)
    compare_models(model, expected, *settings, "explained_variance_", rtol=1e-3)


@weight(1)
@a_few
@given(case=reductions())
def test_randomized_pca(student, reference, case):
    """Fits the right number of components"""
    compare_randomized(student, reference, case, 0)


@weight(1)
@a_few
@given(case=reductions())
def test_solver(student, reference, case):
    """Fits with the randomized solver"""
    compare_randomized(student, reference, case, 0, "svd_solver")


@weight(1)
@a_few
@given(case=reductions(), seed=st.integers(1, 2**31))
def test_random_state(student, reference, case, seed):
    """Fits with the given seed"""
    compare_randomized(student, reference, case, seed, "random_state")


def compare_incremental(student, reference, case, *names):
    compare_models(student.incremental_pca(*case), reference.incremental_pca(*case), *names)


@weight(0.5)
@a_few
@given(case=batchings().map(lambda case: (case[0][:1], case[1])))
def test_one_batch(student, reference, case):
    """Learns from a single batch"""
    compare_incremental(student, reference, case, "n_components_", "singular_values_")


@weight(1)
@a_few
@given(case=batchings())
def test_incremental_pca(student, reference, case):
    """Learns from every batch"""
    compare_incremental(student, reference, case, "n_samples_seen_", "mean_", "var_")


@weight(1.5)
@settings(max_examples=12)
@given(case=batchings())
def test_batch_by_batch(student, reference, case):
    """Learns from each batch in turn, and not from all of them joined"""
    # The model keeps only k components from one batch to the next, so the cuts leave their mark.
    compare_incremental(student, reference, case, "n_components_", "singular_values_")


def accuracy_of(student, contest):
    arguments, truth = contest
    predictions = as_array(student.predict_digits(*arguments), "the predictions").ravel()
    assert_same(len(predictions), len(truth), "the number of predictions")
    return float((predictions == truth).mean())


def require_accuracy(accuracy, least):
    problem = f"should be {least:.0%} or more, but is {accuracy:.1%}"
    require(accuracy >= least, accuracy, "the accuracy", problem)


@partial_credit(3)
@leaderboard("Accuracy")
@settings(max_examples=2)
@given(contest=contests())
def test_predict_digits(student, contest, set_score, set_leaderboard_value):
    """Labels at least 90% of the held-out rows correctly"""
    accuracy = accuracy_of(student, contest)
    set_leaderboard_value(round(accuracy, 4))
    set_score(3 if accuracy >= 0.9 else 1 if accuracy >= 0.75 else 0)
    require_accuracy(accuracy, 0.9)


@weight(2)
@settings(max_examples=1)
@given(contest=contests())
def test_predicts_by_pca(student, contest):
    """Reduces the rows by PCA, and labels at least 75% correctly"""
    require_accuracy(accuracy_of(student, contest), 0.75)
    used = names_behind_result(source_of(student.predict_digits), source_of(student))
    problem = "should reduce the rows by PCA, but the labels that it returns depend on none"
    require(used & REDUCERS, "no PCA", "predict_digits", problem)
