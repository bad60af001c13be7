"""The recipes that need no neural network: HOG features and support vector machines."""

from signlab_engine.errors import SignlabError
from signlab_training.job import Trained, TrainingData

try:
    from signlab_training.classical import full, paper
except ImportError as error:
    raise SignlabError(
        f"Fitting an SVM needs scikit-learn ({error}): "
        "install the train extra, as in pip install '.[train]' in signlab's folder."
    ) from error

RECIPES = {"hog-svm": full.train, "hog-svm-paper": paper.train}


def train(recipe: str, data: TrainingData, seed: int = 0) -> Trained:
    return RECIPES[recipe](data, seed)
