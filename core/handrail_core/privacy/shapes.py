"""How secrets are written. Each pattern is tried only where one of its cue words stands.

None may scan far and then fail, so that time stays linear.
"""

import re
from typing import NamedTuple

from handrail_core.privacy.labels import ABROAD, ENGLISH


class Shape(NamedTuple):
    label: str
    cues: tuple[str, ...]  # in lower case; the pattern is matched from the start of each
    pattern: str  # its group `secret` is replaced
    behind: int = 0  # if set, it is instead sought in this many characters, and the cue


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _any(words: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(map(re.escape, words))})"


_PREFIXES = _words(
    """SK- sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt-
    glptt- glsa_ glc_ xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxp- xoxr- xoxs- xapp- gsk_ xai- hf_ npm_
    pypi- rubygems_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ r8_ pplx- nvapi- tvly- csk-
    lin_api_ ntn_ sbp_ sb_secret_ dckr_pat_ vck_ sntrys_ sntryu_ tskey- hvs. hvb. ya29. SG. dp.pt.
    dp.st. AIza AKIA ASIA ABSK LTAI GOCSPX- AGE-SECRET-KEY- ATATT ATBB PMAK- NRAK- figd_ pscale_
    dapi sq0atp- sq0csp- xkeysib- lsv2_ pcsk_ fo1_ fm2_ nfp_ pul- squ_ sqp_ phx_ ops_eyJ CCIPAT_
    1//0 sl.u. pat-na1- pat-eu1-"""
)
_NAMES = _words("key token secret pass pw psk credential creds auth cookie signature")

_GAP = r"[ \t\xa0]{0,40}+"
_CLOSE = r"""(?:&quot;|[\\"'\]`*”’]{0,4}+)"""
_IS = r"(?:[:?]=|=>|->|→|=(?!=)|:(?!:)|%3[Dd])"
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-Fa-f]))"
_NO_SECRET = r"""(?![\\"'`]{0,2}(?:\[redacted |\$[{(]|\$(?-i:[A-Z_]{2,60})\b|\{env:|\{\{ ?[.\w]))"""
_QUOTED = (
    r"""\"\"\"[^"]{1,4096}+\"\"\"|\\"[^"\n]{1,4096}+"|"(?:[^"\\\n]|\\.){1,4096}+"|'[^'\n]{1,4096}+'"""
    r"|`[^`\n]{1,4096}+`|[“‘«][^”’»\n]{1,512}+[”’»]"
)
# An argument or a value: quoted, or up to the next separator. A `$VARIABLE` is no secret.
_VALUE = rf"""{_NO_SECRET}(?P<secret>{_QUOTED}|["'`]?[^\s"'`]++(?:["'`]\w[^\s"'`]*+)*+)"""
_QUOTED_VALUE = rf"{_NO_SECRET}(?P<secret>{_QUOTED})"
_NOT_CODE = (
    r"(?!(?:true|false|null|none|nil|str|string|int|bool|lambda|await)\b(?:[\s,;)]|$)|[=>{\[(]\s"
    r"|\d{1,3}(?:[\s,;)]|$)|os\.(?:environ|getenv)|process\.env\b"
    r"|\[\]\w|[a-z][\w.]{3,60}+\([a-z_., ]{0,60}+\)(?:[\s,;]|$))"
)
_NAME = (
    r"(?i)(?:key(?!word|board)|token(?!s|iz|_?usage|_?count)|secret"
    r"|(?<!--- )(?<!tests )(?<!checks )pass(?:\b|(?=_))|pass(?:w(?:or)?d|phrase|code)"
    r"|(?<![a-z])(?:pw|psk)\b|pwd|credential|creds|auth\b|cookie|signature)[\w-]{0,40}+"
)
_STRONG_NAME = r"(?i)(?:(?:(?<=[_-])|(?<=api)|(?<=access))key|token|secret|passw(?:or)?d)\b"
_WORDS_BETWEEN = r"(?:\W{1,12}+(?!redacted )[\w-]{1,20}+){0,%d}?\W{1,12}+"
# Letters with digits, or a symbol inside: not a file, an address, or an algorithm's name.
_PASSWORD_LIKE = (
    r"(?!(?i:sha|argon|pbkdf|bcrypt|base\d|utf|oauth|aes|rsa|ed25|auth0|i18n|python|https?:))"
    r"(?![\w./@+-]{1,80}\.[a-z]{1,7}\b)(?=\S{6})(?=\S{0,40}?[A-Za-z]{2})"
    r"(?=[^\s/(\[=]{0,60}?(?:\d|[!@#$%^&*]\w)|\w{0,40}[A-Z]\w{0,40}[!#$%])"
    r"(?P<secret>(?:(?<![^\s\"'`])|(?<=[:/=(]))[^\s\"'`]{6,200}+)"
)
_TOKEN_LIKE = (
    r"(?=[\w+-]{0,60}?\d[A-Za-z+_-]{1,20}+\d)(?=[\w+-]{0,60}?[A-Za-z]\d)(?![\w/-]{1,80}\.[a-z]{1,4}\b)"
    r"(?<![/.])(?P<secret>[\w+/=~-]{14,}+(?:[.:][\w+/=~-]++)*+)"
)
_COPULA = r"(?:is|ist|lautet|est?|c'est|[éèe]|är|er|on|je|to|jest|este|adalah|là|это|е|—|είναι|هي)"
_ENDS_CLAUSE = r"(?=[!-~À-ɏА-я]{5,200}+(?![^\W\u3000-\ud7ff])(?:(?<=[,.;])|(?! [a-zà-ɏа-я])))"
_LAST_WORD = (  # of its clause, and not one that would describe a password
    r"(?![a-z]*(?:[^e]ed|ing|ble|al|ive|ly|ent|ield|ion|s)\b|wrong|empty|blank|reset|short|invalid|hash)"
    rf"(?=\S{{5,80}}+(?:(?<=[,.;])|[ \r]?(?:\n|\Z)| (?:on|at|for|host|port) )){_VALUE}"
)
_COMMAND = r"[^\n|;]{0,200}?"
# A program, and the flag by which it takes a password.
_FLAGS = {
    "mysql mariadb 7z 7za unrar": "-p(?! )",
    "sshpass": "-p ?",
    "login mongo": "-p ",
    "redis-cli": "(?:-a|AUTH) ",
    "sqlcmd zip mosquitto_ ipmitool": "-P ",
    "ldap": "-w ",
    "openssl": "-k ",
    "nmcli": "password ",
    "ssh-keygen": "-[NP] ",
    "rabbitmqctl": r"(?:add_user|change_password) \S{1,80} ",
    "useradd usermod": "-p ",
    "etcdctl": r"(?:user add|--user) \w{1,80}:",
    "snmp": "-[AXc] ",
    "mosquitto_passwd": r"-b (?:-c )?\S{1,200} \S{1,80} ",
    "ansible-vault": r"encrypt_string (?=[\"'])",
    "smbclient": r"-U \S{1,80}?%",
    "htpasswd": r"-\w{0,4}b\w{0,4} (?:-\w+ ){0,3}\S{1,200} \S{1,80} ",
}

# Cues that are everyday words. No shape is tried unless this matches right after the cue.
_NOT_PROSE = (
    r"(?!e[ds]|ing)[\w-]{0,60}+\s{0,40}+"
    r"(?:is:? )?(?:string |value|[a-z]{15}|[a-z]+-|[-?\\\"'`\]*”’:=→%|]|\([\"']"
    r"|[A-Za-z_]{0,40}+[0-9!@#$%^&*]|[0-9]++[A-Za-z])"
)
_MIXTURE_NEAR = r"(?:[^0-9]{0,80}+[0-9]++){1,3}?[A-Za-z_+-]"
GATES = dict.fromkeys(_NAMES, _NOT_PROSE) | dict.fromkeys(
    ("key", "token", "secret", "cred"), f"{_NOT_PROSE}|{_MIXTURE_NEAR}"
)
GATES["@"] = r"(?<=\S@)(?!sha256:|latest\b|v?\d{1,3}(?:\.\d{1,3}){0,2}(?![\d.]))\w"  # a host

SHAPES = (
    Shape(
        "private key",
        ("-----begin ", "---- begin "),
        r"(?s)(?P<secret>----[- ]BEGIN [A-Z0-9 ]{0,30}(?:PRIVATE KEY|OpenVPN Static)"
        r".*?(?:----[- ]END [^-]{0,50}-{4,5}|\Z))",
    ),
    Shape(
        "private key", ("private-lines:",), r"(?s)\S{14} \d(?P<secret>.*?(?:Private-MAC: \w+|\Z))"
    ),
    Shape("token", ("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w.-]{8,}+)"),
    Shape(
        "key",
        tuple({prefix.lower(): None for prefix in _PREFIXES}),
        # The last part is the rest of a key that a terminal wrapped.
        rf"{_START}(?P<secret>{_any(_PREFIXES)}"
        r"(?!(?:[a-z]{1,12}[-_]){2,9}(?:[a-z]{1,12}|v\d|20\d\d)(?![\w-]))"
        rf"(?:[\w.-]{{0,8}}?[\w-]{{16}}|(?=[\w-]{{0,15}}\d)[\w-]{{10}})"
        r"[\w-]*+(?:[.+/=%]++[\w-]++)*+=*+"
        r"(?:\\?\r?\n[ \t]{0,8}(?=[\w-]{0,40}(?:\d[A-Za-z]|[a-z][A-Z]{2}))[\w-]{6,}+(?![=:]))*+)",
    ),
    Shape("token", (":aa",), r"(?<=\d{8}):(?P<secret>AA[\w-]{24,}+)"),
    Shape(
        "token",
        ("authorization",),
        rf"(?i)authorization{_CLOSE}{_GAP}[:=]{_GAP}[\\\"']{{0,2}}"
        rf"(?:(?:bearer|basic|token|bot|digest|api-?key|key|oauth|ssws)[ \t]{{1,9}})?+{_VALUE}",
    ),
    Shape(
        "token",
        ("bearer", "basic"),
        r"\b(?i:bearer|basic)(?:\s{1,9}|%20)(?P<secret>(?![A-Z]?[a-z-]{1,20}\b)[\w.~+/=|:%-]{8,}+)",
    ),
    Shape("token", ("cookie:",), r"(?i)cookie: ?(?P<secret>[\w.-]{1,80}=[^\n\"']++)"),
    Shape(
        "token",
        _words("sig= sid= sessid= sessionid= session= session_id= ?code= &code="),
        r"(?i)[?&]?[a-z_]++=(?=[\w%.+/-]{0,60}\d)(?P<secret>[\w%.:+/=-]{12,}+)",
    ),
    Shape(
        "password",
        ("://",),
        r"://[^\s:/]{0,256}+:(?!\$[{(A-Z_]|\d{1,5}(?:[/?]|\s)|\[redacted )"
        r"(?P<secret>[^\s\"']{1,256})@",
    ),
    Shape("token", ("://",), r"://(?=[\w-]{0,60}\d)(?P<secret>[\w-]{16,256}+):?@"),
    Shape("password", ("%3a%2f%2f",), r"(?i)%3A%2F%2F[\w.-]{0,80}%3A(?P<secret>\S{1,200}?)%40"),
    Shape(  # an address with no scheme
        "password",
        ("@",),
        r"(?<![^\s\"'`=(])(?!(?i:mailto|e?-?mail|from|to|cc|npm|jsr|serviceAccount):)\w[\w.-]{0,40}+:"
        r"(?!\$[{(A-Z_])(?P<secret>[^\s:/\"']{3,60})@$",
        behind=110,
    ),
    Shape(
        "password",
        ("admin/", "admin / ", "root/", "root / "),
        rf"(?<![^\s\"'`(])(?i:admin|root) ?/ ?(?![\w.-]{{1,80}}/){_PASSWORD_LIKE}",
    ),
    Shape("password", ("@tcp(",), r"\w:(?P<secret>[^\s:]{1,100})@tcp\($", behind=100),
    Shape("password", ("sqlplus", "oracle:thin:"), r"\S{1,40}?[ :]\w{1,40}/(?P<secret>\S{1,99})@"),
    Shape("password", (":5432:",), r":5432:[^\s:]{1,80}:[^\s:]{1,80}:(?P<secret>\S++)"),
    Shape(
        "token",
        ("hooks.slack.com/", "hooks.zapier.com/", "/api/webhooks/", ".office.com/webhook"),
        r"(?:hooks\.\w+\.com/\w{1,20}|/api/webhooks|\.office\.com/\w{7,9})/(?P<secret>[\w/@-]{16,}+)",
    ),
    Shape(
        "password",
        _words("$2a$ $2b$ $2y$ $argon2 $6$ $5$ $y$ $apr1$"),
        r"(?P<secret>\$\w{1,9}\$[\w$./+=,]{20,}+)",
    ),
    *(
        Shape("password", _words(programs), rf"\S{{2}}{_COMMAND} {flag}{_VALUE}")
        for programs, flag in _FLAGS.items()
    ),
    Shape(
        "password",
        (" -u", " --user", " --proxy-user", " --auth "),
        rf" (?:-u ?|--[a-z-]{{4,10}}[ =])[\"']?[\w.@+-]{{0,128}}+:(?!//|\d{{1,5}}\s){_VALUE}",
    ),
    Shape("token", (" -u ",), r" -u [\"']?(?P<secret>[\w-]{16,256}+):(?!\w)"),
    Shape(
        "password",
        ("sudo -s", "-stdin", "chpasswd", "--with-token"),
        rf"(?:echo|printf)(?: -n| '%s')? {_VALUE} ?\|[^\n]{{0,120}}$",
        behind=240,
    ),
    Shape(
        "secret",
        _words(
            "-pass -token -secret -api-key -apikey -access-key -account-key -storepass -keypass"
        ),
        r"(?i)(?:(?<=[ -])|(?<=--[a-z]{2})|(?<=--[a-z]{3})|(?<=--[a-z]{4})|(?<=--[a-z]{5})"
        r"|(?<=--[a-z]{6})|(?<=--[a-z]{7}))-(?:[a-z]{0,5}pass(?:w(?:or)?d|phrase)?|token|secret"
        rf"|[a-z-]{{3,8}}key) (?!-|flag|option){_VALUE}",
    ),
    Shape("password", ("wpa_passphrase ",), rf"\w++ (?:{_QUOTED}|\S{{1,80}}) {_VALUE}"),
    Shape("password", ("net user ",), rf"(?i)net user \S{{1,80}} (?=\S{{1,200}}+ /){_VALUE}"),
    Shape("secret", ("--from-literal",), rf"--from-literal[= ][\"']?[\w.-]{{1,80}}={_VALUE}"),
    Shape(
        "secret",
        ("jwt.",),
        rf"jwt\.(?:sign|verify|[de][en]code)\([^,\n]{{1,200}}, ?{_QUOTED_VALUE}",
    ),
    Shape(  # the value that code falls back to, or gives to a constant
        "secret",
        _NAMES,
        rf"{_STRONG_NAME}(?:(?-i:(?<=[A-Z]{{3}}))(?:[\"'], ?|{_CLOSE}\)? ?(?:\|\||\?\?|\?:|or) ?)"
        rf"(?![\"'](?-i:[A-Z_]{{1,60}})[\"'])|\" \{{[^{{}}]{{0,200}}?\bdefault {{0,20}}= )"
        + _QUOTED_VALUE,
    ),
    Shape(  # in a Dockerfile, or after a tab
        "secret",
        ("env ", "password\t"),
        rf"(?:ENV [A-Z_]{{0,60}}(?:_KEY|TOKEN|SECRET|PASSWORD) |(?i:password)\t)"
        rf"(?=\S{{6,200}}+\r?(?:\n|\Z)){_VALUE}",
    ),
    Shape("password", ("requirepass ", "masterauth "), rf"\w++ {_VALUE}"),
    Shape("password", ("enable secret ",), rf"\w++ \w++ (?:\d )?{_LAST_WORD}"),
    Shape(
        "secret",
        _NAMES,
        rf"{_NAME}{_CLOSE}(?:: ?(?:str|string|&str)| string)?{_GAP}{_IS}(?:\*\*)?+{_GAP}"
        rf"(?:[bfr](?=[\"']))?{_NOT_CODE}{_VALUE}",
    ),
    Shape(  # on the next line, or as a YAML block
        "secret",
        _NAMES,
        rf"{_NAME}{_CLOSE}{_GAP}[:=](?:\*\*)?{_GAP}(?:[|>]-?)?\r?\n\s{{0,40}}+"
        r"(?:```\w{0,9}\s{1,9})?(?![\w\"'.-]{1,60}[:(]|\w{1,60}=[^=\s]|```|\[redacted )"
        r"(?P<secret>\S{6,512}+)(?=[ \t]{0,9}(?:\r?\n|\Z))",
    ),
    Shape(  # a name and its value as two fields, cells or arguments
        "secret",
        _NAMES,
        rf"{_STRONG_NAME}(?:[\"']?,?\s{{0,40}}+[\"']?value[\"']? ?[:=] ?"
        rf"|{_CLOSE}{_GAP}\|{_GAP}(?=\S{{6,200}}+ {{0,40}}\|)(?![a-z]{{1,40}}[ (])"
        r"|[\"'], ?(?=[\"'][^\"'\n]{0,60}\d)|\((?=[\"'])| --(?:body|value) "
        rf"|(?-i:(?<=[A-Z_]{{3}})) (?=[\"']|\S{{0,60}}\d)){_VALUE}",
    ),
    Shape(
        "secret",
        _words("key> token> secret> password> passphrase> pwd>"),
        r"(?i)[a-z]++>\s{0,40}+(?P<secret>(?:<!\[CDATA\[)?[^<\n]{1,512}+)\s{0,40}</",
    ),
    Shape(
        "password",
        ("identified ", "securestring", "auth=(", "basicauth(", "login(", "credential("),
        r"(?i)(?:identified (?:with \w{1,40} )?by |securestring (?:-string )?"
        rf"|[\w=]{{4,12}}\([^,()\n]{{1,100}}, ?){_QUOTED_VALUE}",
    ),
    Shape("password", ENGLISH, rf"(?i)pass[a-z]{{1,20}}+ {_QUOTED_VALUE}"),
    Shape(  # typed into a form or a prompt by a script
        "password",
        ENGLISH,
        r"(?i)pass[a-z]{1,20}+(?:[\]\"':/i ]{1,5}+"
        r"(?:\){1,2}\s{0,20}\.(?:type|fill|send_?keys|setvalue)\("
        r"|[{;\s]{0,20}+send(?:line)?[ (](?:-- )?)"
        rf"|(?:(?<=#password)|(?<==password)|(?<==[\"']password))[\]\"']{{1,3}}, ){_QUOTED_VALUE}",
    ),
    Shape(
        "password",
        ("user ", "username ", "login "),
        rf"(?i)[a-z]++ \S{{1,80}}+(?: and| with)? (?:pass(?:w(?:or)?d)?|pwd?) {_LAST_WORD}",
    ),
    Shape(
        "password",
        (*ENGLISH, "wifi", "wi-fi", "sudo "),
        rf"(?i)[a-z-]{{4,20}}+[^\n.]{{0,50}}?[,:;—-] it(?:['’]?s| is) {_LAST_WORD}",
    ),
    Shape("password", ("password ",), rf"(?i)password (?:è|ist|es|é|är|là|adalah) {_LAST_WORD}"),
    Shape(
        "secret",
        ("security answer", "secret answer", "maiden name", "master phrase", "secret phrase"),
        rf"(?i)[a-z]++ [a-z]++(?:[^\n:]{{0,50}}:| is) {_NO_SECRET}(?P<secret>[^\n,.;]{{3,80}}+)",
    ),
    Shape(  # a call that takes a user and then a password
        "password",
        _words("create_user( create_superuser( createuser( getconnection( authenticate( signin"),
        rf"\w{{1,40}}+\((?:[^,()\n]{{1,200}}+, ?){{1,2}}{_NO_SECRET}(?P<secret>{_QUOTED})\)",
    ),
    Shape(  # a row of a table whose first column has the names, or such a pair in SQL
        "password",
        ENGLISH,
        r"(?i)pass[a-z]{1,20}+(?:[*` ]{0,40}+\| {0,40}+"
        r"(?=[^\s|]{4,200}+ {0,40}+\|(?![^\n]{0,400}+\n[|:+ ]*+[-=]{2}))"
        r"(?!string|text|varchar|required|optional|yes|no\b)"
        rf"|(?<=[_.]password)', ?(?='[^'\n]{{4,80}}'\))(?!'[a-z]+_)"
        rf"| for \S{{1,80}} = (?=')){_VALUE}",
    ),
    Shape(
        "password",
        ("password", "pw"),
        r"(?i:pw|password)(?: is:?|:)? (?P<secret>[a-z]{4}(?: [a-z]{4}){3})(?![\w ])",
    ),
    Shape("password", ("http-basic.",), rf"\S{{1,80}}+ \S{{1,80}}+ {_VALUE}"),
    Shape("token", ("authtoken ",), rf"(?i)authtoken (?=\S{{0,40}}\d){_VALUE}"),
    Shape("password", ("login ",), r"login \S{1,80}\s{1,20}password (?P<secret>\S++)"),
    Shape(
        "password",
        ENGLISH,
        r"(?i)(?:pass(?:word|wd|phrase|code)(?: (?:for|of|to|on)(?: \S{1,60}){1,5}?)?"
        r"(?: is| was|'s)(?: now| still| just)?|password to)"
        r":? (?!(?:not|the|an?|in|too|wrong|missing|required|invalid|incorrect|empty|set|being"
        rf"|[a-z]{{2,12}}ed)\b(?![\d!-])){_VALUE}",
    ),
    Shape(
        "password",
        ("passphrase", "seed phrase", "recovery phrase", "mnemonic", "app password"),
        r"(?i)[a-z ]{8,15}?(?:(?: (?:for|on|of)(?: \S{1,40}){1,3}?)? is:?|[\"']? ?[:=])"
        r"\s{1,4}[\"']?(?!(?:not|the|an?|in|too)\b)"
        r"(?P<secret>(?:[a-z]{3,12} ){2,23}[a-z]{3,12})",
    ),
    Shape(
        "password",
        (*ABROAD, "mdp", "clave"),
        rf"(?i)(?:{_any(ABROAD)}\w{{0,5}}?|\b(?:mdp|clave)\b)(?:{_CLOSE}{_GAP}[:=](?:\*\*)?+{_GAP}{_NOT_CODE}"
        rf"|(?:(?: \S{{1,20}}){{0,4}}?(?: {_COPULA}:?| ?:) "
        rf"| ?[是为為は는은] ?){_ENDS_CLAUSE}){_VALUE}",
    ),
    Shape(
        "password",
        (*ENGLISH, "pw ", "pwd "),
        rf"(?i:\bpwd?\b|pass[wpc][a-z]{{1,20}}+){_WORDS_BETWEEN % 6}{_PASSWORD_LIKE}",
    ),
    Shape(
        "password",
        _NAMES,
        r"(?i:\bpass(?: is)?|(?:key|secret|token) is:?) [\"'`]?+(?![a-z]{1,40}_)" + _PASSWORD_LIKE,
    ),
    Shape(  # a user's name, and then the password
        "password",
        ("login", "log in", "logged in", "sign in", "creds ", "creds:", "credentials"),
        r"(?i:log(?:ged)? ?in|sign in|creds|credentials)\b[^\n]{1,80}?"
        rf"(?:\w:|\w/| / | with | and (?=\S{{0,40}}[\d!]\S{{0,9}}[\d!]))[\"'`]?{_PASSWORD_LIKE}",
    ),
    Shape(
        "token",
        _words("key token secret cred"),
        rf"(?i:key|token|secret|cred(?:ential)?)[sS]?\b{_WORDS_BETWEEN % 6}{_TOKEN_LIKE}",
    ),
    Shape(  # unquoted, with spaces: to the end of a short line or of a connection string's field
        "password",
        (*ENGLISH, "  pass:"),
        r"(?i) *pass[a-z]{0,20}+ ?[:=] ?(?![\"'`$\[]|str\b|string\b)"
        r"(?P<secret>[^\s;,=:]{1,30}+(?: [^\s;,=:]{1,30}+){1,5}+)(?=;|\r?\n|\Z)",
    ),
    Shape(  # what a prompt for it was answered with
        "password",
        ENGLISH,
        rf"(?i)pass[a-z]{{1,20}}+(?: for (?:key |user )?\S{{1,100}}:| -) "
        rf"(?=\S{{1,200}}+[ \r]?(?:\n|\Z)){_VALUE}",
    ),
    Shape(
        "password",
        ("with password ", "with the password ", "use password ", "use the password "),
        r"(?i)[a-z ]{4,9}password (?!reset|manager|field|auth|hash|from|that|which|you)"
        r"(?P<secret>\w{5,40})(?=[.,]?\s?\Z|\.\s| (?:for|on|to) )",
    ),
    Shape(
        "token",
        ("key", "token", "secret"),
        rf"(?i)(?:key|token|secret)(?: is:? (?=[\"'`]|(?:\w{{1,20}}-){{2}})"
        rf"|(?: is:?)? (?=[a-z]{{16}})){_VALUE}",
    ),
    Shape("password", ("creds:", "credentials:"), rf"(?i)[a-z]++: \S{{1,80}} / {_VALUE}"),
    Shape("password", ("redis://", "rediss://"), r"\w++://(?P<secret>[^\s:/@]{1,256}+)@"),
    Shape("key", ("7q~", "8q~"), r"(?P<secret>\dQ~[\w.~-]{20,}+)"),
    Shape(
        "secret",
        ("salt", "_iv", "_dsn", "seed"),
        r"(?i)_?[a-z]{2,4}\b[\"' :=]{1,5}+(?=\w{0,20}\d[a-z])(?P<secret>\w{10,}+)",
    ),
    Shape(  # one whose start was cut off
        "private key",
        ("private key-----",),
        r"(?m)^(?P<secret>(?:[A-Za-z0-9+/=]{1,80}\r?\n){1,4})"
        r"-----END [A-Z ]{0,20}PRIVATE KEY-----$",
        behind=300,
    ),
)
