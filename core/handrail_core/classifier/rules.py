"""What plain words say about a prompt, with no model."""

import re

_FILLER = """
    a absolutely again agreed ahead all alright and approved both broken but carry continue cool
    correct did didnt do does doesnt done error exactly failed failing fails fine finish first fix
    for from get go going good got great happening help hmm i is isnt it its just k keep last left
    lets lgtm looks makes me more next nice no nope not now of off ok okay on once one option
    perfect pick plan please pls proceed rest resume retry right same second sense so sounds start
    step still sure thank thanks that thats the them then there third this thx to try up us we
    where with work worked working works wrong y yeah yep yes you yup b c 1 2 3
    ja nein weiter mach bitte danke oui non continuez vas merci sí si sigue continúa continua
    adelante vale dale gracias sim prossiga pode vai avanti да нет продолжай давай дальше спасибо
    继续 好 好的 是 是的 可以 继续吧 请继续 はい 続けて 続けてください お願いします 네 계속 계속해
"""
_FOLLOW_UP_WORDS = frozenset(_FILLER.split())


def is_follow_up(prompt: str) -> bool:
    """Whether it only carries the conversation on, as "continue" or "that didn't work" do."""
    if len(prompt) > 200:
        return False
    return _FOLLOW_UP_WORDS.issuperset(re.findall(r"\w+", re.sub("['’]", "", prompt.lower())))
