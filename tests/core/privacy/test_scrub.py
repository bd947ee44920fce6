import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.privacy.scrub import clip, scrub, scrub_folder

SECRET = "Zq7Xw2Lm9Rt4Vb8Nk3Hs6Jd1"
FORMS = [
    "my key is sk-ant-api03-{}, keep it",
    "sk-ant-oat01-{}",
    "(sk-or-v1-{})",
    "ghp_{} and more",
    "xoxb-1234-{}",
    "gsk_{}",
    "AIza{}",
    "curl -H 'Authorization: Bearer {}' host",
    '"authorization": "Token {}"',
    "send it as bearer {}",
    "postgres://admin:{}@db.example/shop",
    "redis://:p@{}@cache",
    "DB_PASSWORD={}",
    "export AWS_SECRET_ACCESS_KEY = '{}'",
    '{{"apiKey": "{}"}}',
    '{{\\"client_secret\\": \\"{}\\"}}',
    "  password: {}",
    "password = 'two words {}'",
    "https://host/path?access_token={}&x=1",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh host",
    "tool --api-key {}",
    "tool --password={}",
    "curl -u me:{} host",
    "the password is {} I think",
    "The password for the staging database is {}",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
    "-----BEGIN RSA PRIVATE KEY-----\nabc\n{}",
    "https://hooks.slack.com/services/T00/B00/{}",
    '"log\\nghp_{}"',
    "1234567890:AAbcdef{}",
]
WEAK = "Sunny4day"
HEX = "9f3c1e7ab2d04c58e6f1a97b3d2c8e40aa17b5c9"
OTHER_FORMS = {
    WEAK: [
        "db pw {}",
        "use {} as the password",
        "`{}` is my admin password",
        "PGPASSWORD={} psql",
        "log in with admin / {}",
        "the creds are bob:{}",
        "user bob pass {}",
        "Passwort ist {}",
        "I changed the password on staging to {} yesterday",
        "密码是{}",
        "пароль: {}",
        "**Password:** {}",
        "password: `{}`",
        "password = “two {}”",
        "password：{}",
        "| Password | {} |",
        "<password>{}</password>",
        '<add key="ApiKey" value="{}"/>',
        "- name: DB_PASSWORD\n  value: {}",
        "secret: |\n  {}\n",
        "API key:\n\n```\n{}\n```",
        'api_key: str = "{}"',
        "define('DB_PASSWORD', '{}');",
        'user.setPassword("{}")',
        "ENV API_TOKEN {}",
        'setx SERVICE_KEY "{}"',
        "gh secret set NPM_TOKEN --body {}",
        "CREATE USER bob IDENTIFIED BY '{}'",
        "ALTER ROLE bob WITH PASSWORD '{}'",
        "machine host login bob password {}",
        "db:5432:shop:bob:{}",
        "bob:{}@tcp(db)/shop",
        "Server=db;Uid=sa;Pwd={};",
        "sqlplus scott/{}@orcl",
        "sqlcmd -S db -U sa -P {}",
        "echo {} | sudo -S ls",
        'echo "{}" | docker login -u me --password-stdin',
        "keytool -storepass {}",
        "unzip -P {} a.zip",
        "7z x -p{} a.7z",
        "redis-cli -a {}",
        "htpasswd -bc .users bob {}",
        "smbclient //a/b -U bob%{}",
        "ldapsearch -x -w {}",
        "openssl rsa -passin pass:{}",
        'ConvertTo-SecureString "{}" -AsPlainText',
        "get(url, auth=('bob', '{}'))",
        "curl -ubob:{} host",
        "amqp://bob:a/b#{}@queue",
        "smtp://me@mail.example:{}@host",
        "x=postgres%3A%2F%2Fbob%3A{}%40db",
        "?password%3D{}",
        "Cookie: theme=dark; remember={}",
        'password="a\\"{}"',
        "password=it's{}",
        "connect to bob:{}@db.internal:5432",
        "DSN=root:{}@10.0.0.5/shop",
        "try admin/{} there",
        "ｐａｓｓｗｏｒｄ：{}",
        "ＡＰＩ＿ＫＥＹ＝{}",
    ],
    "sunflower": [
        "wifi password: correct horse {} staple",
        "Server=x;Password=a {};",
        "API_KEY ?= {}",
        "use the password {} for staging",
        "[sudo] password for bob: {}",
        "password - {}",
        "the token is `{}`",
        "credentials: bob / {}",
        "redis://{}@cache",
        "&quot;password&quot;:&quot;{}&quot;",
        "{}\n-----END RSA PRIVATE KEY-----",
        "define('DB_PASSWORD', '{}');",
        'os.getenv("DB_PASSWORD", "{}")',
        "ENV API_SECRET {}",
        'process.env.JWT_SECRET || "{}"',
        "process.env.API_KEY ?? '{}'",
        "jwt.sign(user, '{}')",
        'variable "db_password" {{\n  type = string\n  default = "{}"\n}}',
        "Password\t{}",
        "kubectl create secret generic db --from-literal=pg={}",
        "fly secrets set STRIPE={}",
        "net user bob {} /add",
        "nmcli dev wifi connect Home password {}",
        "my password is {}",
        "the password's {}",
        "DB_PASS={}",
        "requirepass {}",
        "my passphrase is correct horse battery {}",
        "seed phrase: one two three {} five",
    ],
    HEX: [
        "export GH_PAT={}",
        "tokens = ['{}']",
        "salt: {}",
        "here is my Datadog key {}",
        "the token for staging, {}, expired",
        "0x{}abcdefabcdef",
        "aws configure set aws_secret_access_key {}",
        "https://{}@o1.ingest.example/4",
        "https://a.example/f?sv=2024&sig={}",
        "curl -u {}: host",
        "JSESSIONID={}",
    ],
    SECRET: ["it fails with {} on staging", "https://eth.example/v2/{}"],
    "Winter2024!": ["net user bob {} /add"],
    HEX[:32]: ["SK{}", "Twilio gives 401 for {}", "{}-us14"],
    "7c9e6679-7425-40de-944b-e07fc1f90ae7": ["my Heroku API key {} stopped working"],
    "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzk3Qp9Lm2w": ["AKIAIOSFODNN7ABCDEFG,{}"],
    "meadowlark": [
        "| user | email | password |\n|---|---|---|\n| bob | bob@example.com | `{}` |",
        "name,Temp Password,role\r\nbob,{},admin",
        'a;Passwort\nb;"x;{}"',
        "a\tpw\nb\t{}",
        " id | passwd\n----+-------\n  1 | {}\n(1 row)",
        "USER   PASSWORD\nbob    {}",
        "| Field | Value |\n|---|---|\n| Password | {} |",
        "INSERT INTO t (id, pwd) VALUES (1, 'it''s'),\n (f(2, 3), md5('{}'));",
        "COPY t (id, password) FROM stdin;\n1\t{}\n",
        'gh secret set DEPLOY --body "{}"',
        "vault kv put secret/db main={}",
        "echo '{}' | npx wrangler secret put MAIL",
        "aws ssm put-parameter --name db --value {} --type SecureString",
        "Şifre: {}",
        'dotnet user-secrets set "Db:Main" "{}"',
        "netlify env:set MAIL_SECRET {}",
        "cat <<EOF | docker secret create db -\n{}\nEOF",
        "page.fill('#password', '{}')",
        "비밀번호는 {}입니다",
        "Lösenordet är {}.",
        "Hasło do bazy to {}",
        "Mật khẩu là {}",
    ],
    "buttercup": [
        "gh secret set NPM -b{}",
        "- user: ops\n  pass: a wide {}",
        "wifi password? no idea, oh wait, it's {}",
    ],
    "Xk4$mz81Qp": ["<tr><td>admin</td><td>{}</td></tr>"],
    "4929 1234 5678 9012": ["company card {}, with a digit wrong"],
    "hunter2": ["ssh in as root with {}", "the zip opens with {}", "şifrem {} ama olmuyor"],
    "maple-rocket-velvet-otter": ["log in as bob with {}"],
    "40918273": ["backup codes:\n1. 1234 5678\n2. {}", "the PIN is {}"],
    "x9Lq2Vb7Nw": ["sk-ant-api03-Zq7Xw2Lm9Rt4Vb8N\n{}", "cut short: ghp_{}"],
}


@pytest.mark.parametrize(
    ("secret", "form"), [(secret, form) for secret, forms in OTHER_FORMS.items() for form in forms]
)
def test_a_secret_that_does_not_look_random_is_known_by_its_place(secret, form):
    cleaned = scrub(form.format(secret))
    assert not any(secret[at : at + 6] in cleaned for at in range(len(secret) - 5))
    assert scrub(cleaned).count("[redacted ") == cleaned.count("[redacted ")


@pytest.mark.parametrize("form", ["{}", "then {}, I think", "bob / {}", "`{}`.", "그럼 {}입니다"])
@pytest.mark.parametrize(
    "password",
    [
        "Qv7!xk29Lm",
        "Tr0ub4dor&3",
        "Spring2024",
        "P@ssword",
        "xK9mQ2vLp8",
        "r4spb3rry",
        "Purple-Monkey-Dishwasher-42",
        "Blümchen#81",
        "sunflower77",
        "Kp4-Zr8-Qx2",
        "Lx0(pw7)Rv+e",
        "qYbNwLxPzRtKdH",
        "k3j4h5g6f7d8",
        "GAXG24LPMZTWC3DF",
    ],
)
def test_a_password_is_known_by_its_own_spelling(password, form):
    assert scrub(form.format(password)) == form.format("[redacted password]")


@pytest.mark.parametrize(
    "code",
    [
        "4111 1111 1111 1111",
        "378282246310005",
        "DE89 3704 0044 0532 0130 00",
        "JBSW Y3DP EHPK 3PXP",
        "3f9a1-7bc20",
        "xkqp-zjwm-bvtr-hnfd",
        "k9(Lm]2;xQ#pT",
        "witch collapse practice feed shame open despair creek road again ice least",
    ],
)
def test_a_code_is_replaced_whole(code):
    assert re.fullmatch(r"Here: \[redacted \w+], Bob", scrub(f"Here: {code}, Bob"))


@pytest.mark.parametrize(
    ("symbols", "most"), [("", 0.05), ("!@#$%^&*", 0.02), ("!@#$%^&*()-_=+[]{};:,.<>?/", 0.07)]
)
def test_nearly_every_generated_password_is_replaced(symbols, most):
    dice, alphabet = random.Random(1), string.ascii_letters + string.digits + symbols
    made = ["".join(dice.choices(alphabet, k=dice.randint(12, 20))) for _ in range(1000)]
    assert sum(one in scrub(f"then {one} there") for one in made) <= most * len(made)


def test_only_the_password_of_a_row_is_replaced():
    row = "INSERT INTO users (password, email, role) VALUES ({}, 'bob2@example.com', 'admin')"
    assert scrub(row.format("'meadowlark'")) == row.format("[redacted secret]")


def test_nearly_every_bare_random_key_is_replaced():
    dice = random.Random(1)
    keys = ["".join(dice.choices(string.ascii_letters + string.digits, k=32)) for _ in range(500)]
    assert sum(key in scrub(f"try {key} there") for key in keys) <= 10


@pytest.mark.parametrize("form", FORMS)
def test_a_secret_is_replaced(form):
    cleaned = scrub(form.format(SECRET))
    assert SECRET[:8] not in cleaned
    assert SECRET[-8:] not in cleaned
    assert "[redacted " in cleaned


@pytest.mark.parametrize(
    "text",
    [
        "Add basic authentication to the admin pages",
        "the password is not checked when the user is new",
        "max_tokens: 4096, input_tokens=12",
        "git checkout 4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        "see https://example.com:8080/docs and task-runner-with-a-long-name",
        "export API_KEY=$API_KEY",
        "if token == other: return",
        "mkdir -p build && docker run -p 80:80 image",
        "AbstractSingletonProxyFactoryBean and getHTTP2ServerTLS13Config in useOAuth2Redirect",
        "src/components/UserProfileSettings/InternationalizationPanel.test.tsx",
        "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "request 7c9e6679-7425-40de-944b-e07fc1f90ae7 failed at 2026-03-04T12:00:00Z",
        "the password is hashed with argon2id in auth/password_v2.py",
        "Fix the login page, then pass the token to the client",
        "sorted(rows, key=lambda row: row.at); api_key = os.environ['KEY']",
        "git push -u origin main && docker run -u 1000:1000 image",
        "open http://localhost:3000/users/@me and ssh://git@example.com:22/a.git",
        "sk-learn-compatible-estimators, token_count: 5, GIT_SHA=" + HEX,
        'for name in ["API_KEY", "BASE_URL"]: env | grep x; net user bob /domain',
        "cd sk-learn-experiments-2024",
        "mailto:bob@example.com, npm:preact@10.1.0, node:20@sha256:abc, scp a bob@host:/srv",
        "edit admin/users2.py and admin/v2/list, then /root/app2go",
        "Ubuntu2204, Float32Array, X509Certificate, Office2019, pybind11, getS3Object, session2",
        "Qwen2.5-Coder-7B-Instruct-Q4_K_M, react@18.2.0, checkout@v4, HEAD~3, org/Repo#109",
        "wait(2*time.Minute); `[^a-zA-Z0-9]`; --format=%H%n%s; CVE-2024-3094, GHSA-jfh8-c2jp-5v3q",
        "| Test | Pass |\n|---|---|\n| unit | 120 |\n\n| Secret | Use |\n|-|-|\n| NPM_TOKEN | CI |",
        'gh secret set NPM --body "$NPM"; heroku config:set LOG_LEVEL=debug; ssh into web01',
        "at 1700000000000, order 4111111111111112, ports 8080 8081 8082 8083",
        "--- PASS: TestRewind\nAll tests pass: lint\nTokenUsage: state.TokenUsage",
        "const i18nKey = getI18nKeyV2(user); keys=collections.Counter()",
        "NewHelpCmd, MyDBConnMgr, CGRectGetMaxY, STM32F407VGT6, yuv420p10le, HashMap<K,Vec<T>>",
        r"%Y-%m-%dT%H:%M:%SZ (?P<y>\d\d) (t>>5)&0x3F Cmd+Shift+P ${GREEN}$f:${NC} **PreToolUse**",
        "请修复这个问题，然后运行测试（全部）！",
        "Füge eine Prüfung hinzu 🙏\n\tdanke",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert scrub(text) == text


@pytest.mark.parametrize(
    "folder",
    [
        "/home/a/ESP32/STM32F407VGT6/I2C_DMA_Communication",
        "/home/a/code/password-manager/web2py",
        "/home/a/Summer2024/Falcon#88",
        "C:\\src\\login\\user\\app2go",
    ],
)
def test_an_ordinary_folder_keeps_its_name(folder):
    assert scrub_folder(folder) == folder


def test_a_secret_in_a_folder_takes_only_its_own_name_with_it():
    stored = scrub_folder(f"/srv/ghp_{SECRET}/app")
    assert (stored[:20], stored[24:]) == ("/srv/[redacted key]~", "/app")
    assert scrub_folder(stored) == stored


def test_a_hidden_character_cannot_split_a_key():
    assert SECRET[8:] not in scrub(f"s\u200bk-\x1b[31m{SECRET[:4]}\x00{SECRET[4:]}")


def test_known_values_are_replaced_whatever_their_shape():
    assert scrub("use opensesame here", ["opensesame", ""]) == "use [redacted key] here"


@pytest.mark.parametrize(
    "unit",
    [
        "key",
        "sk-",
        "eyJ",
        "://a:",
        "mysql ",
        "password for ",
        'token="',
        "--",
        "bearer a",
        "a",
        "abcdefghijklmnop/",
        "sid=",
        "passwd",
        "--from-literal=a",
        "key>",
        "pass",
        "secret: \n",
        "$6$",
        "private-lines:",
        "密码",
        "a,password\nb,c\n",
        "secret set a=b ",
        "into a values (",
        "copy a (b) from stdin;",
        "aaaa-",
        "1234 ",
        "aB1!",
    ],
)
def test_a_long_run_of_near_misses_is_got_through(unit):
    assert scrub(f"{unit * (150_000 // len(unit))}\n\nend").endswith("end")


@given(
    st.text(max_size=30),
    st.sampled_from(FORMS),
    st.text(string.ascii_letters + string.digits, min_size=20, max_size=60).map("9Qx".__add__),
    st.text(max_size=30),
)
def test_no_surrounding_text_saves_a_secret(before, form, secret, after):
    assert secret not in scrub(f"{before}.\n{form.format(secret)}\n{after}")


@given(st.text(), st.integers(1, 50))
def test_clipping_keeps_the_limit_and_the_start(text, limit):
    clipped = clip(text, limit)
    assert len(clipped) == min(len(text), limit)
    assert clipped.startswith(text[: (limit - 1) // 2])
