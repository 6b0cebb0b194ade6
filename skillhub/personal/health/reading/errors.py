from skillhub.core.text import storable


class Unreadable(Exception):
    """Nothing of the file is kept. `cause` names a sentence in `health.problems`, to be shown in any language."""

    def __init__(self, cause: str, **facts: int | str) -> None:
        super().__init__(cause)
        short = {name: storable(fact[:80]) if isinstance(fact, str) else fact for name, fact in facts.items()}
        self.problem = {"cause": cause, **short}
