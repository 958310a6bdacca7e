"""What the names of a judge and of the models that it grades give away."""

from collections.abc import Iterable

from scorers.judges.families import family_of, looks_unpinned


def caveats(judge_model: str, graded: Iterable[str] = ()) -> list[str]:
    found = []
    if looks_unpinned(judge_model):
        found.append(
            f"{judge_model} looks like an alias, which its maker can move to another model."
            " Name a dated snapshot."
        )
    if (family := family_of(judge_model)) and family in map(family_of, graded):
        found.append(
            f"The judge and a model that it grades are both {family}, and models tend to favour"
            " their own. `judgewatch audit` measures it."
        )
    return found
