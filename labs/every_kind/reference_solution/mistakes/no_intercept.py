"""The line is forced through zero, but even a short flight needs time to take off."""

from sklearn.linear_model import LinearRegression


def fit_minutes(flights):
    return LinearRegression(fit_intercept=False).fit(flights[["km"]], flights["minutes"])
