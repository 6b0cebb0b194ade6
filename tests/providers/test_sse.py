import random

from skillhub.providers.sse import EventSplitter

LINES = [b"data: {}", b"data:1", b"data: ", b"data: a data: b", b"event: error", b": ping", b"error: no", b"", b"", b""]


def events_in(reads):
    splitter = EventSplitter()
    return [(name, data.split()) for read in reads for name, data in splitter.feed(read)]


def test_the_events_are_the_same_however_the_reads_fall():
    dice = random.Random(1)
    for _ in range(3000):
        ends = dice.choice([[b"\n\n"], [b"\n", b"\n\n"], [b"\n", b"\n\n", b"\r\n", b"\r"]])
        parts = [line + dice.choice(ends) for line in dice.choices(LINES, k=dice.randint(1, 5))]
        stream = b"".join(parts)
        whole, by_line, by_byte = (
            events_in(reads) for reads in ([stream], parts, [stream[at : at + 1] for at in range(len(stream))])
        )
        assert whole == by_line == by_byte, stream
