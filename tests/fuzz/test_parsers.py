import random

import pytest

from tests.contacts.cards import card
from tests.fuzz.targets import TARGETS

# What `python -m tests.fuzz` has found, one input for each kind of fault.
FOUND = {
    "markdown": [b"```~xy\0)~\n    ;"],
    "contact_cards": [card("NOTE;TYPE=QUOTED-PRINTABLE:" + "=" * 60 + "x").encode()],
}


def mutated(dice, samples):
    data = bytearray(dice.choice(samples))
    for _ in range(dice.randint(1, 4)):
        at, other = dice.randint(0, len(data)), dice.choice(samples)
        start = dice.randrange(len(other))
        new = dice.choice([b"", dice.randbytes(1), b"\0", b"\n", b"\r", other[start : start + dice.randint(1, 30)]])
        data[at : at + dice.choice([0, 1, 1, 8])] = new
    return bytes(data)


@pytest.mark.parametrize("name", TARGETS)
def test_samples_with_random_damage(name):
    (check, samples), dice = TARGETS[name], random.Random(name)
    for data in [*samples, *(mutated(dice, samples) for _ in range(300))]:
        try:
            check(data)
        except Exception as error:
            error.add_note(repr(data))
            raise


@pytest.mark.parametrize(("name", "data"), [(name, data) for name, inputs in FOUND.items() for data in inputs])
def test_what_once_failed(name, data):
    TARGETS[name][0](data)
