"""These are the mean squared errors. Their square roots are in the same units as the pixels."""


def pixel_errors(embedding, pixels):
    return ((pixels - embedding.inverse_transform(embedding.transform(pixels))) ** 2).mean()
