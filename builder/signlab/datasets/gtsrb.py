"""GTSRB's fixed split into training and validation."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

Track = tuple[int, int]  # class id, track number: the frames of one physical sign

VALIDATION_SHARE = Fraction(147, 1307)
ALSO_IN_TEST_SET: Track = (14, 23)
ONE_FRAME_SHORT: Track = (33, 19)


def validation_tracks(tracks: Iterable[Track]) -> set[Track]:
    by_class = defaultdict(list)
    for track in sorted(set(tracks), key=_rank):
        by_class[track[0]].append(track)
    due = {label: len(own) * VALIDATION_SHARE for label, own in sorted(by_class.items())}
    quota = {label: max(int(due[label]), len(by_class[label]) > 1) for label in due}
    missing = max(round(sum(due.values())) - sum(quota.values()), 0)
    for label in sorted(due, key=lambda label: quota[label] - due[label])[:missing]:
        quota[label] += 1
    return {track for label, own in by_class.items() for track in own[: quota[label]]}


def _rank(track: Track) -> tuple[bool, bool, bytes]:
    shuffled = hashlib.sha256(b"%d/%d" % track).digest()
    return track != ALSO_IN_TEST_SET, track == ONE_FRAME_SHORT, shuffled
