from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import given, settings
from hypothesis import strategies as st
from inputs import splits, with_counts

from autograder.checks import assert_same
from autograder.inputs import matrices

# Solvers stop at slightly different points, which can swap a few pairs of rows.
AUC_SLACK = 0.002


@weight(5)
@given(case=with_counts(st.tuples(matrices(rows=(10, 24)))))
def test_variance_kept(student, reference, case):
    """Gives the share that each number of components keeps"""
    assert_same(student.variance_kept(*case), reference.variance_kept(*case), "the list of shares")


@weight(10)
@settings(max_examples=20)
@given(case=with_counts(splits()))
def test_held_out_auc(student, reference, case):
    """Gives the test AUC for each number of components"""
    aucs, expected = student.held_out_auc(*case), reference.held_out_auc(*case)
    assert_same(aucs, expected, "the list of AUCs", atol=AUC_SLACK)


@weight(5)
@settings(max_examples=20)
@given(split=splits())
def test_lda_auc(student, reference, split):
    """Gives the test AUC of LDA with shrinkage"""
    assert_same(student.lda_auc(*split), reference.lda_auc(*split), "the AUC", atol=AUC_SLACK)
