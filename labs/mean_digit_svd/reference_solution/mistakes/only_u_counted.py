"""Only one set of singular vectors is counted. The image cannot be rebuilt from those alone: each
term needs a left vector, a right vector and a singular value."""


def storage_saved(height, width, k):
    return 1 - k * height / (height * width)


def storage_saved_only_v(height, width, k):
    return 1 - k * width / (height * width)
