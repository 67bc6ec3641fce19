"""Inputs. They are made from seeds, so that the kit's differ from Gradescope's."""

import random

import pandas as pd

from autograder.inputs import seeds

DRAGONS = ["Ember", "Soot", "Cinder"]
TOWNS = ["Mistvale", "Oddmoor", "Thistledown", "Puddlewick", "Far Snoring Peak", "Glimmerfen"]


def make_flights(seed):
    rng = random.Random(seed)
    km = rng.sample(range(5, 90), 6)
    minutes = [2 * each + rng.randint(5, 20) for each in km]
    return pd.DataFrame({"dragon": DRAGONS * 2, "km": km, "minutes": minutes})


flight_tables = seeds().map(make_flights)
numbers = seeds().map(lambda seed: 2 + seed % 500)
weight_lists = seeds().map(lambda seed: random.Random(seed).sample(range(1, 60), 5))
town_lists = seeds().map(lambda seed: random.Random(seed).sample(TOWNS, 4))
