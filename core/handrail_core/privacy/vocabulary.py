"""Words that programmers put numbers on. `session2` is a name, and `hunter2` is not."""

import re

# A number is part of what these are called.
_PRODUCTS = """aarch aes alpine amd android angular apache arch argon arm auth babel base bert
    bfloat blake bool bootstrap boto bzip centos chacha chrome claude clang cloud complex core crc
    cuda curve cve debian deepseek django dotnet double drupal ecma electron ethernet fedora fido
    firefox flash float galaxy gemini gemma gpt gradle gtk haiku html http https inception int intel
    ios ipad iphone ipv iso iterm java jdk jinja json junit keycloak kotlin laravel latin linux
    llama llvm log mac macos mariadb mat matrix mingw mistral mobilenet mongo mp msys mysql neo
    net next nginx node nuxt oauth office openjdk openssl opus oracle pbkdf pep perl php
    pixel playstation poly postgres postgresql pro psycopg pybind python qwen rails raspberry react
    redis resnet rfc rhel rocky route rsa ruby safari scala secp selenium sha sonnet spring
    sqlite ssl studio svelte swift symfony tailwind tls tlsv tomcat typescript ubuntu uint unity
    urllib utf vec vector vue wasm wav web webpack win windows word wpa xbox
    xcode yolo yolov"""
_THINGS = """account action address agent alpha answer api app arg array attempt attr backup batch
    beta block board body box branch bucket buffer bug build button byte cache call cancel card case
    cell channel chapter chart check checkpoint child chunk class client cluster code col color
    column command comment commit component config conn container content context conv copy count
    ctx customer data database date day demo dense dev device dict different dir disk doc draft
    element entry env epoch error event example exercise existent expected experiment feature field
    fig figure file filter final first fix fixture folder foo form format frame func function gen
    get gray grey grid group handler hash head header heading host icon image img index input
    instance issue item iteration job key label lab last layer lesson level line link list load
    loaded local main map message method migration milestone mock mode model modified module month
    msg multi name new nonexistent note num number obj object old option order original output
    package page panel param parent parse part partition patch path phase player point port post
    problem process prod product project prompt quarter query question queue record ref region
    release replica repo report request response result rev room round row rule run runner sample
    scenario scene schema screen screenshot script section server service session set shard sheet
    size slide slot snapshot source sprint src stage staging state status stderr stdout step str
    stream string table tag target task team temp tenant test text thread ticket tier time title tmp
    tool top topic total track tree trial type unit untitled update url user val value var variant
    version view volume week window worker year zone"""
_WORDS = frozenset(f"{_PRODUCTS} {_THINGS}".split())


def is_technical(name: str) -> bool:
    """Whether much of it is programmers' words."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])", name)]
    known = "".join(word for word in words if {word, word.removesuffix("s")} & _WORDS)
    least = 0.4 if name[0].isupper() else 0  # camelCase and snake_case are code already
    return name.startswith("lib") or len(known) > least * len("".join(words))


def is_dated(name: str) -> bool:
    """Whether it goes by its year, as `Office2019` does and `Spring2019` does not."""
    return bool(re.search(r"(?i)office|server|studio|windows|ubuntu|excel|word|unity|report", name))


def is_product(name: str) -> bool:
    return re.split(r"[^A-Za-z]", name)[0].lower() in _PRODUCTS.split()
