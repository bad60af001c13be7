"""`signlab predict` as a user runs it: a new process, and PNG files on disk."""

from PIL import Image

from .harness import Bench, Row, interleave

MANY = 10_000


def run(bench: Bench) -> list[Row]:
    folder, test = bench.scratch / "pictures", bench.dataset.split("test").images
    folder.mkdir()
    for number in range(MANY):
        Image.fromarray(test[number % len(test)]).save(folder / f"{number}.png", compress_level=1)

    def predict(path: object) -> float:
        return bench.signlab("predict", path, "--model", "lenet", "--json").seconds

    one = interleave({"one": lambda: predict(folder / "0.png")}, 5)["one"]
    what = "`signlab predict` with `lenet`, start-up included"
    return [
        Row("predict_one_seconds", f"{what}: one file", one, "s"),
        Row("predict_many_seconds", f"{what}: {MANY:,} files", predict(folder), "s"),
    ]
