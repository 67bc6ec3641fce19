"""Each column of the result has been shifted to mean 0. This step projects the rows as they are."""


def project(data, vectors):
    return (data - data.mean(axis=0)) @ vectors
