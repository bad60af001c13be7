import io

import numpy as np
import pytest
from PIL import Image

from signlab.datasets import open_dataset
from signlab.datasets.gtsrb import validation_tracks
from signlab_assets import class_names
from signlab_engine.errors import SignlabError


@pytest.fixture
def archives(write, gtsrb_archives):
    return write("archives", gtsrb_archives)


@pytest.fixture
def unpacked(gtsrb_parts):
    return {name: content for files in gtsrb_parts.values() for name, content in files.items()}


def test_archives_give_pillows_pixels_and_the_tables_labels(archives, picture):
    dataset = open_dataset(archives, size=16)
    test = dataset.split("test")
    expected = Image.open(io.BytesIO(picture(3, "PPM"))).resize((16, 16), Image.Resampling.BILINEAR)
    assert np.array_equal(test.images[3], expected)
    assert test.labels.tolist() == [14, 2, 10, 2]
    assert (dataset.kind, dataset.classes, dataset.presplit) == ("gtsrb", class_names(), True)
    assert dataset.counts("validation")[[2, 10, 14]].tolist() == [3, 3, 3]


def test_the_split_is_of_whole_tracks_whatever_the_seed(archives, contents):
    dataset = open_dataset(archives)
    assert not set(dataset.split("train").groups) & set(dataset.split("validation").groups)
    assert any("00014/00023_" in name for name in dataset.split("validation").names)
    assert contents(open_dataset(archives, seed=5)) == contents(dataset)


def test_a_class_keeps_its_only_track_for_training():
    tracks = [(label, 0) for label in range(13)] + [(20, 0), (20, 1)]
    assert [label for label, _ in validation_tracks(tracks)] == [20]


def test_originals_keep_their_size_and_box(archives):
    originals = open_dataset(archives).originals("train", "validation")
    assert {image.shape for image in originals.images} == {(9, 12, 3)}
    assert originals.boxes.tolist() == [[1, 2, 10, 8]] * 45
    assert len(set(originals.groups)) == 15


def test_every_way_of_keeping_it_gives_the_same_data(
    write, archives, unpacked, gtsrb_parts, gtsrb_archives, contents
):
    each_in_its_folder = {
        f"{archive[:-4]}/{name}": content
        for archive, files in gtsrb_parts.items()
        for name, content in files.items()
    }
    paths = [
        archives / "GTSRB_Final_Test_Images.zip",
        write("together", unpacked),
        write("inner", unpacked) / "GTSRB",
        write("apart", each_in_its_folder),
        write("both", unpacked | gtsrb_archives),
        write("nested", {f"a/b/{name}": content for name, content in gtsrb_archives.items()}),
        write("unpacked.zip", unpacked),
        write("archives.zip", gtsrb_archives),
    ]
    for path in paths:
        assert contents(open_dataset(path)) == contents(open_dataset(archives)), path


def test_kaggles_layout_equals_the_archives(write, archives, picture, contents):
    header = "Width,Height,Roi.X1,Roi.Y1,Roi.X2,Roi.Y2,ClassId,Path\n"
    files = {"Train.csv": header, "Test.csv": header, "Meta/2.png": picture("icon")}
    files["Meta.csv"] = "Path,ClassId\nMeta/2.png,2\n"
    listing = [("Test.csv", c, f"Test/{n:05d}.png", n) for n, c in enumerate([14, 2, 10, 2])]
    for label in (14, 2, 10):
        for frame in (f"{t:05d}_{f:05d}" for f in range(3) for t in range(20, 25)):
            name = f"Train/{label}/{label:05d}_{frame}.png"
            listing.append(("Train.csv", label, name, (label, frame)))
    for table, label, name, key in listing:
        files[name] = picture(key)
        files[table] += f"12,9,1,2,10,8,{label},{name}\n"
    folder = write("kaggle", files)
    for path in (folder, folder / "Train.csv", write("kaggle.zip", files)):
        assert contents(open_dataset(path)) == contents(open_dataset(archives))


def test_the_test_archives_serve_a_build_but_not_training(archives):
    (archives / "GTSRB_Final_Training_Images.zip").unlink()
    dataset = open_dataset(archives)
    assert dataset.has("test") and not dataset.has("train")
    with pytest.raises(SignlabError, match="GTSRB_Final_Training_Images"):
        open_dataset(archives, need_training=True)


@pytest.mark.parametrize("name", ["GTSRB_Final_Test_GT.zip", "GTSRB_Final_Test_Images.zip"])
def test_a_truncated_archive_is_named(archives, name):
    (archives / name).write_bytes((archives / name).read_bytes()[:100])
    with pytest.raises(SignlabError, match=name):
        open_dataset(archives)


@pytest.mark.parametrize(
    ("lost", "message"),
    [("GT-final_test.csv", "not their labels"), ("GTSRB/Final_Test/Images/00002.ppm", "00002")],
)
def test_a_lost_file_is_named(write, unpacked, lost, message):
    del unpacked[lost]
    with pytest.raises(SignlabError, match=message):
        open_dataset(write("data", unpacked))


def test_another_set_in_the_same_layout_is_not_gtsrb(write, unpacked):
    files = {
        name.replace("GTSRB/Final_Training/Images", "Training"): content
        for name, content in unpacked.items()
        if "Training" in name
    }
    dataset = open_dataset(write("belgian", files))
    assert (dataset.kind, dataset.classes) == ("custom", ("2", "10", "14"))
    assert dataset.counts("test").tolist() == [3, 3, 3]


def test_the_real_split(shared_data):
    dataset = open_dataset(shared_data / "gtsrb")
    counts = [dataset.counts(split) for split in ("train", "validation", "test")]
    assert [count.sum() for count in counts] == [34_799, 4_410, 12_630]
    assert all(count.all() for count in counts)
    # The shipped models were selected on exactly these pictures.
    assert dataset.split("validation").fingerprint == "78e9c4582c7c2be3"


def test_a_real_subset_keeps_every_class_name(shared_data):
    dataset = open_dataset(shared_data / "gtsrb-prohibition-full-size")
    originals = dataset.originals("test")
    assert (len(dataset.classes), len(set(originals.labels)), len(originals.images)) == (
        43,
        17,
        1239,
    )
    assert (originals.boxes[:, [3, 2]] < [image.shape[:2] for image in originals.images]).all()
