"""The vocabulary of what transcribers describe in brackets: sounds, pauses and doubts.

The patterns are the starts of words, in the languages that captions most often come in.
"""

import re
from functools import lru_cache

_KINDS = {
    "laughter": r"laugh|chuckl|giggl|snicker|snigger|cackl|guffaw|lg\b|lau\b"
    r"|lach(?:t|en|end|je)?\b|gelach|gelächter|kicher|giechel|ri(?:res?|t|ent)\b|ris[ao]s?\b"
    r"|risad|risat|ríen?\b|riendo|rid(?:e|ono)\b|śmiech|skratt|latter\b|naur|gülüş|kahkaha"
    r"|сме[хеёю]|сміх|ضحك|हँसी|हंसी|[大苦]?笑|웃음|หัวเราะ|tertawa",
    "crying": r"cr(?:y|ies|ying)\b|sob(?:s|bing)?\b|weep|wept|wail|whimper|tearful|in tears"
    r"|huil|snik|wein(?:t|en|end)\b|schluchz|pleur|sanglot|llor|llanto|solloz|chor(?:a|o|ando)\b"
    r"|piang|pianto|płacz|пла[чк]|بكاء|哭|泣|울음",
    "scream": r"scream|shriek|gil(?:t|len)\b|schreeuw|schrei(?:t|e|en)?\b|cris?\b|crie\b|hurle"
    r"|grit[ao]|url[ao]\b|krzyk|кри[кч]|尖叫|悲鳴|비명",
    "applause": r"applau|appløs|applåd|(?<!thunder )clap(?:s|ping)?\b|beifall|klatsch|aplaus"
    r"|oklask|brawa|alkış|аплодис|оплески|تصفيق|掌[声聲]|鼓掌|拍手|박수|ปรบมือ|tepuk tangan",
    "cough": r"cough|hoest|kuch(?:t|en)?\b|hust(?:et|en)\b|touss|toux|tos(?:e|en|se|sisce)?\b"
    r"|kaszel|каш[ел]|咳|기침",
    "music": r"m[uúü][sz]i[ckq](?!ian)|muziek|muzyk|musiik|hudba|jingle|theme song|instrumental"
    r"|музык|музик|μουσικ|موسيقى|מוזיקה|संगीत|音[乐樂楽]|음악|เพลง|âm nhạc",
}
_OTHER_SOUNDS = (
    r"sigh(?!t)|cheer|gasp|groan|grunt|sniff|whisper|mumbl|mutter|clears?\b|throat|inhal|exhal"
    r"|breath|yawn|sneez|scoff|inaudible|unintelligible|indistinct|indiscernible|unclear"
    r"|cross-? ?talk|overlap|pause|silence|noise|beep|static|ring(?:s|ing)|nods|foreign"
    r"|affirmative|phonetic|ph\b|sic\b"
    r"|zucht|onverstaanbaar|stilte|seufzt|unv\b|unverständlich|soupir|suspir"
)
# These count in square brackets only. In parentheses they could be a spoken aside.
_REMARKS = (
    r"(?i)\b(?:blank|audio\b|sounds?\b|speech\b|speaker|speak(?:s|ing)\b|language|background"
    r"|redacted|anonymi|omitted|censored|expletive|bleep|names?\b|note\b|translat|recording|tape\b"
    r"|interrupt|intro\b|outro\b|transcri|vocali[sz]|sing(?:s|ing)\b|smack|footsteps|chatter)"
)
# A noise in the telegram style of descriptions: "door slams", "dog barking loudly". The lists are
# closed, since "nobody knows" and "stop barking" have the same form and are speech.
_NOISE_VERBS = (
    r"(?:slam|bang|bark|buzz|creak|squeak|chim|honk|knock|rustl|rumbl|chirp|meow|clatter|clink"
    r"|clank|thud|rattl|whirr|vibrat|shatter|screech|blar|wail|growl|howl|crackl|splash|sizzl"
    r"|sputter|shuffl|scrap|ding|beep|hiss|rev)[mdv]?(?:e?s|ing)"
)
_NOISE_SOURCES = (
    r"(?:door|doorbell|bell|gate|window|\w*phone|mic|alarm|siren|horn|clock|engine|car|train|truck"
    r"|bus|plane|traffic|dog|cat|bird|baby|glass|chair|paper|key|keyboard|kettle|water|rain|wind"
    r"|thunder|tire|tyre|gun|crowd|camera|computer|floor|cup|dish"
    r"|radio|tv|machine|microwave|radiator|plate|drawer|table|brake)(?:e?s)?"
)
_SOURCE_VERBS = (
    r"(?:open|clos|shut|lock|unlock|ring|start|stop|pass|break|click|tick|tap|drop|fall|blow|run"
    r"|go|crash|roar|hum|whistl|drip|ping|fir|approach|toll)[tnpm]?(?:e?s|ing)"
)
_NOISE = (
    rf"(?i)(?:(?:loud |distant |faint |someone )?{_NOISE_VERBS}"
    rf"|(?:\w+ )?{_NOISE_SOURCES} (?:{_NOISE_VERBS}|{_SOURCE_VERBS}|slam|bang|knock))"
    r"(?: (?:\w+ly|shut|open|off|by|outside|nearby|again|(?:on|at|in) (?:the )?"
    r"(?:door|table|distance|background)))?\.?"
)
_PERSONAL = r"(?i)\b(?:i|you|we|my)\b(?! (?:both |all )?laugh\b)"
_RESPONSE = (
    r"(?i)\W*(?:yeah?|yes|yep|no|nope|ok(?:ay)?|right|sure|really|exactly|wow|well|oh|ah|u[hm]+"
    r"|uh-?huh|m+-?hm+|m+|hm+|ja|nee|nein|genau|oui|ouais|non|sí|sim)(?:\W.*)?"
)
_STOPS = r"(?i)\b(?:stops|stopped|ends)\b"


@lru_cache(maxsize=1024)
def sound_kinds(description: str) -> tuple[str, ...]:
    """Those of SOUND_KINDS that a description such as "laughter and applause" names."""
    text = description.replace("_", " ")
    if re.search(_STOPS, text):
        return ()
    return tuple(kind for kind, stems in _KINDS.items() if re.search(rf"(?i)\b(?:{stems})", text))


@lru_cache(maxsize=1024)
def is_sound(description: str) -> bool:
    """Whether text in brackets names any sound, a pause, or speech that could not be made out."""
    stems = "|".join([*_KINDS.values(), _OTHER_SOUNDS])
    return re.search(rf"(?i)\b(?:{stems})", description.replace("_", " ")) is not None


def is_noise(description: str) -> bool:
    """Whether text in square brackets is no more than a noise and its source: "door slams"."""
    return re.fullmatch(_NOISE, description) is not None


def is_remark(description: str) -> bool:
    """Whether text in square brackets is about the recording, as "no audio" and "name" are."""
    return re.search(_REMARKS, description) is not None


def reads_as_speech(text: str) -> bool:
    """Whether a bracket's text has the marks of speech: I or you, a response, ? or !."""
    if re.search(_PERSONAL, text):
        return True
    if is_sound(text) or is_remark(text):
        return False
    return bool(re.fullmatch(_RESPONSE, text) or re.search(r"\w.*[?!？！]|\w-$", text))
