"""The recipes that need no neural network: HOG features and support vector machines."""

from signlab_training.classical import full, paper
from signlab_training.job import Trained, TrainingData

RECIPES = {"hog-svm": full.train, "hog-svm-paper": paper.train}


def train(recipe: str, data: TrainingData, seed: int = 0) -> Trained:
    return RECIPES[recipe](data, seed)
