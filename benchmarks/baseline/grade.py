"""A plain gradescope-utils grader: python grade.py SUBMISSION RESULTS

It imports the submission into its own process and tries twelve examples.
"""

import importlib.util
import sys
import unittest

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

spec = importlib.util.spec_from_file_location("p11", sys.argv[1])
p11 = importlib.util.module_from_spec(spec)
spec.loader.exec_module(p11)
DATA, TARGET = load_digits(return_X_y=True)
BINARY = DATA[TARGET < 2]


class Checks(unittest.TestCase):
    @weight(2)
    def test_select_default(self):
        np.testing.assert_array_equal(p11.select_data(DATA, TARGET)[0], BINARY)

    @weight(2)
    def test_select_targets(self):
        self.assertEqual(list(p11.select_data(DATA, TARGET)[1])[:5], [0, 1, 0, 1, 0])

    @weight(2)
    def test_select_others(self):
        self.assertEqual(len(p11.select_data(DATA, TARGET, [6, 7, 8])[0]), 534)

    @weight(3)
    def test_pca_model(self):
        self.assertAlmostEqual(p11.run_pca(DATA)[0].singular_values_[0], 567.0066, 3)

    @weight(3)
    def test_pca_rows(self):
        self.assertEqual(np.shape(p11.run_pca(BINARY)[1]), (360, 64))

    @weight(3)
    def test_capture_all(self):
        self.assertEqual(p11.capture_85(PCA().fit(DATA)), 17)

    @weight(3)
    def test_capture_binary(self):
        self.assertEqual(p11.capture_85(PCA().fit(BINARY)), 9)

    @weight(3)
    def test_average_all(self):
        self.assertEqual(p11.average_eigenvalue(PCA().fit(DATA)), 23)

    @weight(3)
    def test_average_binary(self):
        self.assertEqual(p11.average_eigenvalue(PCA().fit(BINARY)), 18)

    @weight(2)
    def test_approx_none(self):
        image = p11.approx_digits(PCA().fit(DATA), DATA[1068], 0)
        np.testing.assert_allclose(image, DATA.mean(axis=0), atol=1e-4)

    @weight(2)
    def test_approx_all(self):
        image = p11.approx_digits(PCA().fit(DATA), DATA[1068], 64)
        np.testing.assert_allclose(image, DATA[1068], atol=1e-4)

    @weight(2)
    def test_approx_default(self):
        self.assertEqual(np.shape(p11.approx_digits(PCA().fit(DATA), DATA[1068])), (64,))


with open(sys.argv[2], "w") as results:
    JSONTestRunner(stream=results).run(unittest.defaultTestLoader.loadTestsFromTestCase(Checks))
