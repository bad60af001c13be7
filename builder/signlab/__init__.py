"""signlab builds explorable explainers of image classifiers."""
