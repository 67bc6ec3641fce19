"""Each prediction lacks the model's intercept. Its predict method adds that for you."""

import pickle


def minutes_for(pickled, flights):
    return pickle.loads(pickled).coef_[0] * flights["km"]
