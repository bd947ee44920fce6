"""Whether a prompt asks for one small, definite thing.

Only such a prompt may be called easy, which lowers effort. Being short is no sign of it: "why is CI
red?" and "fix it" are short too. So the words must show it, and any doubt counts against.
"""

import re

LONGEST_REQUEST = 120

_OPEN_ENDED = r"""(?x)
    \b(?:why|how[ ](?:come|would|should|could|can|does|is|about)|what[ ]if|wonder|think|opinion|idea
    |should[ ](?:i|we|it|this)|suggest|recommend|best|better|compare|evaluat|assess|approach|plan\b
    |review|audit|critique|investigat|debug(?![ ](?:print|log|line|statement|output))|diagnos|analy
    |figure|find[ ]out|(?:look|dig)[ ](?:at|into|over)|a[ ]look|understand|verify|make[ ]sure|ensure
    |improv|optimi|refactor|simplif|clean[ ]?up|tidy|moderni|rewrite|migrate|upgrade
    |implement|support[ ]for|address[ ](?:th|it)|resolv|conflict|finish|feedback|missed|dead[ ]code
    |fail|crash|hang|freez|stuck|flak|slow|fast|leak|bug|wrong|problem|issue|caus|weird|strange
    |broke(?!n[ ]link)|break|errors?\b(?![ ](?:message|text|string|code|ortog))|exception|regress
    |work(?:s|ing)?\b(?![ ]dir)|safe|secur|vulnerab|correctly|properly|until|whatever|anything|else
    |(?:and|then|,)[ ](?:then[ ])?(?:fix|make|get|update|check|see|handle|write|add|repair)
    |warum|wieso|pourquoi|por[ ]?qu[eéê]|perch[eé]|dlaczego|waarom|почему|зачем)
    |为什么|为何|なぜ|どうして|왜
"""
_POLITE = r"""(?x)
    (?:(?:ok(?:ay)?|yes|yeah|now|so|also|and|just|only|please|pls|quickly|let's|lets|go[ ]ahead
      |(?:can|could|would|will)[ ](?:you|we)|i[ ](?:want|need)[ ]you[ ]to|tell[ ]me)\b[ ,:]*)*+
"""
_SMALL_THING = r"""(?:
    comment|(?:new|blank[ ]|log[ ]|changelog[ ]|this[ ])line|semicolon|comma|full[ ]stop|link|badge
    |type[ ]hint|attribute|import|title|heading|label|placeholder|tooltip|year|licen[cs]e|version
    |address|constant|dependenc|commit[ ]message|branch|uuid|enum|\.\w+|[\w-]+\.[a-z]{2,5}\b)"""
_SMALL_ACT = rf"""(?x)
    (?:delete|remove|move|copy|list|show|print|count|open|grep|find[ ]all[ ]uses|download|fetch
      |run|start|stop|restart|kill|install|git|commit|push|pull|stash|tag|check[ ]?out|revert[ ]the
      |format|sort|set(?![ ]up)|pin|hide|cent(?:er|re)|wrap|swap|round|mark|import|export
      |(?:lower|upper)case|capitali[sz]e|translate|increase|decrease|google|look[ ]up)\b
    |(?:change|replace)\b.{{1,60}}\b(?:to|with)[ ](?:["'`#\d]|\S+$|\S+[ ]in[ ])
    |(?:add|update|create|write|generate|fix)\b(?:[ ]\S+){{0,4}}?[ ]{_SMALL_THING}
    |make\b.{{1,40}}\b(?:private|public|optional|required|executable|bold|green|blue|red|hidden)\b
    |what[ ]does\b.{{1,50}}\b(?:mean|stand[ ]for|return|match)
    |what(?:'s|[ ]is)[ ](?:in[ ]|\d|the[ ](?:name|default|value|syntax|latest|current))
    |(?:which|what)[ ](?:\w+[ ])?(?:files?|version|time[ ]zone)\b|who[ ]|how[ ]big|where[ ]are
    |is[ ]\S+[ ]installed
"""


def is_bounded(asked: str, request: str, has_easy_word: bool) -> bool:
    """`asked` is all of the prompt in small letters, and `request` its closing sentences."""
    if len(request) > LONGEST_REQUEST or re.search(_OPEN_ENDED, asked):
        return False
    sentences = re.split(r"(?<=[.!?])\s+", request.rstrip(".!? "))
    return (has_easy_word and len(asked) <= LONGEST_REQUEST) or all(
        re.match(_SMALL_ACT, re.sub(_POLITE, "", one, count=1)) for one in sentences
    )
