"""Rows with no minutes are dropped too. Only a missing km should remove a row."""

import pandas as pd


def load_flights(file_name):
    return pd.read_csv(file_name).dropna()
