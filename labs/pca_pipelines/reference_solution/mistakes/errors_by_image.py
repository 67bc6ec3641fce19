"""There is one error for each image, but there should be one for each pixel. Average down the
columns."""


def pixel_errors(embedding, pixels):
    rebuilt = embedding.inverse_transform(embedding.transform(pixels))
    return ((pixels - rebuilt) ** 2).mean(axis=1) ** 0.5
