"""A suite as gradescope-utils runs it, with nothing of this autograder's."""

# ruff: noqa: PT009, PT027

import unittest

from dragon_post import Satchel, TooHeavy
from gradescope_utils.autograder_utils.decorators import number, weight


class TestSatchel(unittest.TestCase):
    def setUp(self):
        self.satchel = Satchel(10)
        self.satchel.pack(4)

    @weight(0.5)
    @number("1.1")
    def test_full(self):
        """Takes a parcel that just fits"""
        self.satchel.pack(6)
        self.assertEqual(len(self.satchel), 2)

    @weight(0.5)
    @number("1.2")
    def test_too_heavy(self):
        """Refuses a parcel that does not fit"""
        with self.assertRaises(TooHeavy):
            self.satchel.pack(7)
