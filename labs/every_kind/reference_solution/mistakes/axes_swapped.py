"""The points have minutes across and km up. The first argument of scatter is the x."""

import matplotlib.pyplot as plt


def plot_flights(flights):
    plt.scatter(flights["minutes"], flights["km"])
    plt.xlabel("km")
    plt.ylabel("minutes")
