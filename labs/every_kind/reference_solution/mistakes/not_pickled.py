"""This is the model itself. Return the bytes that pickle.dumps makes of it."""

from sklearn.linear_model import LinearRegression


def saved_model(flights):
    return LinearRegression().fit(flights[["km"]], flights["minutes"])
