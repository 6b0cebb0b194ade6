from ..reading.translations import DIGEST_KEY, digest_of
from ..skill import SkillFile
from ..values import Values
from .writer import file_lines, in_quotes


def to_translate(skill: SkillFile) -> str:
    """A new translation: the skill's words as they stand, and the digest that tells when it has gone stale."""
    examples = ["examples:", *(f"  - {in_quotes(each)}" for each in skill.examples)] if skill.examples else []
    return "\n".join([*file_lines(Values.of(skill), [*examples, f"{DIGEST_KEY}: {digest_of(skill.text)}"]), ""])
