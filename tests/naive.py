"""Slow, literal versions of the formulas, as the truth for the fast ones."""

import numpy as np


def gist(grey):
    """For a 128 × 128 grey image, in float64."""
    x = grey - grey.min()
    x = np.pad(np.log(1 + 255 * (x / x.max())), 5, "symmetric")
    f = np.fft.fftfreq(138, 1 / 138)
    low_pass = np.exp(-(f[:, None] ** 2 + f**2) / (4 / np.sqrt(np.log(2))) ** 2)
    w = x - np.fft.ifft2(low_pass * np.fft.fft2(x)).real
    w = w / (0.2 + np.sqrt(np.abs(np.fft.ifft2(low_pass * np.fft.fft2(w**2)))))
    spectrum = np.fft.fft2(np.pad(w[5:-5, 5:-5], 32, "symmetric"))
    energies = [np.abs(np.fft.ifft2(gabor * spectrum))[32:-32, 32:-32] for gabor in GABORS]
    return np.ravel([energy.reshape(4, 32, 4, 32).mean(axis=(1, 3)).T for energy in energies])


def _gabor(scale, orientation):
    fx, fy = np.meshgrid(*[np.fft.fftfreq(192, 1 / 192)] * 2)
    turn = np.angle(np.exp(1j * (np.arctan2(fy, fx) + np.pi * orientation / 8)))
    centre = 192 * 0.3 / 1.85**scale
    return np.exp(-3.5 * (np.hypot(fx, fy) / centre - 1) ** 2 - 2 * np.pi * turn**2)


GABORS = [_gabor(scale, orientation) for scale in range(4) for orientation in range(8)]


def snca(A, X, y, s):
    """Equations 5 to 7: the objective and its gradient."""
    objective, scatter = 0.0, np.zeros((X.shape[1],) * 2)
    for i in range(len(X)):
        others = [k for k in range(len(X)) if k != i]
        weight = {k: s[y[i], y[k]] * np.exp(-np.sum((A @ X[i] - A @ X[k]) ** 2)) for k in others}
        p = {k: weight[k] / sum(weight.values()) for k in others}
        outer = {k: np.outer(X[i] - X[k], X[i] - X[k]) for k in others}
        if own := [j for j in others if y[j] == y[i]]:
            right = sum(p[j] for j in own)
            objective += np.log(right)
            scatter += sum(p[k] * outer[k] for k in others)
            scatter -= sum(p[j] * outer[j] for j in own) / right
    return objective, 2 * A @ scatter


def lmnn(A, X, y, targets, push):
    def distance(i, j):
        return np.sum((A @ (X[i] - X[j])) ** 2)

    def slope(i, j):
        return 2 * A @ np.outer(X[i] - X[j], X[i] - X[j])

    loss, gradient = 0.0, np.zeros_like(A)
    for i in range(len(X)):
        classmates = [j for j in range(len(X)) if y[j] == y[i] and j != i]
        for j in sorted(classmates, key=lambda j: np.sum((X[i] - X[j]) ** 2))[:targets]:
            loss += (1 - push) * distance(i, j)
            gradient += (1 - push) * slope(i, j)
            for impostor in np.flatnonzero(y != y[i]):
                if (violation := 1 + distance(i, j) - distance(i, impostor)) > 0:
                    loss += push * violation
                    gradient += push * (slope(i, j) - slope(i, impostor))
    return loss, gradient


def finite_differences(function, x, step=1e-6):
    nudges = step * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(function(x + d) - function(x - d)) / (2 * step) for d in nudges], x.shape)
