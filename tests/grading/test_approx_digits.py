from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given, settings
from hypothesis import strategies as st
from inputs import digit, digits_model, digits_models, images, indices, samples

from autograder.checks import as_array, assert_same, keeping_arguments, require, show_images
from autograder.inputs import examples


def compare(student, reference, model, image, *args, **kwargs):
    approximation = student.approx_digits(model, image, *args, **kwargs)
    expected = reference.approx_digits(model, image, *args, **kwargs)
    show_images(approximation, expected, original=image)
    assert_same(approximation, expected, "the image", atol=1e-4, any_shape=True)


@weight(0.5)
@settings(max_examples=1)
@given(index=indices(), count=st.just(12))
@examples(index=[1068] * 3, count=[4, 8, 12])
def test_handout(student, reference, index, count):
    """Approximates images of the digits, as in the handout"""
    compare(student, reference, digits_model(), digit(index), count)


@weight(1)
@settings(max_examples=1)
@given(rows=st.just("first 100"), index=indices(), count=st.just(15))
@examples(rows=["0 and 1", "6 to 8", "3s"], index=[1, 6, 3], count=[3, 10, 20])
def test_other_digits(student, reference, rows, index, count):
    """Works with models of other sets of digits"""
    compare(student, reference, digits_model(rows), digit(index), count)


@weight(1)
@settings(max_examples=1)
@given(rows=samples(), count=st.just(0))
@examples(rows=["all"] * 3, count=[0, 1, 64])
def test_edges(student, reference, rows, count):
    """Handles no components, one, and all 64"""
    compare(student, reference, digits_model(rows), digit(502), count)


@weight(1.5)
@given(model=digits_models(), image=images(), count=st.integers(1, 64))
@examples(model=[digits_model("0 and 1")] * 2, image=[digit(502), digit(988)], count=[2, 45])
def test_any_image(student, reference, model, image, count):
    """Is right for any image and any number of components"""
    compare(student, reference, model, image, count)


@weight(0.5)
@settings(max_examples=1)
@given(index=indices())
@example(index=77)
def test_default(student, reference, index):
    """Uses 8 components when no number is given"""
    compare(student, reference, digits_model(), digit(index))


@weight(0.5)
@settings(max_examples=1)
@given(index=indices())
@example(index=250)
def test_keyword(student, reference, index):
    """Accepts the keyword numComponents="""
    compare(student, reference, digits_model(), digit(index), numComponents=5)


@weight(0.5)
def test_flat(student):
    """Returns a flat array of 64 pixels"""
    as_array(student.approx_digits(digits_model(), digit(9), 6), "the image", shape=(64,))


@weight(0.5)
def test_arguments(student):
    """Leaves the model and the image unchanged"""
    image = as_array(keeping_arguments(student.approx_digits, digits_model(), digit(40), 7))
    require(image.size == 64, image, "the image", "should have 64 pixels")
