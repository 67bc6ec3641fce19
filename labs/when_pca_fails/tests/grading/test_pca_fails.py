"""Each function has one check that any slip fails, and others that forgive one kind of slip."""

from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import given, settings
from hypothesis import strategies as st
from inputs import far_apart, scored_on_training_rows, splits, standardized, with_counts

from autograder.checks import as_array, as_number, assert_same, require
from autograder.inputs import matrices

# Solvers stop at slightly different points, which can swap a few pairs of rows.
AUC_SLACK = 0.003
a_few = settings(max_examples=6)
training_rows = matrices(rows=(10, 24))


def compare_shares(student, reference, *case):
    assert_same(student.variance_kept(*case), reference.variance_kept(*case), "the list of shares")


@weight(2)
@given(case=with_counts(st.tuples(training_rows)))
def test_variance_kept(student, reference, case):
    """Gives the share that each number of components keeps"""
    compare_shares(student, reference, *case)


@weight(1.5)
@a_few
@given(rows=training_rows)
def test_one_component(student, reference, rows):
    """Gives the share of the first component"""
    compare_shares(student, reference, rows, [1])


@weight(1.5)
@a_few
@given(rows=matrices(rows=(10, 24), columns=(4, 8)).map(standardized))
def test_standardized_rows(student, reference, rows):
    """Gives the shares for columns of equal spread"""
    compare_shares(student, reference, rows, [2, 3])


def assert_about(auc, expected):
    is_near = min(abs(auc - expected), abs(1 - auc - expected)) < 0.07
    require(is_near, auc, "the AUC", f"should be about {expected:.2f}")


def compare_aucs(student, reference, *case):
    aucs, expected = student.held_out_auc(*case), reference.held_out_auc(*case)
    assert_same(aucs, expected, "the list of AUCs", atol=AUC_SLACK)


@weight(4)
@settings(max_examples=12)
@given(case=with_counts(splits()))
def test_held_out_auc(student, reference, case):
    """Gives the test AUC for each number of components"""
    compare_aucs(student, reference, *case)


@weight(3)
@a_few
@given(split=scored_on_training_rows())
def test_auc_on_training_rows(student, reference, split):
    """Gives the AUCs when the test rows are the training rows"""
    compare_aucs(student, reference, *split, [1, 3])


@weight(3)
@settings(max_examples=8)
@given(split=far_apart())
def test_rough_auc(student, reference, split):
    """Is about right for two groups that are far apart, whichever way it ranks them"""
    auc = as_array(student.held_out_auc(*split, [1]), "the list of AUCs").mean()
    assert_about(auc, *reference.held_out_auc(*split, [1]))


def compare_lda(student, reference, split):
    assert_same(student.lda_auc(*split), reference.lda_auc(*split), "the AUC", atol=AUC_SLACK)


@weight(2)
@settings(max_examples=12)
@given(split=splits())
def test_lda_auc(student, reference, split):
    """Gives the test AUC of LDA with shrinkage"""
    compare_lda(student, reference, split)


@weight(1.5)
@a_few
@given(split=scored_on_training_rows())
def test_lda_on_training_rows(student, reference, split):
    """Gives the AUC when the test rows are the training rows"""
    compare_lda(student, reference, split)


@weight(1.5)
@settings(max_examples=8)
@given(split=far_apart())
def test_rough_lda(student, reference, split):
    """Is about right for two groups that are far apart, whichever way it ranks them"""
    assert_about(as_number(student.lda_auc(*split), "the AUC"), reference.lda_auc(*split))
